"""Passes that are added to a copy of a pass manager, and so never run."""

from collections.abc import Iterator

from pipeline_planner._base.naming import counted
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.copies import lost_passes
from pipeline_planner._pipelines.steps import LostPasses, flatten
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope

RULE = "lost-passes"


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    return map(_finding, lost_passes(project, filter(scope.covers, cpp_files(project))))


def _finding(lost: LostPasses) -> Finding:
    passes = [placed.step for placed in flatten(lost.steps) if placed.step.kind == "pass"]
    return Finding(
        RULE,
        "error",
        lost.location.path,
        lost.location.line,
        lost.variable,
        f"`{lost.variable}` is a copy of a pass manager, so the {counted(len(passes), 'pass', 'passes')} added to it "
        f"never run{'s' * (len(passes) == 1)}; declare it as a reference",
        replacement=f"&{lost.variable}",
        evidence=tuple(Evidence(*step.location, f"{step.name} is added to the copy") for step in passes),
    )
