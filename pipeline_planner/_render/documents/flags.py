"""The compiler's flags, and everything about one of them, as JSON documents."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.flag_effects import flag_effects
from pipeline_planner._pipelines.flags import Role, compiler_flags
from pipeline_planner._pipelines.settings import LEVELS, default_at
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Term, describe, is_constant
from pipeline_planner._render.documents.encoding import document


@dataclass(frozen=True)
class FlagEntry:
    name: str
    """Without its dashes."""
    description: str
    path: str
    line: int
    variable: str
    """The C++ variable or field that holds its value."""
    type: str
    choices: tuple[str, ...]
    default: str | None
    """When no optimisation level is applied. Null if it is not known."""
    level_defaults: Mapping[str, str | None]
    """The default at each optimisation level; empty if it is the same at all."""
    level_flags: tuple[str, ...]
    """The flags that choose that level. The first one that is given counts."""
    aliases: tuple[str, ...]
    deprecation: str | None
    guards: tuple[str, ...]
    """The passes that it may switch on or off."""
    configures: tuple[str, ...]
    """The passes whose options depend on it."""
    beside: tuple[str, ...]
    """The passes in whose source it is defined, which may read it as they run."""


@document("flags")
@dataclass(frozen=True)
class FlagsDocument:
    flags: tuple[FlagEntry, ...]


@dataclass(frozen=True)
class FlagCall:
    pass_: str
    role: Role
    path: str
    line: int


@document("show-flag")
@dataclass(frozen=True)
class ShowFlagDocument(FlagEntry):
    calls: tuple[FlagCall, ...]
    pipelines: tuple[str, ...]
    """Those in which a call depends on it."""
    tests: tuple[str, ...]


def flags_document(project: Project, word: str = "") -> FlagsDocument:
    """The flags whose name or description holds `word`."""
    wanted = word.lstrip("-").casefold()
    flags = {(flag.location.path, flag.ref.name): flag for flag in compiler_flags(project)}
    chosen = (flags[key] for key in sorted(flags) if wanted in f"{key[1]}\n{flags[key].description}".casefold())
    return FlagsDocument(tuple(_entry(project, flag) for flag in chosen))


def show_flag_document(project: Project, flag: Setting) -> ShowFlagDocument:
    effects = flag_effects(project).get(flag.ref.name, {})
    reading = dict.fromkeys(pipeline for found in effects.values() for pipeline in found)
    return ShowFlagDocument(
        **vars(_entry(project, flag)),
        calls=tuple(FlagCall(each.step, each.role, *each.location) for each in effects),
        pipelines=tuple(pipeline.name for pipeline in reading),
        tests=tuple(tests_running(project, flag.ref.name)),
    )


def _entry(project: Project, flag: Setting) -> FlagEntry:
    effects = flag_effects(project).get(flag.ref.name, {})
    return FlagEntry(
        flag.ref.name,
        flag.description,
        *flag.location,
        flag.variable,
        flag.type,
        tuple(name for name, _ in flag.choices),
        _as_typed(flag, flag.default),
        {level: _as_typed(flag, default_at(flag, level)) for level in LEVELS if flag.levels},
        flag.level_flags,
        flag.aliases,
        flag.deprecation,
        tuple(dict.fromkeys(each.step for each in effects if each.role == "guards")),
        tuple(dict.fromkeys(each.step for each in effects if each.role == "configures")),
        tuple(found.step_name for found in pass_index(project).in_source(flag.location.path)),
    )


def _as_typed(flag: Setting, value: Term) -> str | None:
    names = (name for name, choice in flag.choices if choice == value)
    return next(names, describe(value) if is_constant(value) and value is not None else None)
