"""Edits of the statements in a TableGen file."""

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.cpp.text import comment_above, with_blank_line
from pipeline_planner._syntax.tablegen.sections import headings
from pipeline_planner._syntax.tablegen.tree import Record, TableGenFile, Value


def names_used(record: Record) -> list[Value]:
    """The names of classes, records and variables in a record and in the `let`s around it, apart from its own."""
    fields = [*(field for field in record.enclosing if field.kind != "defvar"), *record.parameters, *record.fields]
    own = {field.name for field in (*record.parameters, *record.fields) if field.kind != "let"}
    values = (inner for value in (*record.bases, *(field.value for field in fields)) for inner in value.walk())
    used = [value for value in values if value.kind in ("name", "instance") and value.text not in own]
    return used + [value for member in record.members for value in names_used(member)]


def own_statement(file: TableGenFile, record: Record) -> Span:
    """The record with the `let`s, loops and conditions that govern nothing else."""
    others = [*(other.span for other in file.records if other != record), *(one.span for one in file.includes)]
    span = record.span
    for block in file.blocks_around(record):
        if block.keyword == "defset" or any(block.span.covers(other.start) for other in others):
            break
        span = block.span
    return span


def extent(data: bytes, file: TableGenFile, record: Record) -> Span:
    """Returns a record's `own_statement` with its comment, and as whole lines unless it shares one with other code."""
    start, end = own_statement(file, record)
    rest = data[end : line_end(data, end)].strip()
    if not starts_line(data, start) or (rest and not rest.startswith(b"//")):
        return Span(start, end)
    above = (heading.end for heading in headings(data, file) if heading.end <= start)
    return Span(max([comment_above(data, start), *above]), line_end(data, end))


def removal(data: bytes, file: TableGenFile, record: Record) -> Edit:
    """Deletes a record, and the heading of which it was the last. An arm of an `if` that was only this record becomes
    empty, or the next statement would take its place."""
    statement, lines = own_statement(file, record), extent(data, file, record)
    if any(statement in block.unbraced for block in file.blocks):
        return Edit(*statement, b"{}")
    if lines == statement:
        return Edit(*lines)
    found, rest = list(headings(data, file)), data[lines.end :].lstrip()
    own = next((h for h in found if h.end <= lines.start and not data[h.end : lines.start].strip()), None)
    is_last = not rest or rest.startswith(b"#endif") or any(len(data[h.start :].lstrip()) == len(rest) for h in found)
    return Edit(*with_blank_line(data, lines._replace(start=own.start) if own and is_last else lines))


def add_include(data: bytes, file: TableGenFile, spelled: str) -> list[Edit]:
    """Adds an include in order among the others, or above the first record."""
    line = b'include "%s"\n' % encode(spelled)
    if earlier := [include for include in file.includes if include.spelled < spelled]:
        return [insertion(line_end(data, earlier[-1].span.end), line)]
    if file.includes:
        return [insertion(line_start(data, file.includes[0].span.start), line)]
    return [insertion(extent(data, file, file.records[0]).start if file.records else len(data), line + b"\n")]


def add_override(data: bytes, record: Record, name: str, value: bytes) -> Edit:
    """Writes `let name = value;` as the first line of a record's body."""
    indent = indentation(data, record.span.start)
    line = b"\n%s  let %s = %s;" % (indent, encode(name), value)
    if data[record.span.end - 1 : record.span.end] == b";":
        return Edit(record.span.end - 1, record.span.end, b" {%s\n%s}" % (line, indent))
    return insertion(data.index(b"{", record.bases[-1].end) + 1, line)
