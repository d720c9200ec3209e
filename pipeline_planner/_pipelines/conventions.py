"""Tells a tree that has no passes from one whose passes are written in a way that the planner does not know."""

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.profile import CONFIG_FILE, GENERIC


def require_convention(project: Project) -> None:
    """Stops a question about passes in a tree where an empty answer would mean only that nothing was recognised."""
    if message := _unrecognised(project):
        raise InputError(message)


def warn_without_convention(project: Project) -> None:
    """The same as a warning, for an answer that is about more than passes."""
    if message := _unrecognised(project):
        project.warn(Location(CONFIG_FILE, 1), message)


def _unrecognised(project: Project) -> str:
    if project.profile.name != GENERIC or pass_index(project).all:
        return ""
    from pipeline_planner._pipelines.index import pipelines

    if pipelines(project).all:
        return ""
    cause = (
        f"no struct fits the [lists] table of {CONFIG_FILE}"
        if uses_lists(project)
        else f"it has no MLIR pass or pass manager. [lists] in {CONFIG_FILE} can describe passes that are plain structs"
    )
    return f"no convention for passes is recognised in this tree: {cause}"
