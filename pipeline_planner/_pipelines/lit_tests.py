"""Which lit tests run which pipelines."""

from collections.abc import Iterable

from pipeline_planner._base.graphs import reachable
from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline


def tests_of_pipelines(project: Project, chosen: Iterable[Pipeline]) -> list[str]:
    """The sorted tests that run one of these pipelines: by its name, or through a pass that builds it at run time."""
    return sorted({test for flag in flags_leading_to(project, chosen) for test in tests_running(project, flag)})


def flags_leading_to(project: Project, chosen: Iterable[Pipeline]) -> set[str]:
    """The flags of those of these pipelines that are registered, and of the passes and pipelines that build one of
    them at run time."""
    chosen = list(chosen)
    if all(pipeline.kind == "registered" for pipeline in chosen):
        return {pipeline.name for pipeline in chosen}
    usage = pipelines(project).usage

    def outer(pipeline: Pipeline) -> list[Pipeline]:
        return [holder for key in usage.callers.get(pipeline, ()) for holder in usage.holders.get(key, ())]

    reached = list(reachable(chosen, outer))
    passes = {key for pipeline in reached for key in usage.callers.get(pipeline, ()) if isinstance(key, str)}
    return passes | {pipeline.name for pipeline in reached if pipeline.kind == "registered"}
