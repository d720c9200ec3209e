"""Adds and removes the call by which the tools register a group of passes."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from pipeline_planner._base.locations import encode, indentation
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, scans
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.passes.convention import PassConvention, is_named_for, registry_of
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import MACRO_PREFIX
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import generated_header, register_function
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._refactor.steps.calls.unused_code import cut_out
from pipeline_planner._refactor.steps.cpp.declaration_moves import delete_if_empty
from pipeline_planner._refactor.steps.passes.records import read_for_edit
from pipeline_planner._refactor.steps.passes.sections import without_pass_macros
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, body_of, descendants, plain_call
from pipeline_planner._syntax.cpp.pass_calls.selection import statement_selections


def add_registration(draft: Draft, function: str, neighbour: PassConvention | None) -> None:
    """Calls the qualified `function` beside the call that registers the neighbour's passes."""
    profile, name = draft.base.profile, function.rpartition("::")[2]
    named = profile.table(Lifecycle).registration_file
    places = _registrations_of(draft.base, neighbour) if neighbour and not named else {}
    path = profile.from_source_root(named) if named else _busiest(draft, list(places))
    file = call_file(draft, path) if path and path in draft else None
    calls = list(_registering_calls(file)) if file else []
    if not (file and calls):
        draft.warn(f"nothing calls {name}() yet: call it where the tools register their passes")
        return
    namespace = f"::{neighbour.namespace if neighbour else ''}"
    beside = [call for call in calls if call[0].start_point.row + 1 == places.get(file.path)]
    beside = beside or [call for call in calls if call[1] and namespace.endswith(f"::{call[1]}")] or calls
    statement = beside[-1][0] if named else _in_order(beside[-1][0], [call for call, _ in calls], name)
    text = indentation(file.data, statement.start_byte) + encode(f"::{function}();\n")
    gap = layout.next_line(file.data, statement.end_byte)
    draft.edit(file.path, [insertion(gap, text) if gap else insertion(statement.end_byte, b"\n" + text)])
    draft.step(f"Call {name} in {posixpath.basename(file.path)}", "a flag works only once its pass is registered")


def remove_emptied_group(draft: Draft, pass_: Pass) -> None:
    """Deletes a file of records that was there for this pass alone, with all that its generated code was used for."""
    base, tablegen = draft.base, pass_.definition.path
    if pass_.hand_written or tablegen not in draft or read_for_edit(draft, tablegen).records:
        return
    if not is_named_for(pass_.component, pass_) and posixpath.basename(tablegen).endswith("Passes.td"):
        return
    function, registry = register_function(base, tablegen), registry_of(base, tablegen)
    for path in files_mentioning(draft.project, function):
        uses = symbols(draft.project).bindings(path)
        lines = {u.reference.line for u in uses if any(s.name == function and s.path == registry for s in u.symbols)}
        file = call_file(draft, path)
        calls = [node for node in descendants(file.root) if plain_call(node) and node.start_point.row + 1 in lines]
        cut_out(draft, file, statement_selections(file, calls))
    for path in include_graph(draft.project).includers(generated_header(base, tablegen)):
        macros = [define.name for define in scans(draft.project)[path].defines if define.name.startswith(MACRO_PREFIX)]
        draft.edit(path, without_pass_macros(draft, path, macros))
        delete_if_empty(draft, path)
    draft.delete(tablegen)
    draft.step(f"Delete {base.profile.short(tablegen)} and the calls of {function}", "it has no passes left")


def _registrations_of(project: Project, convention: PassConvention) -> dict[str, int]:
    """The line at which each file outside the component calls a function of its headers that registers passes."""
    headers = {convention.header, convention.registry}
    own = {found.source for found in pass_index(project).in_component(convention.component)}
    users = {path for header in headers for path in include_graph(project).includers(header)} - own - headers
    found = {}
    for path in sorted(users):
        if components(project).of(path) != convention.component and b"egister" in project.read(path):
            for use in symbols(project).bindings(path):
                name = use.reference.parts[-1]
                if (
                    name.startswith("register")
                    and name.endswith("Passes")
                    and any(s.path in headers for s in use.symbols)
                ):
                    found[path] = use.reference.line
    return found


def _in_order(beside: Node, calls: list[Node], name: str) -> Node:
    """The call to follow: `beside`, or a later one of those on the next lines that sort before the new one."""
    for call in calls[calls.index(beside) + 1 :]:
        own, last = (text_of(each).partition("(")[0].rpartition("::")[2] for each in (call, beside))
        if call.start_point.row != beside.end_point.row + 1 or not (last < own < name and own.endswith("Passes")):
            break
        beside = call
    return beside


def _busiest(draft: Draft, paths: list[str]) -> str | None:
    """The file that registers most."""
    counts = Counter({path: sum(1 for _ in _registering_calls(call_file(draft, path))) for path in paths})
    return next((path for path, _ in counts.most_common(1)), None)


def _registering_calls(file: CallFile) -> Iterator[tuple[Node, str]]:
    """Each statement `a::registerX();` that runs whenever its function does, with its qualifier."""
    for function in (node for node in descendants(file.root) if node.type == "function_definition"):
        for statement in parts(body_of(function)):
            called = declared_name(plain_call(statement))
            is_conditional = called and layout.conditionals(file.data, function.start_byte, statement.start_byte)
            if called and called.name.startswith("register") and not is_conditional:
                yield statement, "::".join(called.qualifier)
