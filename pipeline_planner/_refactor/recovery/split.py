"""Finds the way past a refused `split`: the same split with fewer of the passes that `--also` adds."""

from dataclasses import replace

from pipeline_planner._base.errors import Refusal
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.recovery.idle_options import without_idle_options
from pipeline_planner._refactor.recovery.obstacles import Obstructed
from pipeline_planner._refactor.requests.split import Split
from pipeline_planner._refactor.steps.passes.components import component_named


def recover(project: Project, request: Split, refusal: Refusal) -> Plan:
    if isinstance(refusal, Obstructed) and request.also:
        # A pass that the old stage still calls makes that depend on the new one.
        fewer = (replace(request, also=tuple(n for n in request.also if n != name)) for name in request.also)
        attempts = dict.fromkeys([*fewer, replace(request, also=())])
        refusal.ways_forward = next(filter(None, (_offered(project, each) for each in attempts)), ())
    raise refusal


def _offered(project: Project, request: Split) -> tuple[Split, ...]:
    """The request, if it can be planned and leaves the new stage a pass of its own."""
    try:
        after = project.with_changes(plan(project, request, recover=False).changes)
    except Refusal:
        return ()
    if not pass_index(after).in_component(component_named(project, request.into)):
        return ()
    return (without_idle_options(project, request, plan(project, request, trial=True).changes),)
