"""Inserts the call of a new pass, and removes the calls of an old one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import listed
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import (
    call_file,
    location_in,
    option_flag,
    quoted,
    required_call,
    required_function,
)
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint
from pipeline_planner._refactor.steps.calls.schedule import CallLink, ScheduledStep, tests_at_risk
from pipeline_planner._refactor.steps.calls.unused_code import cut_out
from pipeline_planner._syntax.cpp.parsed import Node
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, ChainedCall, descendants, span_of
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.helper_calls import helper_call_at
from pipeline_planner._syntax.cpp.pass_calls.pasting import paste
from pipeline_planner._syntax.cpp.pass_calls.selection import Selection, enclosing, select, substatements


def insert_call(draft: Draft, point: InsertionPoint, factory: str) -> None:
    """Adds the qualified `factory` to the same pass manager as the anchor."""
    file = point.file
    if point.anchor:
        chain, link = point.anchor[1]
        receiver, takes_constructor = file.quote(chain.receiver), link.takes_constructor
        method = encode(f".{link.method}") + file.quote(span_of(link.nest)) if link.nest else b".addPass"
    elif manager := next(point.managers(), None):
        receiver, takes_constructor, method = manager.name, manager.takes_constructor, b".addPass"
    else:
        raise Refusal(RefusalKind.CALL, f"there is no pass manager to add to {point.described}")
    added = method + encode(f"(::{factory}{'' if takes_constructor else '()'})")
    draft.edit(file.path, paste(file, point.place, CopiedCalls(receiver + added + b";", receiver, added)))
    draft.step(f"Call {factory.rpartition('::')[2]} {point.described}", "that schedules the pass")
    warn_of_conditions(draft, point)


def remove_calls(draft: Draft, passes: Sequence[Pass]) -> set[str]:
    """Removes every call of these passes, as `remove_calls_at` does."""
    sites = [CallLink(s.location.path, s.span.start) for pass_ in passes for s in call_sites(draft.base, pass_)]
    return remove_calls_at(draft, sites, {pass_.factory for pass_ in passes}, "the pass is gone")


def remove_calls_at(draft: Draft, sites: Iterable[CallLink], factories: Collection[str], why: str) -> set[str]:
    """Removes calls, with the guards, locals and `cl::opt`s that only those needed. Returns the options' flags.

    It has to be the draft's first change to the pipelines' files.
    """
    base, offsets = draft.base, defaultdict(list)
    for site in sites:
        offsets[site.path].append(site.offset)
    flags: set[str] = set()
    functions = []
    for path in sorted(offsets):
        file = call_file(draft, path)
        selections = selections_at(draft, file, offsets[path], factories)
        functions += [(path, range(*span_of(selection.function))) for selection in selections]
        gone = cut_out(draft, file, [_for_removal(draft, selection) for selection in selections])
        dropped = {declaration.name for declaration in gone}
        flags.update(filter(None, (option_flag(file.data, found) for found in gone)))
        lines = ", ".join(str(location_in(file, offset).line) for offset in sorted(set(offsets[path])))
        draft.step(
            f"Remove the calls in {base.profile.short(path)} (line {lines})",
            f"{listed(sorted(dropped))} had no other use and went too" if dropped else why,
        )
    warn_of_tests(draft, functions)
    return flags


def selections_at(
    draft: Draft,
    file: CallFile,
    offsets: Iterable[int],
    factories: Collection[str],
    point: InsertionPoint | None = None,
) -> list[Selection]:
    """Selects the calls at these offsets and what moves with them to `point`, by function."""
    by_function: dict[Node, list[ChainedCall]] = defaultdict(list)
    for offset in sorted(set(offsets)):
        call = helper_call_at(file, offset) or required_call(file, offset)
        _require_single_pass(file, call, factories)
        by_function[required_function(file, call.chain.statement.start_byte)].append(call)
    cleanups = draft.base.profile.table(Lifecycle).cleanup_factories
    return [
        select(file, function, calls, cleanups, point and point.statement_in(file, function))
        for function, calls in by_function.items()
    ]


def warn_of_conditions(draft: Draft, point: InsertionPoint, moved: Sequence[ScheduledStep] = ()) -> None:
    """Warns of the conditions at the point, but for those that the `moved` calls were all under."""
    if conditions := point.conditions(moved):
        draft.warn(f"whether the call {point.described} runs depends on {' and '.join(conditions)}")


def warn_of_tests(draft: Draft, functions: Collection[tuple[str, range]]) -> None:
    if tests := tests_at_risk(draft.base, functions) if functions else []:
        names = listed(map(draft.base.profile.short, tests), most=12)
        draft.warn(f"these tests run a pipeline that changes, so what they expect may change too: {names}")


def _for_removal(draft: Draft, moving: Selection) -> Selection:
    """Narrows a selection to its calls. What they read is deleted afterwards, if it is unused then and has no other
    effect."""
    file, selection = moving.file, Selection(moving.file, moving.function, moving.links)
    for effect in selection.call_effects():
        place, code = location_in(file, effect.node.start_byte), quoted(file, effect.node)
        if effect.is_certain:
            reason = f"{code} in the call has another effect; make it a statement of its own first"
            raise Refusal(RefusalKind.CALL, reason, [str(place)])
        draft.warn(f"{place}: {code} goes with the call; check that it has no other effect")
    for outer in (outer for call in selection.links.values() for outer in enclosing(call.chain.statement)):
        inner = substatements(outer)
        for effect in selection.head_effects(outer)[:1] if inner and all(map(moving.empties, inner)) else ():
            place, code = location_in(file, effect.node.start_byte), quoted(file, effect.node)
            draft.warn(f"{place}: an empty block stays, since {code} may have another effect")
    return selection


def _require_single_pass(file: CallFile, call: ChainedCall, factories: Collection[str]) -> None:
    """Refuses a call that may add one of several passes. `flag ? createA() : createB()` is one link for two passes."""
    own = {encode(factory.rpartition("::")[2]) for factory in factories}
    names = {file.text(node) for node in descendants(call.link.arguments[-1]) if node.type == "identifier"}
    if names & own and any(name.startswith(b"create") and name.endswith(b"Pass") for name in names - own):
        reason = "one call chooses between this pass and another; make it two calls first"
        raise Refusal(RefusalKind.CALL, reason, [str(location_in(file, call.link.span.start))])
