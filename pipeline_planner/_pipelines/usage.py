"""Which pipelines run a pass, directly or through pipelines that are built at run time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines.steps import CallSite, Evaluation, Pipeline, PipelineStep, PlacedStep, flatten
from pipeline_planner._pipelines.terms import all_of

_Key = str | Location  # a pass's flag, or where a slot is
_Route = tuple[str, ...]


class Reach(NamedTuple):
    """One place at which a pipeline runs a pass."""

    pipeline: Pipeline
    placed: PlacedStep  # the pass; with `via`, the step that leads to it
    before: str  # the flags of the passes next to it, or empty
    after: str
    via: _Route = ()  # the pipelines, outermost first, that are built at run time on the way


class Usage(NamedTuple):
    holders: dict[_Key, list[Pipeline]]  # the pipelines in which each pass or slot occurs
    callers: dict[Pipeline, list[_Key]]  # the passes and slots that each run-time pipeline stands behind
    sites: dict[str, list[CallSite]]  # by flag, in the order of the files


def summarise(evaluations: list[Evaluation], behind: Callable[[PipelineStep], list[Pipeline]]) -> Usage:
    usage = Usage({}, {}, {})
    for evaluation in evaluations:
        for key, step in {_key(placed.step): placed.step for placed in flatten(evaluation.steps)}.items():
            for inner in () if key in usage.holders else behind(step):
                usage.callers.setdefault(inner, []).append(key)
            usage.holders.setdefault(key, []).append(evaluation.pipeline)
    sites = {(site.location.path, site.span, site.flag): site for each in evaluations for site in each.sites}
    for place in sorted(sites):
        usage.sites.setdefault(sites[place].flag, []).append(sites[place])
    return usage


def reaching(usage: Usage, flag: str, evaluated: Callable[[Pipeline], Evaluation]) -> list[Reach]:
    found: list[Reach] = []
    routes: dict[Pipeline, _Route] = {}
    wanted: dict[_Key, _Route] = {flag: ()}
    while wanted:
        holders = dict.fromkeys(p for key in wanted for p in usage.holders.get(key, ()) if p not in routes)
        reaches = [reach for pipeline in holders for reach in _places(evaluated(pipeline), wanted)]
        found += reaches
        routes |= {reach.pipeline: reach.via for reach in reversed(reaches)}
        wanted = {key: (p.name, *routes[p]) for p in reversed(holders) for key in usage.callers.get(p, ())}
    return found


def _places(evaluation: Evaluation, wanted: Mapping[_Key, _Route]) -> Iterator[Reach]:
    steps = list(flatten(evaluation.steps))
    for position, placed in enumerate(steps):
        if (key := _key(placed.step)) in wanted:
            before = _neighbour(placed.step, (steps[i].step for i in range(position - 1, -1, -1)))
            after = _neighbour(placed.step, (steps[i].step for i in range(position + 1, len(steps))))
            yield Reach(evaluation.pipeline, placed, before, after, wanted[key])


def _key(step: PipelineStep) -> _Key:
    return step.name if step.kind == "pass" else step.location


def _neighbour(step: PipelineStep, others: Iterable[PipelineStep]) -> str:
    """The first of `others` that is a pass and can run in the same compilation."""
    passes = (other for other in others if other.kind == "pass")
    return next((other.name for other in passes if all_of([other.guard, step.guard]) is not False), "")
