"""The flags that scripts, build files and tests in other languages than MLIR give to a tool."""

import posixpath
from typing import NamedTuple

from pipeline_planner._model.file_kinds import BUILD_INPUTS, CODE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.flags.mentions import own_files
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._syntax.lit.flag_words import read_given_flags

_SCRIPTS = (".py", ".sh", *BUILD_INPUTS)


class ScriptedFlags(NamedTuple):
    scheduled: frozenset[str]
    """By a script or a build file that is no lit test."""
    tested: frozenset[str]
    """By any file in a directory of tests."""


@per_project
def scripted_flags(project: Project) -> ScriptedFlags:
    paths = [
        path
        for path in own_files(project)
        if path.endswith(_SCRIPTS) or (_is_test(path) and not path.endswith((TEST_SUFFIX, ".md", *CODE_SUFFIXES)))
    ]
    given = project.facts_of(read_given_flags, paths)
    scripts = (found for path, found in given.items() if path.endswith(_SCRIPTS) and not found.is_lit_test)
    return ScriptedFlags(
        frozenset(flag for found in scripts for flag in found.flags),
        frozenset(flag for path, found in given.items() if _is_test(path) for flag in found.flags),
    )


def _is_test(path: str) -> bool:
    return "test" in posixpath.dirname(path).lower()
