"""Puts passes in the order in which they run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline_planner._model.components import Component, components
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import flatten


class OrderedPass(NamedTuple):
    found: Pass
    pipeline: str  # empty if none runs it
    order: int | None  # among the passes listed under that pipeline, from 1


class _Calls(NamedTuple):
    pipeline: str
    component: Component
    ranks: dict[str, int]  # of each pass's first call


def in_running_order(project: Project, passes: Iterable[Pass]) -> Iterator[OrderedPass]:
    """Lists the passes by their first call in the pipeline that runs most of them, then the rest in the same way.

    Two pipelines may be alternatives, so there is no order between them. One of a pass's own component counts double,
    so that a stage is listed as it runs its passes, and not as an earlier stage borrows them.
    """
    waiting = {found.label: found for found in passes}

    def score(calls: _Calls) -> int:
        return sum(1 + (p.component == calls.component) for p in waiting.values() if p.step_name in calls.ranks)

    while waiting and _calls(project):
        name, _, calls = max(_calls(project), key=score)
        run = sorted((p for p in waiting.values() if p.step_name in calls), key=lambda p: calls[p.step_name])
        if not run:
            break
        for order, found in enumerate(run, 1):
            yield OrderedPass(waiting.pop(found.label), name, order)
    yield from (OrderedPass(found, "", None) for found in waiting.values())


@query
def _calls(project: Project) -> list[_Calls]:
    """Registered pipelines come first, and then the shortest."""
    found = []
    for evaluation in pipelines(project).everything():
        steps = (placed.step for placed in flatten(evaluation.steps))
        names = dict.fromkeys(step.name for step in steps if step.kind == "pass" and step.runs is not False)
        found.append((evaluation.pipeline, {name: rank for rank, name in enumerate(names)}))
    found.sort(key=lambda entry: (entry[0].kind != "registered", len(entry[1])))
    return [_Calls(pipeline.name, components(project).of(pipeline.location.path), ranks) for pipeline, ranks in found]
