"""The places in the source that add a pass."""

from pipeline_planner._model.passes import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import CallSite


def call_sites(project: Project, wanted: Pass) -> list[CallSite]:
    """Each place that adds the pass, in the order of the files."""
    return sites_by_flag(project).get(wanted.flag or wanted.name, [])


def sites_by_flag(project: Project) -> dict[str, list[CallSite]]:
    return pipelines(project).usage.sites


def scheduled_flags(project: Project) -> set[str]:
    """The passes that some function adds, under whatever guard."""
    usage = pipelines(project).usage
    return {*usage.sites, *(key for key in usage.holders if isinstance(key, str))}
