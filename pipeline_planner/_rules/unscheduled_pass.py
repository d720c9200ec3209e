"""`unscheduled-pass`: a pass that no pipeline holds."""

from collections.abc import Iterator

from pipeline_planner._model.file_kinds import CODE_SUFFIXES
from pipeline_planner._model.flags.scripts import scripted_flags
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.schedulers import is_test_pass, schedulers
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.pass_findings import pass_finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if scope.touches(*CODE_SUFFIXES):
        for found in pass_index(project).all:
            is_unused = found.flag and found.factory and not is_test_pass(found) and not schedulers(project, found)
            if is_unused and found.flag not in scripted_flags(project).scheduled:
                message = f"No pipeline holds {found.flag}: it runs only when someone names it."
                yield pass_finding("unscheduled-pass", "note", found, message)
