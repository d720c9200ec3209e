"""The flags that scripts, build files and tests in other languages than MLIR give to a tool."""

from typing import NamedTuple

from pipeline_planner._model.file_kinds import BUILD_INPUTS, CODE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._syntax.lit.flag_words import read_given_flags

_SCRIPTS = (".py", ".sh", *BUILD_INPUTS)


def _is_test(path: str) -> bool:
    return "test" in path.rpartition("/")[0].lower()


def _is_script(path: str) -> bool:
    return path.endswith(_SCRIPTS) or (_is_test(path) and not path.endswith((TEST_SUFFIX, ".md", *CODE_SUFFIXES)))


_SCRIPT_FILES = Files(("",), everywhere=True, only=_is_script)


class ScriptedFlags(NamedTuple):
    scheduled: frozenset[str]
    """By a script or a build file that is no lit test."""
    tested: frozenset[str]
    """By any file in a directory of tests."""


@query_of(_SCRIPT_FILES, stored=True)
def scripted_flags(project: Project) -> ScriptedFlags:
    given = file_index(project, read_given_flags, _SCRIPT_FILES)
    scripts = (found for path, found in given.items() if path.endswith(_SCRIPTS) and not found.is_lit_test)
    return ScriptedFlags(
        frozenset(flag for found in scripts for flag in found.flags),
        frozenset(flag for path, found in given.items() if _is_test(path) for flag in found.flags),
    )
