"""Refusals to edit what was not understood."""

from collections.abc import Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Problem
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project


def require_no_problems(path: str, problems: Sequence[Problem]) -> None:
    if problems:
        evidence = [f"{path}:{problem.line}: {problem.message}" for problem in problems]
        raise Refusal(RefusalKind.UNSUPPORTED, f"{path} was not fully understood, so it is not edited", evidence)


def require_understood(project: Project, cpp_file: str) -> None:
    require_no_problems(cpp_file, (*outline(project, cpp_file).problems, *scans(project)[cpp_file].problems))


def required_source(pass_: Pass) -> str:
    if pass_.source is None:
        raise Refusal(RefusalKind.UNSUPPORTED, f"no source file implements {pass_.name}", [str(pass_.definition)])
    return pass_.source
