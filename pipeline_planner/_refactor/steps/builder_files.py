"""A pipeline's source file in a draft: its calls, and the declarations that only that file can see."""

import re
from collections.abc import Collection, Iterable

from tree_sitter import Node

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location, Span, decode, encode, line_at
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import cpp_settings, outline
from pipeline_planner._model.symbols import symbols
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsing import parse_cpp
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings
from pipeline_planner._syntax.pass_calls.chains import AddCall, CallFile, call_at, function_at
from pipeline_planner._syntax.pass_calls.cutting import tidied

_OPTION = re.compile(rb'\bcl::(?:opt|list|bits)\s*<[^;"]*?[({]\s*"([\w-]+)"')


def call_file(draft: Draft, path: str) -> CallFile:
    """The file as it stands now. Later edits to the draft do not show in it."""
    text = draft.text(path)
    return CallFile(path, text, parse_cpp(bytes(text), cpp_settings(draft.base)).root_node, lambda s: text.part(*s))


def location_in(file: CallFile, offset: int) -> Location:
    return Location(file.path, line_at(file.data, offset))


def required_call(file: CallFile, offset: int) -> AddCall:
    if call := call_at(file, offset):
        return call
    raise _not_understood(file, offset)


def required_function(file: CallFile, offset: int) -> Node:
    if (function := function_at(file, offset)) and not function.has_error:
        return function
    raise _not_understood(file, offset)


def option_flag(data: bytes, declaration: Declaration) -> str:
    """The flag that a `cl::opt` declares; empty for any other declaration."""
    found = _OPTION.search(data, *declaration.span) if declaration.kind == "variable" else None
    return decode(found[1]) if found else ""


def private_declarations(project: Project, path: str, spans: Iterable[Span]) -> list[Declaration]:
    """What the code in `spans` needs, directly or not, of the things that no header declares; in the file's order."""
    uses = [use for use in symbols(project).bindings(path) if use.symbols and all(s.path == path for s in use.symbols)]
    declarations = outline(project, path).declarations
    todo, found = list(spans), set()
    while todo:
        span = todo.pop()
        names = {use.symbols[0].name for use in uses if span.covers(use.reference.start)}
        fresh = [d for d in declarations if names & _names(d) and not d.qualifier and d not in found]
        found.update(fresh)
        todo += [declaration.span for declaration in fresh]
    return [declaration for declaration in declarations if declaration in found]


def drop_if_unused(draft: Draft, path: str, names: Collection[str]) -> set[str]:
    """Deletes those of these private declarations that nothing else in the file names, and returns their names."""
    candidates = [found for found in outline(draft.project, path).declarations if found.name in names]
    code = blank_comments_and_strings(draft.text(path))
    while True:
        words = set(re.findall(rb"\w+", blank(code, [found.span for found in candidates])))
        used = {found.name for found in candidates if words & set(map(encode, _names(found)))}
        if not used:
            break
        candidates = [found for found in candidates if found.name not in used]
    delete_declarations(draft, path, candidates)
    return {found.name for found in candidates}


def delete_declarations(draft: Draft, path: str, declarations: Iterable[Declaration]) -> None:
    draft.edit(path, tidied(draft.text(path), [Edit(*found.extent) for found in declarations]))


def _names(declaration: Declaration) -> set[str]:
    return {declaration.name, *(declaration.members if declaration.leaks_members else ())}


def _not_understood(file: CallFile, offset: int) -> Refusal:
    reason = "the code that adds this pass was not understood, so it is not edited"
    return Refusal(RefusalKind.UNSUPPORTED, reason, [str(location_in(file, offset))])
