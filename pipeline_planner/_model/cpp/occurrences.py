"""The names that a file compiles: those that it spells, and those that its macros and fragments bring in.

A fragment is a file that is included inside a declaration, such as a list of enumerators.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Span, encode, line_at
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.macros import macros
from pipeline_planner._model.cpp.sources import cpp_settings, file_names, files_mentioning, outline, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._syntax.cpp.expansion import Expansion, MacroBody, MacroToken, expand, tokens_of
from pipeline_planner._syntax.cpp.items import read_outline
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.references import Reference, names_in, read_names
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, directives

_CALL = re.compile(rb"\s*\(")
_AS_FUNCTION = b"void _(){"


class Occurrence(NamedTuple):
    """A name at the place where it is looked up. One that an expansion brings in stands where the macro is used."""

    reference: Reference
    ordinal: int = 0  # counts the names that an expansion brings in, from 1
    spelled_at: tuple[str, Reference] | None = None  # in a macro's body
    fixed: bool = False  # no other spelling will do, because the preprocessor pastes or quotes it
    in_definition: bool = False  # it is seen where a header defines a macro, and not where that is used


@query
def occurrences(project: Project, path: str) -> tuple[Occurrence, ...]:
    return _occurrences(project, path)


def files_using(project: Project, *names: str) -> list[str]:
    """The C++ files that may compile one of these names. A quick way to narrow a search."""
    naming = files_mentioning(project, *names, *macros(project).leading_to(names))
    graph, found = include_graph(project), scans(project)
    unguarded = (path for path in naming if not found[path].guard)
    return sorted({*naming, *(user for path in unguarded for user in graph.includers(path))})


def fragments_in(project: Project, path: str, span: Span) -> list[Include]:
    """The includes within `span` of files that the repository holds."""
    return [
        i for i in include_graph(project).of(path) if span.covers(i.span.start) and i.header and i.header in project
    ]


def is_fragment(project: Project, path: str) -> bool:
    if not path.endswith(HEADER_SUFFIXES) or scans(project)[path].guard or b"#pragma once" in project.read(path):
        return False
    graph = include_graph(project)
    places = ((user, i.span.start) for user in graph.includers(path) for i in graph.of(user) if i.header == path)
    # An include above all code is in no declaration, and that takes no parse to see.
    below_code = ((user, offset) for user, offset in places if _code(project.read(user)[:offset]).strip())
    return any(outline(project, user).declaration_at(offset) for user, offset in below_code)


def declared_by_macro(project: Project, path: str, use: Declaration) -> list[Declaration]:
    """What the use of one of the tree's macros declares. Offsets in the result are those of the expansion."""
    if not macros(project).at(path, use.span.start, use.target[0]):
        return []
    tokens = tokens_of(blank_comments_and_strings(use.span.of(project.read(path))), path, use.span.start)
    found = (read_outline(e.code + b";", cpp_settings(project)) for e in _expansions(project, path, tokens))
    return [declaration for each in found for declaration in each.declarations]


def fragment_expansion(project: Project, path: str, include: Include) -> Expansion:
    code = _code(project.read(include.header or ""))
    return next(_expansions(project, path, tokens_of(code, include.header or ""), include.span.start))


def _occurrences(project: Project, path: str) -> tuple[Occurrence, ...]:
    spelled = {reference.start: Occurrence(reference) for reference in file_names(project, path).references}
    brought: list[Occurrence] = []
    known, end, code = macros(project), 0, b""
    for reference in [found.reference for found in spelled.values() if found.reference.parts[0] in known.named]:
        if reference.start >= end and known.at(path, reference.start, reference.parts[0]):
            code = code or _code(project.read(path))
            end = _end_of_call(code, reference)
            tokens = tokens_of(code[reference.start : end], path, reference.start)
            expansions = list(_expansions(project, path, tokens))
            brought += _expanded(project, path, Span(reference.start, end), expansions, spelled)
    for declaration in outline(project, path).declarations:
        for include in fragments_in(project, path, declaration.span):
            brought += _expanded(project, path, include.span, [fragment_expansion(project, path, include)], spelled)
        if declaration.kind == "macro" and not known.at(path, declaration.span.start, declaration.target[0]):
            _mark_arguments(project, declaration, spelled)
    found = [*spelled.values(), *brought, *_in_definitions(project, path)]
    return tuple(sorted(found, key=lambda each: (each.reference.offsets[0], each.ordinal)))


