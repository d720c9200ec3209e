"""Reads a command line into flags, as LLVM's parser would."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.cpp.sources import CPP_FILES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query_of
from pipeline_planner._pipelines.definition_index import definition_index
from pipeline_planner._pipelines.driver.words import compiler_arguments
from pipeline_planner._pipelines.flags import compiler_flags
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._profiles.driver import Driver
from pipeline_planner._syntax.cpp.bodies.name_scan import read_flag_names

_OUTPUT_FLAG = "o"
_INPUT_SUFFIXES = (".mlir", ".mlirbc")


class CommandLine(NamedTuple):
    flags: dict[str, str]  # without their dashes, in order; the values of a list are joined by commas
    missing: tuple[str, ...]  # those of them that neither the tree nor LLVM is known to define
    strays: tuple[str, ...]  # the words that are neither a flag, a value nor the input


def read_command(project: Project, text: str, extra: Mapping[str, str] | None = None) -> CommandLine:
    """Reads a pasted command. An `@file` is named from the current directory. `extra` flags count as given last."""
    driver = project.profile.table(Driver)
    if not driver.programs or not driver.builders:
        raise InputError("this tree's profile does not say how its compiler is driven; see [driver] in planner.toml")
    pending = [*compiler_arguments(text, driver.programs, Path()), *(f"--{k}={v}" for k, v in (extra or {}).items())]
    pending.reverse()
    flags: dict[str, str] = {}
    positional = []
    while pending:
        word = pending.pop()
        name, has_value, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or not name:
            positional.append(word)
            continue
        setting = declared_flags(project).get(name)
        if not has_value and _takes_next(name, setting, pending[-1] if pending else None):
            value = pending.pop()
        earlier = flags.pop(name, None)
        flags[name] = f"{earlier},{value}" if earlier and setting and setting.type == "list" else value
    flags.pop(_OUTPUT_FLAG, None)
    known = _flag_names(project)
    missing = (n for n in flags if n not in known and not any(fnmatchcase(n, p) for p in driver.upstream_flags))
    inputs = [word for word in positional if word.endswith(_INPUT_SUFFIXES) or word == "-"] or positional
    return CommandLine(flags, tuple(missing), tuple(word for word in positional if word not in inputs[:1]))


@query_of(CPP_FILES, stored=True)
def declared_flags(project: Project) -> dict[str, Setting]:
    flags = compiler_flags(project)
    return {flag.ref.name: flag for flag in flags if not definition_index(project).is_test(flag.location.path)}


def _flag_names(project: Project) -> set[str]:
    """The declared flags, and those whose declarations were seen but not evaluated."""
    scanned = file_index(project, read_flag_names, CPP_FILES).values()
    return {*declared_flags(project), *(name for names in scanned for name in names)}


def _takes_next(name: str, setting: Setting | None, following: str | None) -> bool:
    """Whether `--flag word` gives the flag a value. For a flag that is not the tree's, that goes by the word."""
    if setting is None and name != _OUTPUT_FLAG:
        return following is not None and not following.startswith("-") and not following.endswith(_INPUT_SUFFIXES)
    if setting and setting.type == "bool":
        return False
    if following is None:
        raise InputError(f"the command ends with --{name}, which needs a value")
    return True
