"""Everything about one pass, as a JSON document."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.named_ops import ops_named_by
from pipeline_planner._model.passes.structs import tests_naming, uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.flags import compiler_flags, flag_named
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._pipelines.terms import describe_guard
from pipeline_planner._pipelines.usage import Reach
from pipeline_planner._render.documents.encoding import document
from pipeline_planner._render.documents.flags import ShowFlagDocument, show_flag_document
from pipeline_planner._render.documents.passes import PassEntry, pass_entry
from pipeline_planner._syntax.cpp.passes.reader import PassOption


@dataclass(frozen=True)
class CallEntry:
    path: str
    line: int
    function: str
    guard: str | None
    """The condition of the call within that function."""


@dataclass(frozen=True)
class ReachEntry:
    """One place at which a pipeline may run the pass."""

    pipeline: str
    kind: str
    before: str | None
    """The pass just before it; with `via`, the one before the step that leads to it."""
    after: str | None
    guard: str | None
    via: tuple[str, ...]
    """The pipelines on the way that are built at run time, outermost first."""


@document("show")
@dataclass(frozen=True)
class ShowDocument(PassEntry):
    description: str
    runs_on: str | None
    """The C++ op or interface, or null for any op."""
    factories: tuple[str, ...]
    conditions: tuple[str, ...]
    """The `#ifdef`s around its record."""
    options: tuple[PassOption, ...]
    dependent_dialects: tuple[str, ...]
    dialects: Mapping[str, list[str]]
    """The op classes that its source names, by dialect."""
    tests: tuple[str, ...]
    call_sites: tuple[CallEntry, ...]
    pipelines: tuple[ReachEntry, ...]


def pass_or_flag_document(project: Project, name: str) -> ShowDocument | ShowFlagDocument:
    """Everything about the pass of this name, or else about the compiler flag."""
    index = pass_index(project)
    try:
        found = index.find(name)
    except InputError as error:
        if flag := flag_named(project, name.lstrip("-")):
            return show_flag_document(project, flag)
        flags = [flag.ref.name for flag in compiler_flags(project)] if "-" in name else []
        hint = did_you_mean(name, [*flags, *index.by_flag])
        if hint == did_you_mean(name, index.by_flag):
            raise
        raise InputError(f"no pass or flag is named {name!r}{hint}") from error
    return show_document(project, found)


def show_document(project: Project, found: Pass) -> ShowDocument:
    sites = call_sites(project, found)
    is_struct = uses_lists(project)
    tests = tests_naming(project, found.namespace, found.name) if is_struct else tests_running(project, found.flag)
    return ShowDocument(
        **vars(pass_entry(found)),
        description=found.description,
        runs_on=found.anchor or None,
        factories=found.factories,
        conditions=found.conditions,
        options=found.options,
        dependent_dialects=found.dependent_dialects,
        dialects=ops_named_by(project, found),
        tests=tuple(tests),
        call_sites=tuple(
            CallEntry(*site.location, site.function, describe_guard(site.guard) or None) for site in sites
        ),
        pipelines=tuple(dict.fromkeys(map(_reach_entry, pipelines(project).reaching(found.step_name)))),
    )


def _reach_entry(reach: Reach) -> ReachEntry:
    pipeline, guard = reach.pipeline, describe_guard(reach.placed.step.guard) or None
    return ReachEntry(pipeline.name, pipeline.kind, reach.before or None, reach.after or None, guard, reach.via)
