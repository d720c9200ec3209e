"""Passes that are added to a copy of a pass manager, and so never run."""

from collections.abc import Iterator

from pipeline_planner._base.naming import counted
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import cpp_files
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import LostPasses, flatten
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope
from pipeline_planner._syntax.cpp_bodies.glance import read_may_copy_manager

RULE = "lost-passes"


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    copying = project.facts_of(read_may_copy_manager, filter(scope.covers, cpp_files(project)))
    index = pipelines(project)
    for path in (path for path, may_copy in copying.items() if may_copy):
        evaluations = [index.symbolic(pipeline) for pipeline in index.in_file(path)]
        # A function's own evaluation sees the most; one of a caller may add what the function's callees add.
        lost = {each.location: each for e in reversed(evaluations) for each in e.lost if each.location.path == path}
        yield from (_finding(each) for _, each in sorted(lost.items()))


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
