"""`untested-pass`: a pass that no lit test names."""

from collections.abc import Iterator

from pipeline_planner._model.file_kinds import CODE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.flags.scripts import scripted_flags
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.pass_findings import pass_finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if scope.touches(*CODE_SUFFIXES, TEST_SUFFIX):
        for found in pass_index(project).all:
            if (
                found.flag
                and not tests_running(project, found.flag)
                and found.flag not in scripted_flags(project).tested
            ):
                yield pass_finding("untested-pass", "note", found, f"No lit test runs {found.flag} by name.")
