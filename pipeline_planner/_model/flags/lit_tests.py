"""Which lit tests run which flags."""

from collections import defaultdict

from pipeline_planner._model.file_kinds import TEST_SUFFIX
from pipeline_planner._model.flags.mentions import own_files
from pipeline_planner._model.project import Project, per_project_of
from pipeline_planner._syntax.lit.run_lines import LitTest, read_lit


def tests_running(project: Project, flag: str) -> list[str]:
    """The sorted tests, anywhere in the repository, whose commands pass the flag or name it in a pipeline."""
    return _tests_by_flag(project).get(flag, [])


def flags_run_by(project: Project, test: str) -> list[str]:
    """The flags in a test's commands, in order and once each: passes, pipelines and the tools' other options."""
    return list(dict.fromkeys(use.flag for use in project.facts(read_lit, test).flags))


@per_project_of(TEST_SUFFIX)
def lit_tests(project: Project) -> dict[str, LitTest]:
    """Every file of the repository that has a `RUN:` line."""
    if project.base:
        kept = {path: test for path, test in lit_tests(project.base).items() if path not in project.changed}
        changed = [path for path in project.changed if path.endswith(TEST_SUFFIX) and path in project]
        found = dict(sorted((kept | project.facts_of(read_lit, changed)).items()))
    else:
        found = project.facts_of(read_lit, _candidates(project))
    return {path: test for path, test in found.items() if test.commands}


@per_project_of(TEST_SUFFIX)
def _tests_by_flag(project: Project) -> dict[str, list[str]]:
    def compute() -> dict[str, list[str]]:
        tests = defaultdict(list)
        for path, test in lit_tests(project).items():
            for flag in dict.fromkeys(use.flag for use in test.flags):
                tests[flag].append(path)
        return dict(tests)

    return compute() if project.base else project.remember("tests by flag", _candidates(project), compute)


def _candidates(project: Project) -> list[str]:
    return [path for path in own_files(project) if path.endswith(TEST_SUFFIX)]
