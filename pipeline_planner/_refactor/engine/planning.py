"""The one way from a request to a plan."""

from importlib import import_module
from importlib.util import find_spec

from pipeline_planner._base.errors import Refusal
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.request import Request

_PACKAGE = "pipeline_planner._refactor"


def plan(project: Project, request: Request, *, trial: bool = False, recover: bool = True) -> Plan:
    """Plans the refactoring, or raises a `Refusal` with the way forward.

    The request of `requests/NAME.py` is planned by `NAME` in `commands/NAME.py`. If that refuses, `recover` in
    `recovery/NAME.py`, where there is one, looks for a way forward; that takes more plans, so it can be left out.
    A `trial` only finds out whether the change is possible: it is not formatted, and has no way forward.
    """
    name = request.module_name()
    try:
        planned: Plan = getattr(import_module(f"{_PACKAGE}.commands.{name}"), name)(project, request, trial)
    except Refusal as refusal:
        if trial or not recover or not find_spec(f"{_PACKAGE}.recovery.{name}"):
            raise
        planned = import_module(f"{_PACKAGE}.recovery.{name}").recover(project, request, refusal)
    return planned