def _expansions(project: Project, path: str, tokens: list[MacroToken], offset: int = -1) -> Iterator[Expansion]:
    """One for each definition that the first token may have."""
    known, offset = macros(project), offset if offset >= 0 else tokens[0].offset
    choices = len(known.at(path, offset, tokens[0].text.decode(errors="replace"))) if tokens else 0
    for choice in range(max(choices, 1)):

        def body_of(name: str, choice: int = choice) -> MacroBody | None:
            found = known.at(path, offset, name)
            return known.body(found[choice % len(found)]) if found else None

        yield expand(tokens, body_of)


def _expanded(
    project: Project, path: str, site: Span, expansions: list[Expansion], spelled: dict[int, Occurrence]
) -> Iterator[Occurrence]:
    """The names that the expansions bring in. Of the arguments in `spelled`, leaves those that still are names."""
    arguments = {start: spelled.pop(start) for start in list(spelled) if site.start < start < site.end}
    names, index = file_names(project, path), 0
    line = line_at(project.read(path), site.start)
    for expansion in expansions:
        for name in _names_in(project, path, site, expansion):
            tokens = [expansion.tokens[offset + part.startswith("~")] for offset, part in _parts(name)]
            fixed = any(token in expansion.quoted or token.path != tokens[0].path for token in tokens)
            written = name._replace(offsets=tuple(token.offset for token in tokens))
            inside = [token.path == path and site.covers(token.offset) for token in tokens]
            if all(inside):
                if argument := arguments.get(written.start):
                    spelled[written.start] = argument._replace(fixed=fixed)
            elif name.absolute or not names.is_local(name.parts, site.start):
                index += 1
                here = name._replace(offsets=(site.start,) * len(name.parts), line=line)
                is_in_body = tokens[0].path in scans(project) and not any(inside) and not fixed
                yield Occurrence(here, index, (tokens[0].path, written) if is_in_body else None, not is_in_body)


def _parts(name: Reference) -> Iterator[tuple[int, str]]:
    return zip(name.offsets, name.parts, strict=True)


def _names_in(project: Project, path: str, site: Span, expansion: Expansion) -> Iterator[Reference]:
    if not any(names_in(expansion.code)):
        return
    owner = outline(project, path).declaration_at(site.start)
    is_statement = owner is not None and owner.body is not None and owner.body.covers(site.start)
    opening, closing = (_AS_FUNCTION, b";}") if is_statement else (b"", b";")
    for name in read_names(opening + expansion.code + closing, cpp_settings(project)).references:
        shifted = name._replace(offsets=tuple(offset - len(opening) for offset in name.offsets))
        if all(offset + part.startswith("~") in expansion.tokens for offset, part in _parts(shifted)):
            yield shifted


def _mark_arguments(project: Project, use: Declaration, spelled: dict[int, Occurrence]) -> None:
    """An upstream macro that heads a body makes a function's or a class's name of its arguments."""
    for start in [start for start in spelled if use.body and use.span.start < start < use.body.start]:
        if use.target[0] in cpp_settings(project).naming_macros:
            del spelled[start]
        elif len(spelled[start].reference.parts) == 1:
            spelled[start] = spelled[start]._replace(fixed=True)


def _in_definitions(project: Project, path: str) -> Iterator[Occurrence]:
    """Yields the names in the macro definitions that must keep working for users outside the tree: any of a header, or
    one that has no user yet."""
    for define in scans(project)[path].defines:
        is_open = define.text and (path.endswith(HEADER_SUFFIXES) or project.read(path).count(encode(define.name)) == 1)
        if is_open and "##" not in define.text:
            parameters = re.findall(r"\w+", define.text.partition(")")[0]) if define.has_parameters else []
            code = blank_comments_and_strings(define.span.of(project.read(path)))
            for name in list(names_in(code))[2:]:
                if name.parts[0] not in parameters:
                    offsets = tuple(define.span.start + offset for offset in name.offsets)
                    here = name._replace(offsets=offsets, line=define.line + name.line - 1)
                    yield Occurrence(here, spelled_at=(path, here), in_definition=True)


def _end_of_call(code: bytes, reference: Reference) -> int:
    call = _CALL.match(code, reference.end)
    closing = closing_bracket(code, call.end() - 1) if call else None
    return closing + 1 if closing else reference.end


def _code(data: bytes) -> bytes:
    code = blank_comments_and_strings(data)
    return blank(code, (directive.span() for directive in directives(code)))
