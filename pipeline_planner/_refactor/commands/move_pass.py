"""`move-pass`: moves passes to another component, with all that belongs to them.

A/Passes.td: def FooPass : Pass<"a-foo">     ->   B/Passes.td: def FooPass : Pass<"b-foo">
A/Foo.cpp, A/test/foo.mlir                   ->   B/Foo.cpp, B/test/foo.mlir
A/Passes.cpp: addPass(createFooPass())       ->   A/Passes.cpp: addPass(B::createFooPass())
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import Component
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.flags.prefixes import with_prefix
from pipeline_planner._model.passes.convention import PassConvention, flag_prefix, peers_in
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import definition_macro
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.recovery.obstacles import Obstructed
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._refactor.steps.calls.insertion_point import Placement
from pipeline_planner._refactor.steps.calls.relocation import relocate_calls
from pipeline_planner._refactor.steps.flags.aliases import keep_old_flags
from pipeline_planner._refactor.steps.flags.renaming import rename_debug_type, rename_flags
from pipeline_planner._refactor.steps.options.sharing import depends_on
from pipeline_planner._refactor.steps.passes.code import move_pass_code
from pipeline_planner._refactor.steps.passes.components import find_component, prepare_component
from pipeline_planner._refactor.steps.passes.documentation import warn_of_pass_pages
from pipeline_planner._refactor.steps.passes.owned_code import code_owned_by
from pipeline_planner._refactor.steps.passes.records import move_record
from pipeline_planner._refactor.steps.passes.registration import remove_emptied_group
from pipeline_planner._refactor.steps.passes.renaming import (
    pass_name,
    rename_generated,
    rename_in_cpp,
    warn_of_old_name,
)
from pipeline_planner._refactor.steps.passes.sections import undeclare_pass
from pipeline_planner._refactor.steps.tests.lit_tests import move_tests


@dataclass(frozen=True)
class PassMove:
    """What `move_passes` does."""

    passes: Sequence[Pass]
    to: PassConvention
    names: Mapping[Pass, str] = field(default_factory=dict)
    flags: Mapping[Pass, str] = field(default_factory=dict)  # where not by the destination's prefix
    pipelines: Collection[str] = ()  # registered pipelines that leave too, and whose tests follow
    carry_exports: bool = False  # whether what a pass's source defines for other code goes with it
    near: str = ""  # the pass of the destination beside which the calls were put


def move_pass(project: Project, request: MovePass, trial: bool = False) -> Plan:
    require_refactorable(project)
    passes, component = find_passes(project, request), find_destination(project, request)
    # Shared code that lives in a pass's source has to end up on the lower side, which is not always evident.
    carry_first = not depends_on(project, component, passes[0].component)
    try:
        return _plan(project, request, passes, component, carry_first, trial)
    except Obstructed as refusal:
        if not code_owned_by(project, passes).exports:
            raise
        try:
            return _plan(project, request, passes, component, not carry_first, trial)
        except Refusal:
            raise refusal from None


def move_passes(draft: Draft, move: PassMove) -> None:
    """The code, records, tests and flags. Calls stay where they are."""
    to, groups = move.to, defaultdict(list)
    for pass_ in move.passes:
        _require_movable(draft.base, pass_)
        groups[pass_.component, pass_.namespace, to.header_for(pass_.source or "")].append(pass_)
    sources: dict[Pass, str] = {}
    for group in groups.values():
        sources |= move_pass_code(draft, group, to, move.names, move.carry_exports)
    for pass_ in move.passes:
        name = move.names.get(pass_, pass_.name)
        if not pass_.hand_written:
            move_record(draft, pass_, to.tablegen, name, move.near)
            rename_generated(draft, pass_, to.namespace, name)
            is_same_file = to.tablegen == pass_.definition.path
            undeclare_pass(draft, pass_, but=to.header_for(sources[pass_]) if is_same_file else "")
            remove_emptied_group(draft, pass_)
        warn_of_old_name(draft, pass_, name, to.component)
        rename_in_cpp(draft, pass_, to.namespace, name, [sources[pass_], to.header_for(sources[pass_])])
    move_tests(draft, move.passes, to.component, move.names, move.pipelines)
    warn_of_pass_pages(draft, [*(pass_.definition.path for pass_ in move.passes), to.tablegen])
    new_prefix = flag_prefix(draft.base, to.component)
    # Without a prefix to put in its place, none is taken off.
    old_prefixes = {p: flag_prefix(draft.base, p.component) if new_prefix is not None else "" for p in move.passes}
    prefixes = {pass_: (old or "", new_prefix or "") for pass_, old in old_prefixes.items()}
    rename_flags(draft, {p.flag: move.flags.get(p) or with_prefix(p.flag, *prefixes[p]) for p in move.passes})
    for pass_ in move.passes:
        rename_debug_type(draft, sources[pass_], *prefixes[pass_])


def find_passes(project: Project, request: MovePass) -> list[Pass]:
    if not request.passes:
        raise InputError("name at least one pass to move")
    return list(dict.fromkeys(map(pass_index(project).find, request.passes)))


def find_destination(project: Project, request: MovePass) -> Component:
    return find_component(project, request.to, request.create)


def _plan(
    project: Project, request: MovePass, passes: list[Pass], component: Component, carry_exports: bool, trial: bool
) -> Plan:
    _check_usage(request, passes, component)
    neighbours = pass_index(project).in_component(component)
    renames = _by_pass(project, passes, "--rename", request.rename)
    names = {pass_: pass_name(name, peers_in(project, component)) for pass_, name in renames.items()}
    flags = {pass_: pass_.flag for pass_ in passes if request.keep_flag}
    flags |= _by_pass(project, passes, "--flag", request.flag)
    _require_prefix(project, request, [pass_ for pass_ in passes if pass_ not in flags], component)
    draft = Draft(project)
    if request.moves_calls:
        placement = Placement(request.pipeline, request.before, request.after)
        relocate_calls(draft, passes, component, placement, keep_flags=request.keep_flag)
    destination = prepare_component(draft, component, request.create, request.namespace, like=passes[0].component)
    anchor = request.before or request.after
    near = next((p.name for p in neighbours if anchor in (p.name, p.name.removesuffix("Pass"), p.flag)), "")
    move_passes(draft, PassMove(passes, destination, names, flags, carry_exports=carry_exports, near=near))
    if request.deprecate:
        keep_old_flags(draft)
    return finish(draft, f"Move {listed(pass_.name for pass_ in passes)} to {component}", request.allow, trial)


def _require_prefix(project: Project, request: MovePass, passes: Sequence[Pass], component: Component) -> None:
    """Refuses to guess what takes the place of a flag's prefix."""
    for pass_ in passes if flag_prefix(project, component) is None else ():
        if (old := flag_prefix(project, pass_.component)) and pass_.flag.startswith(old):
            reason = f"the flags around {component} have no common prefix to put in place of {old}; give --flag"
            evidence = [f"{other.definition}: {other.flag}" for other in pass_index(project).in_component(component)]
            raise Refusal(RefusalKind.UNSUPPORTED, reason, evidence[:5], [replace(request, keep_flag=True)])


