"""Which lit tests run which flags."""

from collections import defaultdict

from pipeline_planner._model.file_kinds import TEST_SUFFIX
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query, query_of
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


@query
def _tests_by_flag(project: Project) -> dict[str, list[str]]:
    tests = defaultdict(list)
    for path, flags in file_index(project, _read_flags, _TESTS).items():
        for flag in flags:
            tests[flag].append(path)
    return dict(tests)


def _read_flags(data: bytes) -> tuple[str, ...]:
    """Loads many times faster than the commands do."""
    return tuple(dict.fromkeys(use.flag for use in read_lit(data).flags))
