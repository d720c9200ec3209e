"""The C++ names that a pass's TableGen record spells in its strings, which generated code then uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import line_at
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.passes.names import REGISTER_ALL, definition_macro
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._syntax.cpp.namespaces import split_name
from pipeline_planner._syntax.cpp.references import Reference, names_in
from pipeline_planner._syntax.cpp.text import blank

_LITERAL = re.compile(rb'//[^\n]*|/\*.*?\*/|(?P<text>"(?:[^"\\\n]|\\.)*"|\[\{.*?\}\])', re.DOTALL)
_PROSE_FIELD = re.compile(
    rb"let\s+(?:summary|description)\s*=\s*(?:\[\{.*?\}\]|(?:\"(?:[^\"\\\n]|\\.)*\"\s*)+)", re.DOTALL
)
_TYPE_ALONE = re.compile(rb'"(?:[\w:]+<\s*)?[A-Z]\w*\s*>?"')


class RecordUse(NamedTuple):
    reference: Reference  # in the record's file
    use: NameUse  # the same name, as the C++ file that includes the generated code sees it


@query
def record_uses(project: Project, pass_: Pass) -> list[RecordUse]:
    """The source sees every name; the header only the options' types and defaults, and the constructor."""
    if pass_.hand_written:
        return []
    in_header = " ".join([pass_.constructor, *(f"{option.type} {option.default}" for option in pass_.options)])
    header_names = {reference.parts for reference in names_in(in_header.encode(errors="replace"))}
    constructor_names = {reference.parts for reference in names_in(pass_.constructor.encode(errors="replace"))}
    found = []
    for reference in _names(project.read(pass_.definition.path), pass_):
        for site in (pass_.source, pass_.header if reference.parts in header_names else None):
            if site and (offset := _generated_at(project, site, pass_)) is not None:
                is_later = site != pass_.source and reference.parts in constructor_names
                offset = _registered_at(project, site) if is_later else offset
                seen = reference._replace(offsets=(offset,) * len(reference.parts))
                found.append(RecordUse(reference, symbols(project).bind(site, seen, split_name(pass_.namespace))))
    return found


def _names(data: bytes, pass_: Pass) -> Iterator[Reference]:
    record = pass_.span.of(data)
    record = blank(record, (field.span() for field in _PROSE_FIELD.finditer(record)))
    first_line = line_at(data, pass_.span.start)
    for literal in _LITERAL.finditer(record):
        for name in names_in(literal["text"] or b""):
            if len(name.parts) > 1 or name.absolute or _TYPE_ALONE.fullmatch(literal[0]):
                offsets = tuple(pass_.span.start + literal.start() + offset for offset in name.offsets)
                line = first_line + record.count(b"\n", 0, literal.start()) + name.line - 1
                yield name._replace(offsets=offsets, line=line)


def _registered_at(project: Project, header: str) -> int:
    """Where a header's constructors are called: in its registration code, or else by a file that includes it whole."""
    includes = include_graph(project).of(header)
    return next((each.span.end for each in includes if REGISTER_ALL in each.macros), len(project.read(header)))


def _generated_at(project: Project, path: str, pass_: Pass) -> int | None:
    """The end of the include that brings the pass's generated code into `path`."""
    generated = [include for include in include_graph(project).of(path) if include.spelled.endswith(GENERATED_SUFFIX)]
    own = [include for include in generated if definition_macro(pass_.name) in include.macros]
    return (own or generated)[-1].span.end if generated else None
