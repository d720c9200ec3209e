"""Takes the options that do nothing out of a command that is to be offered."""

from dataclasses import replace
from typing import TypeVar

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.engine.request import Option, Request

R = TypeVar("R", bound=Request)


def without_idle_options(project: Project, request: R, changes: ChangeSet) -> R:
    """Tries the request without each of its options. `changes` are those of its trial plan."""
    for each in request.described_fields():
        if isinstance(each.mark, Option) and each.default in (False, None, "", ()) and getattr(request, each.name):
            plainer = replace(request, **{each.name: each.default})
            try:
                if list(plan(project, plainer, trial=True).changes) == list(changes):
                    request = plainer
            except (Refusal, InputError):
                continue
    return request