def _check_usage(request: MovePass, passes: Sequence[Pass], component: Component) -> None:
    if sum(map(bool, (request.relocate, request.before, request.after))) > 1:
        raise InputError("give only one of --relocate, --before and --after")
    if request.pipeline and not (request.before or request.after):
        raise InputError("--in goes with --before or --after")
    if request.deprecate and request.keep_flag and not request.flag:
        raise InputError("--keep-flag renames no flag, so there is none for --deprecate")
    if request.namespace and not request.create:
        raise InputError("--namespace goes with --create")
    for pass_ in passes:
        if pass_.component == component:
            raise InputError(f"{pass_.name} is in {component} already")


def _by_pass(project: Project, passes: Sequence[Pass], option: str, values: Sequence[str]) -> dict[Pass, str]:
    found = {}
    for value in values:
        name, _, given = value.rpartition("=")
        if not name and len(passes) > 1:
            raise InputError(f"with several passes, write {option} PASS={given}")
        own = [pass_ for pass_ in passes if not name or name in (pass_.name, pass_.name.removesuffix("Pass"))]
        pass_ = own[0] if len(own) == 1 else pass_index(project).find(name)
        if pass_ not in passes:
            raise InputError(f"{option} names {pass_.name}, which is not being moved")
        found[pass_] = given
    return found


def _require_movable(project: Project, pass_: Pass) -> None:
    defines = scans(project)[pass_.source].defines if pass_.source else ()
    if pass_.source and not pass_.hand_written and not any(d.name.startswith(definition_macro("")) for d in defines):
        reason = f"{pass_.name} gets its base class through GEN_PASS_CLASSES; convert it to GEN_PASS_DEF first"
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [pass_.source])
