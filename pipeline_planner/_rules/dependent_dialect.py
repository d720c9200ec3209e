"""`dependent-dialect`: a pass that creates ops of a dialect that nothing has loaded for it."""

from collections.abc import Collection, Iterator

from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import words_of
from pipeline_planner._model.file_kinds import CODE_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.loaded_dialects import loaded_with, may_define_dialect
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope
from pipeline_planner._syntax.cpp.passes.dialect_names import (
    CreatedOp,
    DialectNames,
    dialects_in,
    read_dialect_names,
    read_input_helpers,
)


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if not scope.touches(*CODE_SUFFIXES):
        return
    by_source: dict[str, list[Pass]] = {}
    for found in pass_index(project).all:
        if found.source:
            by_source.setdefault(found.source, []).append(found)
    if not scope.is_whole and not any(map(may_define_dialect, scope.paths)):
        touched = scope.paths | _users_of_helpers(project, scope.paths)
        by_source = {
            source: passes
            for source, passes in by_source.items()
            if source in touched or any(scope.covers(found.definition.path) for found in passes)
        }
    for source, names in project.facts_of(read_dialect_names, by_source).items():
        if names.created and not names.passes_registry_on:
            passes = by_source[source]
            loaded = loaded_with(project, _given(passes, names))
            if any(op.dialect not in loaded for op in names.created):
                loaded.update(_found_by_helpers(project, source))
            yield from (_finding(source, passes, names, op) for op in names.created if op.dialect not in loaded)


def _users_of_helpers(project: Project, paths: Collection[str]) -> set[str]:
    """The files that include one of `paths`, or the header beside one."""
    headers = {*paths, *(path.rpartition(".")[0] + suffix for path in paths for suffix in HEADER_SUFFIXES)}
    return {user for header in headers for user in include_graph(project).includers(header)}


def _helper_files(project: Project, source: str) -> list[str]:
    headers = [one.header for one in include_graph(project).of(source) if one.header]
    return [path for header in headers for path in (header, f"{header.rpartition('.')[0]}.cpp")]


def _given(passes: list[Pass], names: DialectNames) -> set[str]:
    """The dialects that the passes of one source declare, and those that their input must have loaded."""
    anchors = (found.anchor.rpartition("::")[0].rpartition("::")[2] for found in passes if not found.on_interface)
    # An override takes the place of the function that TableGen makes of the list.
    is_list_ignored = names.overrides_dependencies and len(passes) == 1
    listed = () if is_list_ignored else (dialect for found in passes for dialect in found.dependent_dialects)
    return {*names.expected, *names.loaded, *anchors, *dialects_in(" ".join(listed))}


def _found_by_helpers(project: Project, source: str) -> Iterator[str]:
    """The dialects that the helpers which a source calls look for in the input."""
    files = (path for path in _helper_files(project, source) if path in project)
    words = words_of(project, [source])[source]
    for helpers in project.facts_of(read_input_helpers, files).values():
        yield from (dialect for name, dialect in helpers if f" {name} ".encode() in words)


def _finding(source: str, passes: list[Pass], names: DialectNames, op: CreatedOp) -> Finding:
    first = passes[0]
    who = first.name if len(passes) == 1 else "A pass of this file"
    where = "getDependentDialects" if names.overrides_dependencies or first.hand_written else "dependentDialects"
    return Finding(
        "dependent-dialect",
        "warning",
        source,
        op.line,
        f"{op.dialect}::{op.name}",
        f"{who} creates {op.dialect}::{op.name}, and crashes if nothing else has loaded that dialect. "
        f"Add the dialect to its {where}.",
        tuple(Evidence(*found.definition, f"defines {found.name}") for found in passes),
        identity=(first.flag or source, op.dialect),
    )
