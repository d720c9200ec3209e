"""Which lit tests run which flags."""

from collections import defaultdict

from pipeline_planner._model.file_kinds import TEST_SUFFIX
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._syntax.lit.run_lines import LitTest, read_lit

_TESTS = Files((TEST_SUFFIX,), everywhere=True)


def tests_running(project: Project, flag: str) -> list[str]:
    """The sorted tests, anywhere in the repository, whose commands pass the flag or name it in a pipeline."""
    return _tests_by_flag(project).get(flag, [])


def flags_run_by(project: Project, test: str) -> list[str]:
    """The flags in a test's commands, in order and once each: passes, pipelines and the tools' other options."""
    return list(dict.fromkeys(use.flag for use in project.facts(read_lit, test).flags))


@query_of(_TESTS)
def lit_tests(project: Project) -> dict[str, LitTest]:
    """Every file of the repository that has a `RUN:` line."""
    return {path: test for path, test in file_index(project, read_lit, _TESTS).items() if test.commands}


@query_of(_TESTS, stored=True)
def _tests_by_flag(project: Project) -> dict[str, list[str]]:
    tests = defaultdict(list)
    for path, test in lit_tests(project).items():
        for flag in dict.fromkeys(use.flag for use in test.flags):
            tests[flag].append(path)
    return dict(tests)
