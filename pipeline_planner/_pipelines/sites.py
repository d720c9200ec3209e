"""The places in the source that add a pass."""

from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import CallSite


def call_sites(project: Project, wanted: Pass) -> list[CallSite]:
    """Each place that adds the pass, in the order of the files."""
    return pipelines(project).usage.sites.get(wanted.step_name, [])
