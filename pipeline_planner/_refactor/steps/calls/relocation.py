"""Moves the calls of passes to another place in the compiler's order, and says what that changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pipeline_planner._base.commands import Show
from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location, Span
from pipeline_planner._base.naming import counted, listed
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.flags.prefixes import with_prefix
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import (
    call_file,
    drop_if_unused,
    option_flag,
    required_function,
)
from pipeline_planner._refactor.steps.calls.call_rewriting import (
    CallRewriter,
    declarations_edit,
    ops_of,
)
from pipeline_planner._refactor.steps.calls.insertion_point import (
    InsertionPoint,
    Placement,
    named_point,
    point_at_edge,
)
from pipeline_planner._refactor.steps.calls.pass_calls import (
    insert_call,
    selections_at,
    warn_of_conditions,
    warn_of_tests,
)
from pipeline_planner._refactor.steps.calls.schedule import (
    BuilderCall,
    Level,
    ScheduledStep,
    builders_with,
    named_run,
    stage_run,
)
from pipeline_planner._refactor.steps.calls.unused_code import cut_out, remove_unused_locals
from pipeline_planner._refactor.steps.flags.renaming import rename_flags
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.following import OptionFollower
from pipeline_planner._refactor.steps.options.sharing import share_option
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.pass_calls.chains import span_of
from pipeline_planner._syntax.cpp.pass_calls.pasting import paste
from pipeline_planner._syntax.cpp.pass_calls.variables import words_in
from pipeline_planner._syntax.cpp.storage import holds_state


class AcrossBarrier(Refusal):
    """The nearest place lies across a barrier, so the user has to name it, as `placement` does."""

    def __init__(self, reason: str, evidence: Iterable[str], placement: Placement) -> None:
        super().__init__(RefusalKind.BARRIER, reason, evidence)
        self.placement = placement


def relocate_calls(
    draft: Draft,
    passes: Sequence[Pass],
    destination: Component,
    placement: Placement,
    *,
    keep_flags: bool = False,
) -> None:
    """Moves the passes' calls to the placement, or to the destination's nearest place. Needs a fresh draft."""
    base = draft.base
    point = named_point(draft, placement, destination, unguarded=True) if placement.anchor else None
    origin, entries = _calls_to_move(draft, passes, point)
    if point and not entries:
        for pass_ in passes[:1]:
            insert_call(draft, point, pass_.factory)
    if not entries:
        return
    point = point or _nearest_point(draft, entries, destination)
    try:
        options, _ = move_calls(draft, origin, entries, point)
    except Refusal as refusal:
        raise Refusal(refusal.kind, refusal.reason, refusal.evidence, [Show(entries[0].step.name)]) from refusal
    if not placement.anchor:
        _require_no_barrier(base, entries, point)
    if not keep_flags:
        index, there = pass_index(base), components(base).of(point.file.path)
        prefix = index.prefix(there if index.in_component(there) else destination)
        old = index.prefix(passes[0].component)
        rename_flags(draft, {flag: with_prefix(flag, old, prefix) for flag in options})


def nearest_placement(project: Project, passes: Sequence[Pass], destination: Component) -> Placement | None:
    """The placement that takes the calls to the nearest place, even across a barrier; None if they cannot move."""
    try:
        relocate_calls(Draft(project), passes, destination, Placement())
    except Refusal as refusal:
        return refusal.placement if isinstance(refusal, AcrossBarrier) else None
    return Placement()


def move_calls(
    draft: Draft, origin: BuilderCall, entries: Sequence[ScheduledStep], point: InsertionPoint
) -> tuple[list[str], int]:
    """Moves the calls with their guards, comments and options. Returns the flags of the options that moved, and the
    number of calls, which counts the cleanups of a guarded block."""
    batch = EditBatch(draft)
    follower = OptionFollower(batch, point)
    calls, needs, levels = CallRewriter(draft, origin, entries, point, follower).rewrite()
    here, sources = point.file, {path: call_file(draft, path) for path in {entry.site.path for entry in entries}}
    functions = [(e.site.path, required_function(sources[e.site.path], e.site.offset)) for e in entries]
    warn_of_tests(draft, [(path, range(*span_of(node))) for path, node in [*functions, (here.path, point.function)]])
    before = {path: draft.text(path) for path in needs}
    options = {path: {d: option_flag(before[path], d) for d in found} for path, found in needs.items()}
    edits = paste(here, point.place, calls)
    batch.add(here.path, *edits, *declarations_edit(draft, point, needs))
    batch.apply()
    _cut_calls(batch, entries)
    pasted = {word for edit in edits for word, _ in words_in(here._replace(data=edit.text), Span(0, len(edit.text)))}
    remove_unused_locals(draft, here, pasted)
    flags = [
        flag for path, found in options.items() for flag in _drop_or_share(draft, path, before[path], found, point)
    ]
    follower.finish()
    _describe(draft, entries, point, levels)
    return flags, len(levels)


def _calls_to_move(
    draft: Draft, passes: Sequence[Pass], point: InsertionPoint | None
) -> tuple[BuilderCall, list[ScheduledStep]]:
    """Those in the old component's pipeline. Failing that, a named place takes those of its own pipeline, or those of
    the only builder that has any."""
    base, flags = draft.base, {pass_.flag for pass_ in passes}
    runs = [stage_run(base, home) for home in dict.fromkeys(pass_.component for pass_ in passes)]
    callers = builders_with(base, (site for pass_ in passes for site in call_sites(base, pass_)))
    if point:
        runs += [point.run, named_run(base, callers[0].name) if len(callers) == 1 else None]
    for run in filter(None, runs):
        if entries := [entry for entry in run.entries if entry.step.kind == "pass" and entry.step.name in flags]:
            for flag in sorted(flags - {entry.step.name for entry in entries}):
                draft.warn(f"{run.name} does not add {flag}, so no call of that pass moves")
            return run, entries
    if point and (callers or len(passes) > 1):
        reason = f"{point.run.name} does not add {listed(sorted(flags))}, so it is not clear what to move"
        raise Refusal(RefusalKind.CALL, reason, [f"{caller.location}: {caller.name} does" for caller in callers])
    if not point:
        draft.warn(f"the pipeline of {passes[0].component} does not add {listed(sorted(flags))}: no call moves")
    return BuilderCall("", ()), []


def _nearest_point(draft: Draft, entries: Sequence[ScheduledStep], destination: Component) -> InsertionPoint:
    run = stage_run(draft.base, destination)
    if run is None:
        reason = f"{destination} has no pipeline of its own; name the place with --in and --before or --after"
        raise Refusal(RefusalKind.CALL, reason)
    return point_at_edge(draft, run, at_end=run.order.index(run.entries[0]) < run.order.index(entries[0]))


def _cut_calls(applied: EditBatch, entries: Sequence[ScheduledStep]) -> None:
    draft, offsets = applied.draft, defaultdict(list)
    for path, offset in (entry.site for entry in entries):
        offsets[path].append(applied.shifted(path, offset))
    for path in offsets:
        file = call_file(draft, path)
        selections = selections_at(draft, file, offsets[path], {entry.step.factory for entry in entries})
        cut_out(draft, file, selections)


def _drop_or_share(
    draft: Draft, path: str, before: bytes, carried: Mapping[Declaration, str], point: InsertionPoint
) -> list[str]:
    """Deletes the originals of what the calls took along, and returns the flags among them. A helper or an alias can
    exist twice. A variable cannot, so an option that calls in both files read is declared in a header."""
    dropped = drop_if_unused(draft, path, {declaration.name for declaration in carried})
    for declaration, flag in carried.items():
        if declaration.name in dropped:
            draft.step(f"Move {declaration.name} with the call", "nothing else uses it")
        elif flag:
            share_option(draft, declaration.name, path, point.file.path)
        elif holds_state(before, declaration):
            reason = (
                f"the call reads {declaration.name}, which calls that stay in {draft.base.profile.short(path)} read "
                "too; decide which header is to declare it, and move it there first"
            )
            raise Refusal(RefusalKind.CALL, reason, [str(Location(path, declaration.line))])
    return [flag for declaration, flag in carried.items() if flag and declaration.name in dropped]


def _crossed(
    entries: Sequence[ScheduledStep], entry: ScheduledStep, point: InsertionPoint
) -> list[ScheduledStep] | None:
    """None when the two places are in unrelated pipelines."""
    order = point.run.order
    if entry not in order:
        return None
    low, high = sorted((order.index(entry), point.position))
    return [other for other in order[low:high] if other not in entries and other.step.kind != "slot"]


def _describe(
    draft: Draft, entries: Sequence[ScheduledStep], point: InsertionPoint, levels: Mapping[ScheduledStep, Level]
) -> None:
    along = [*entries, *levels]
    for entry in {entry.site: entry for entry in entries}.values():
        name, crossed = entry.step.name, _crossed(along, entry, point)
        if crossed is None:
            why = "that is another pipeline: the old one no longer runs the pass"
        elif crossed:
            side = "before" if point.position <= point.run.order.index(entry) else "after"
            names = listed((other.step.name for other in crossed), most=12)
            why = f"it crosses {counted(len(crossed), 'pass', 'passes')} and now runs {side} {names}"
        else:
            why = "it crosses no other pass"
        old, new = ops_of(entry.level), ops_of(levels.get(entry, entry.level))
        is_same = set(old.split(", ")) == set(new.split(", "))
        why += ", and visits the same ops" if is_same else ", and visits other ops"
        draft.step(f"Put the call of {name} from line {entry.step.location.line} {point.described}", why)
        if not is_same:
            draft.warn(f"{name} now visits {new}; it visited {old}")
        if entry.in_body != bool(point.anchor and point.anchor[0].in_body):
            draft.warn(f"{name} {'no longer' if entry.in_body else 'now'} runs inside a fixed point")
        if (times := sum(other.site == entry.site for other in entries)) > 1:
            draft.warn(f"{name} was added {times} times by a helper, and is now added once")
    warn_of_conditions(draft, point, entries)


def _require_no_barrier(
    project: Project,
    entries: Sequence[ScheduledStep],
    point: InsertionPoint,
) -> None:
    barriers, by_flag = project.profile.table(Lifecycle).barriers, pass_index(project).by_flag
    for entry in entries:
        for other in _crossed(entries, entry, point) or ():
            if (found := by_flag.get(other.step.name)) and found.name in barriers:
                nameable = [e.step.name for e in point.neighbours if e.step.kind == "pass" and not e.in_body]
                is_earlier = point.position <= point.run.order.index(entry)
                place = Placement(after=nameable[-1]) if is_earlier else Placement(before=nameable[0])
                raise AcrossBarrier(
                    f"{point.described}, {entry.step.name} would run {'before' if is_earlier else 'after'} "
                    f"{other.step.name}, which {barriers[found.name]}; name the place if that is what you want",
                    [f"{entry.step.location}: the call", f"{other.step.location}: the barrier"],
                    place,
                )
