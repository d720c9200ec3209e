"""Starts the search for suspects from the pipeline or the pass that a user named."""

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._review.suspects.pass_tracker import PassTracker
from pipeline_planner._review.suspects.pipeline_tracker import PipelineTracker
from pipeline_planner._review.suspects.search import Search, search


def find_suspects(project: Project, good: str, bad: str, pipeline: str | None, pass_: str | None) -> tuple[str, Search]:
    """Returns the subject's full name, and what the search found. `project` is the commit `bad`."""
    if pipeline and not pass_:
        chosen = pipelines(project).find(pipeline)
        return chosen.name, search(project, good, bad, PipelineTracker(project, chosen))
    if pass_ and not pipeline:
        found = pass_index(project).find(pass_)
        return found.label, search(project, good, bad, PassTracker(project, found))
    raise InputError("name either a pipeline with --pipeline or a pass with --pass")
