"""The one way from a request to a plan."""

from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from importlib.util import find_spec

from pipeline_planner._base.errors import Refusal
from pipeline_planner._model.cpp.sources import CPP_FILES, scans, word_index
from pipeline_planner._model.flags.known import own_stems
from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.flags.mentions import flag_words_by_file
from pipeline_planner._model.flags.scripts import scripted_flags
from pipeline_planner._model.parallel import is_large, reading_ahead
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index
from pipeline_planner._model.tablegen.generated import operations
from pipeline_planner._pipelines.definition_index import definition_index
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.request import Request
from pipeline_planner._source.delegation import delegating
from pipeline_planner._syntax.cpp.linked_names import read_linked_names

_PACKAGE = "pipeline_planner._refactor"
_INDEXES: tuple[Callable[[Project], object], ...] = (
    scans,
    word_index,
    lambda project: tests_running(project, ""),
    lambda project: flag_words_by_file(project, own_stems(project)) if own_stems(project) else None,
    lambda project: definition_index(project).scans,
    lambda project: file_index(project, read_linked_names, CPP_FILES),
    scripted_flags,
    operations,
)


def plan(project: Project, request: Request, *, trial: bool = False, recover: bool = True) -> Plan:
    """Plans the refactoring, or raises a `Refusal` with the way forward.

    The request of `requests/NAME.py` is planned by `NAME` in `commands/NAME.py`. If that refuses, `recover` in
    `recovery/NAME.py`, where there is one, looks for a way forward; that takes more plans, so it can be left out.
    A `trial` only finds out whether the change is possible: it is not formatted, and has no way forward.
    """
    name = request.module_name()
    # Importing libcst would be a sixth of a plan's time.
    with delegating("libcst") if not trial and is_large(project) else nullcontext():
        try:
            with nullcontext() if trial else reading_ahead(project, _INDEXES):
                planned: Plan = getattr(import_module(f"{_PACKAGE}.commands.{name}"), name)(project, request, trial)
        except Refusal as refusal:
            if trial or not recover or not find_spec(f"{_PACKAGE}.recovery.{name}"):
                raise
            planned = import_module(f"{_PACKAGE}.recovery.{name}").recover(project, request, refusal)
    return planned
