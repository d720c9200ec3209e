"""The programs that lit tests run, and the `tools` of their suites that supply them."""

import re
from collections.abc import Iterable

from pipeline_planner._model.build.packages import Dep
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.lit.run_lines import read_lit


def command_words(project: Project, tests: Iterable[str]) -> dict[str, str]:
    """The words of these tests' commands that could be programs, each with the first test that has it."""
    found: dict[str, str] = {}
    for path, test in project.facts_of(read_lit, [path for path in tests if path in project]).items():
        for command in test.commands:
            for word in re.findall(r"(?:^|(?<=[\s|(;]))[A-Za-z][\w.-]*(?!\S)", command.text):
                found.setdefault(word, path)
    return found


def program_of(tool: Dep) -> str:
    """The name by which a test runs the tool."""
    return re.split("[:/]", tool.label)[-1]
