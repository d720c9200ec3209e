"""Reads the pipelines again after a change to their calls, to see that it did what was asked and makes sense."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span
from pipeline_planner._base.naming import listed
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._pipelines.terms import all_of
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import location_in
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint
from pipeline_planner._refactor.steps.calls.named_calls import call_index
from pipeline_planner._refactor.steps.calls.schedule import CallLink, ScheduledStep, run_of
from pipeline_planner._syntax.cpp.pass_calls.chains import read_chain, span_of


def require_placed(draft: Draft, point: InsertionPoint, names: Sequence[str]) -> None:
    """Refuses unless the function now runs these passes right beside the point's call.

    The order of statements is not the order of passes: what is added to a nest runs where that nest was opened.
    """
    depth, index = len(point.prefix), call_index(draft.base)
    holder = next((index.by_site[f].holder for e in point.neighbours if (f := e.frames[depth]) in index.by_site), None)
    successor = next((each for each in pipelines(draft.project).all if holder and each.name == holder.name), None)
    if successor is None:
        return
    order, beside = run_of(draft.project, successor).order, _span_beside(point)
    origins = [_origin(draft, entry.frames[0]) for entry in order]
    anchors = [n for n, at in enumerate(origins) if at and at.path == point.file.path and beside.covers(at.offset)]
    old = {entry.frames[depth] for entry in point.neighbours}
    if not anchors or old.isdisjoint(origins[n] for n in anchors):
        return
    side = order[anchors[-1] + 1 :] if point.place.after else order[: anchors[0]][::-1]
    cleanups = draft.base.profile.table(Lifecycle).cleanup_flags
    # The cleanups of a guarded block come along with its call.
    guards = {entry.step.guard for entry in side if entry.step.name in names and entry.step.guard is not True}
    others = (e for e in side if e.step.name in names or not (e.step.name in cleanups and e.step.guard in guards))
    if (nearest := next(others, None)) is None or nearest.step.name not in names:
        runs = f"{nearest.step.name} would run in between" if nearest else "it would not run there"
        reason = (
            f"{names[0]} cannot be put {point.described}: {runs}. Its own guard may rule that place out, or the "
            "passes around it are added to a nest that was opened earlier and has to be closed first"
        )
        raise Refusal(RefusalKind.CALL, reason, [str(location_in(point.file, beside.start))])


def require_none_lost(draft: Draft) -> None:
    """Refuses unless the changed files still add each pass as often as they did."""
    paths = draft.changes().paths
    if lost := _calls_in(draft.base, paths) - _calls_in(draft.project, paths):
        raise Refusal(RefusalKind.CALL, f"after the edit, a call of {listed(sorted(lost))} would no longer run")


def repetitions(draft: Draft) -> Iterator[str]:
    """Yields a warning for each pass that now runs twice in a row, with the smallest pipeline that shows it."""
    before, after = pipelines(draft.base), pipelines(draft.project)
    earlier = {pipeline.name: pipeline for pipeline in before.all}
    seen: set[str] = set()
    changed = after.affected_by(draft.changes().paths)
    for pipeline in sorted(changed, key=lambda each: len(run_of(draft.project, each).order)):
        had = _repeated(draft.base, earlier[pipeline.name]) if pipeline.name in earlier else []
        has = _repeated(draft.project, pipeline)
        gained = Counter(entry.step.name for entry in has) - Counter(entry.step.name for entry in had)
        for name in sorted(gained.keys() - seen):
            seen.add(name)
            yield f"{name} now runs twice in a row in {pipeline.name}"


def emptied(draft: Draft, functions: Collection[Pipeline]) -> Iterator[str]:
    """Yields a warning for each of these functions that is still there and adds nothing any more."""
    for pipeline in pipelines(draft.project).all:
        if any(pipeline.name == each.name for each in functions) and not run_of(draft.project, pipeline).order:
            yield f"{pipeline.name} no longer adds any pass"


def _calls_in(project: Project, paths: Collection[str]) -> Counter[str]:
    runs = (run_of(project, pipeline) for pipeline in pipelines(project).all if pipeline.location.path in paths)
    calls = {(e.site, e.step.name) for run in runs for e in run.order if e.step.kind == "pass" and len(e.frames) == 1}
    return Counter(name for _, name in calls)


def _repeated(project: Project, pipeline: Pipeline) -> list[ScheduledStep]:
    def key(entry: ScheduledStep) -> object:
        return entry.step.name, entry.step.options, entry.step.children, entry.level, entry.in_body

    pairs = pairwise(run_of(project, pipeline).order)
    same = ((one, other) for one, other in pairs if one.step.kind == "pass" and key(one) == key(other))
    return [other for one, other in same if all_of([one.step.guard, other.step.guard]) is not False]


def _span_beside(point: InsertionPoint) -> Span:
    chain = read_chain(point.place.statement)
    return (
        chain.links[point.place.link].span if chain and point.place.link is not None else span_of(point.place.statement)
    )


def _origin(draft: Draft, frame: CallLink) -> CallLink | None:
    origin = draft.text(frame.path).origin_of(frame.offset)
    return CallLink(origin.path, origin.offset) if origin else None
