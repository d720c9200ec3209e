"""`split`: makes the first part of a stage a stage of its own.

Old/Passes.cpp: buildOld: A, B, C, D   ->   New/Passes.cpp: buildNewPassPipeline: A, B
                                            Old/Passes.cpp: buildOld: C, D
Old/A.cpp, Old/B.cpp, their tests      ->   New/A.cpp, New/B.cpp, their tests
driver: buildOld(pm);                  ->   driver: New::buildNewPassPipeline(pm); buildOld(pm);
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import Span
from pipeline_planner._base.naming import counted, listed
from pipeline_planner._base.paths import is_within
from pipeline_planner._compare.pipelines import PipelineComparer
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.flags.prefixes import with_prefix
from pipeline_planner._model.layering.layers import stage_of
from pipeline_planner._model.layout import layout
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.commands.move_pass import PassMove, move_passes
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.split import Split
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint
from pipeline_planner._refactor.steps.calls.relocation import move_calls
from pipeline_planner._refactor.steps.calls.schedule import (
    BuilderCall,
    ScheduledStep,
    builder_at,
    entries_named,
    run_of,
)
from pipeline_planner._refactor.steps.flags.aliases import keep_old_flags
from pipeline_planner._refactor.steps.flags.renaming import rename_flags, require_free_flag
from pipeline_planner._refactor.steps.passes.components import component_named, create_component, registration_name
from pipeline_planner._refactor.steps.stages.code import head_of, move_head
from pipeline_planner._refactor.steps.stages.cut import Cut, cut_after, outer_entries
from pipeline_planner._refactor.steps.stages.own_options import NewStage, give_own_options
from pipeline_planner._refactor.steps.stages.phases import add_phase
from pipeline_planner._refactor.steps.stages.wiring import (
    call_before,
    callers_of,
    lift_new_calls,
    register,
    run_in_tests,
)
from pipeline_planner._refactor.steps.tests.lit_tests import add_test
from pipeline_planner._syntax.cpp.bodies.name_scan import read_flag_names
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint


def split(project: Project, request: Split, trial: bool = False) -> Plan:
    require_refactorable(project)
    index, component = pass_index(project), component_named(project, request.into)
    if index.in_component(component):
        raise InputError(f"{component} has passes already: split makes a new component, and move-pass fills one")
    also, keep = ([index.find(name) for name in names] for names in (request.also, request.keep))
    if both := set(also) & set(keep):
        raise InputError(f"{listed(sorted(pass_.name for pass_ in both))} is given to both --also and --keep")
    draft, cut = _cut(project, request, keep)
    old = components(project).of(cut.file.path)
    at_cut, head = draft.project, head_of(draft.project, cut)
    callers = callers_of(draft, head)

    new = create_component(draft, component, old, request.namespace, with_source=True)
    name = registration_name(project, component)
    builder, pipeline = f"build{name}PassPipeline", f"{index.prefix(component)}pipeline"
    require_free_flag(project, pipeline)
    taken = [entry.step.name for entry in cut.run.entries if cut.in_head(entry)]
    draft.step(f"Move the first {counted(len(taken), 'call')} of {cut.run.name} into {builder}", f"through {taken[-1]}")
    gone = move_head(draft, head, new, builder)
    call_before(draft, head, callers.builders, f"{new.namespace}::{builder}")
    is_registered = register(draft, head, callers, new, builder, pipeline)
    for whole in callers.registered if is_registered else ():
        run_in_tests(draft, whole.name, pipeline, with_options=len(head.parameters) > 1)

    own = _only_called_in(at_cut, project, old, cut.file.path, gone, keep)
    passes = sorted({*own, *also}, key=lambda pass_: (pass_.component != old, pass_.definition, pass_.name))
    if not passes:
        draft.warn(f"{component} has no pass of its own: it only runs those of other components")
    if shared := [pass_.name for pass_ in index.in_component(old) if pass_.flag in taken and pass_ not in passes]:
        draft.step(f"Leave {listed(shared, most=12)} in {old}", "other calls use them too; --also moves such a pass")
    registered = [each.name for each in head.registrations]
    move_passes(draft, PassMove(passes, new.convention, pipelines=registered))
    give_own_options(draft, head, NewStage(new, name, builder, [pipeline, *registered]), callers.builders)
    lift_new_calls(draft, callers.builders, builder)
    add_phase(draft, callers.builders, name, builder)
    flags = (*_options_in(draft, component), *registered)
    rename_flags(draft, {flag: with_prefix(flag, index.prefix(old), index.prefix(component)) for flag in flags})
    if request.deprecate:
        keep_old_flags(draft)
    has_tests = any(
        path.startswith(f"{layout(project).tests_directory(component)}/") for path in draft.changes().written
    )
    if is_registered and not has_tests:
        add_test(draft, component, "pipeline_tests", pipeline)
    for task in _left_for_a_person(project, component):
        draft.warn(f"left for you: {task}")
    plan = finish(draft, f"Split {component} off {old}", request.allow, trial)
    return replace(plan, effects=(*_whole_compiler(draft), *plan.effects))


def _cut(project: Project, request: Split, keep: Sequence[Pass]) -> tuple[Draft, Cut]:
    """A draft in which the new stage's calls are the builder's first statements."""
    builder = _builder_named(project, request.pipeline)
    run = run_of(project, pipelines(project).find(builder))
    count = _count_through(run, project, request.through)
    if count == len(outer_entries(run)):
        raise InputError(f"{request.through} is the last pass of {builder}, so nothing would be left of it")
    try:
        draft, cut = _cut_with_cleanups(project, builder, run, count)
    except Refusal as refusal:
        refusal.ways_forward = tuple(_nearest(project, request, builder, run, count))
        raise
    if len(entries_named(project, run, request.through)) > 1:
        draft.warn(f"{builder} adds {request.through} more than once; the cut is after the last")
    return draft, _keep(draft, builder, cut, keep) if keep else cut


def _builder_named(project: Project, name: str) -> str:
    pipeline = pipelines(project).find(name)
    run = run_of(project, pipeline)
    builder = builder_at(project, run.entries[0].frames[len(run.prefix)]) if run.entries else None
    if builder is None or builder.kind != "builder" or (pipeline.kind == "registered" and not run.prefix):
        raise Refusal(RefusalKind.UNSUPPORTED, f"{name} is not made by a builder function", [str(pipeline.location)])
    return builder.name


def _count_through(run: BuilderCall, project: Project, name: str) -> int:
    """How many outer entries there are up to the last call of the pass, or to the fixed point that holds it."""
    last = run.entries.index(entries_named(project, run, name)[-1])
    return sum(not entry.in_body for entry in run.entries[: last + 1])


def _cut_with_cleanups(project: Project, builder: str, run: BuilderCall, count: int) -> tuple[Draft, Cut]:
    """Where a block cannot be cut and only cleanup passes remain in it, they go along."""
    cleanups, entries = project.profile.table(Lifecycle).cleanup_flags, outer_entries(run)
    first = None
    for end in range(count, len(entries)):
        try:
            cut = cut_after(draft := Draft(project), builder, end)
        except Refusal as refusal:
            first = first or refusal
            if entries[end].step.name in cleanups:
                continue
            break
        if first:
            draft.warn(f"{listed(e.step.name for e in entries[count:end])} go along, since {first.reason}")
        return draft, cut
    raise first or AssertionError("a cut was asked for after the last entry")


def _nearest(project: Project, request: Split, builder: str, run: BuilderCall, count: int) -> Iterator[Split]:
    """The same split at the nearest pass after which the builder can be cut, and neither stage is empty."""
    entries, index = outer_entries(run), pass_index(project)
    for end in sorted(range(1, len(entries)), key=lambda end: (abs(end - count), -end)):
        step = entries[end - 1].step
        if step.kind != "pass" or _count_through(run, project, step.name) != end:
            continue
        head = run.entries[: run.entries.index(entries[end])]
        keep = tuple(name for name in request.keep if any(index.find(name).flag == e.step.name for e in head))
        if _fills_both_stages(project, run, head, [index.find(name) for name in keep]):
            try:
                _cut_with_cleanups(project, builder, run, end)
            except Refusal:
                continue
            yield replace(request, through=step.name, keep=keep)
            return


def _fills_both_stages(project: Project, run: BuilderCall, head: Sequence[ScheduledStep], keep: Sequence[Pass]) -> bool:
    """Whether the new stage would get a pass of its own, and the old one would do more than clean up."""
    home, tail = components(project).of(head[0].frames[len(run.prefix)].path), run.entries[len(head) :]
    places = {entry.step.location for entry in head} - {entry.step.location for entry in tail}
    sites = (call_sites(project, pass_) for pass_ in pass_index(project).in_component(home) if pass_ not in keep)
    cleanups = project.profile.table(Lifecycle).cleanup_flags
    does_work = bool(keep) or any(entry.step.name not in cleanups for entry in tail)
    return does_work and any(own and all(site.location in places for site in own) for own in sites)


def _keep(draft: Draft, builder: str, cut: Cut, keep: Sequence[Pass]) -> Cut:
    """Moves the calls of the kept passes to just after the cut."""
    flags = {pass_.flag for pass_ in keep}
    entries = [entry for entry in cut.run.entries if cut.in_head(entry) and entry.step.name in flags]
    if missing := flags - {entry.step.name for entry in entries}:
        raise InputError(f"--keep names {listed(sorted(missing))}, which does not run before the cut")
    tail = sum(not cut.in_head(entry) for entry in outer_entries(cut.run))
    point = InsertionPoint(
        cut.run, cut.file, cut.function, PastePoint(cut.last, after=True), (), "at the start of the old stage"
    )
    _, moved = move_calls(draft, cut.run, entries, point)
    count = len(outer_entries(run_of(draft.project, pipelines(draft.project).find(builder)))) - tail - moved
    if count < 1:
        raise InputError("--keep leaves nothing for the new stage")
    return cut_after(draft, builder, count)


def _only_called_in(
    at_cut: Project, base: Project, home: Component, path: str, spans: Sequence[Span], keep: Collection[Pass]
) -> Iterator[Pass]:
    for pass_ in pass_index(base).in_component(home):
        sites = call_sites(at_cut, pass_)
        is_inside = (s.location.path == path and any(span.covers(s.span.start) for span in spans) for s in sites)
        if sites and all(is_inside) and pass_ not in keep and pass_.source != path:
            yield pass_


def _options_in(draft: Draft, component: Component) -> list[str]:
    """The flags of the options that the files of the new component declare."""
    paths = sorted(path for path in cpp_files(draft.project) if is_within(path, component.directory))
    arrived = (path for path in paths if path not in draft.base)
    return [flag for path in arrived for flag in draft.project.facts(read_flag_names, path)]


def _whole_compiler(draft: Draft) -> Iterator[str]:
    """The other effects only say what changes, and what a split promises is that this does not."""
    driver = draft.base.profile.table(Lifecycle).driver
    if any(pipeline.name == driver for pipeline in pipelines(draft.base).all):
        comparer = PipelineComparer(draft.base, draft.project, {}, draft.renamed_flags, draft.renamed_flags)
        change = comparer.change(pipelines(draft.base).find(driver), pipelines(draft.project).find(driver))
        others = listed(dict.fromkeys(step.step for step in change.steps if step.is_pass))
        yield f"The whole compiler runs the same passes in the same order{', apart from ' + others if others else ''}."


def _left_for_a_person(project: Project, new: Component) -> Iterator[str]:
    yield from project.profile.table(Lifecycle).after_split
    if not stage_of(project, new.directory):
        yield "name the new stage in planner.toml, with the layer rules that it should keep to"
