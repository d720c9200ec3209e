"""The edits that take a selection out of its function, with whatever that leaves empty."""

from collections.abc import Iterator

from tree_sitter import Node

from pipeline_planner._base.locations import Span, line_start, starts_line
from pipeline_planner._edits.edit import Edit
from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import CallChain, CallFile, Link, body_of, span_of
from pipeline_planner._syntax.cpp.pass_calls.selection import Selection, branches
from pipeline_planner._syntax.cpp.pass_calls.variables import BLOCKS

_SIMPLE = ("identifier", "qualified_identifier", "field_expression", "call_expression", "parenthesized_expression")


def cut(file: CallFile, selection: Selection) -> list[Edit]:
    return tidied(
        file.data, [edit for node in parts(body_of(selection.function)) for edit in _cut(file, selection, node)]
    )


def tidied(data: bytes, edits: list[Edit]) -> list[Edit]:
    """Joins adjacent deletions, and widens them so that they leave no doubled blank line."""
    joined: list[Edit] = []
    for edit in sorted(edits):
        last = joined[-1] if joined else None
        if last and not last.text and not edit.text and not data[last.end : edit.start].strip(b"\r\n"):
            joined[-1] = Edit(last.start, max(last.end, edit.end))
        else:
            joined.append(edit)
    return [
        edit if edit.text else Edit(*layout.with_empty_surroundings(data, Span(edit.start, edit.end)))
        for edit in joined
    ]


def statement_start(file: CallFile, statement: Node) -> int:
    """Where `statement` begins, counting the comment that is about it."""
    follower = statement.next_named_sibling
    return layout.own_start(file.data, span_of(statement), follower and span_of(follower))


def link_start(file: CallFile, chain: CallChain, link: Link) -> int:
    follower = next((other.span for other in chain.links if other.span.start > link.span.start), None)
    return layout.own_start(file.data, link.span, follower)


def negated(condition: Node) -> tuple[bytes, Span, bytes]:
    """The opposite of an `if`'s condition, as the text to put before and after a span of it."""
    value = condition.child_by_field_name("value") or condition
    if value.type == "unary_expression" and value.children[0].type == "!":
        return b"", span_of(parts(value)[0]), b""
    return (b"!", span_of(value), b"") if value.type in _SIMPLE else (b"!(", span_of(value), b")")


def deletion(file: CallFile, start: int, end: int) -> Edit:
    """Deletes from `start` to `end`, as whole lines where nothing else is on them."""
    line_end = layout.next_line(file.data, end)
    if starts_line(file.data, start) and line_end is not None:
        return Edit(line_start(file.data, start), line_end)
    return Edit(start, end)


def _cut(file: CallFile, selection: Selection, statement: Node) -> Iterator[Edit]:
    if not selection.reaches_into(statement):
        return
    if selection.empties(statement):
        in_block = statement.parent is not None and statement.parent.type in BLOCKS
        start, end = span_of(statement)
        if _ends_switch(selection, statement):
            yield Edit(statement_start(file, statement), end, b"break;")
        else:
            yield deletion(file, statement_start(file, statement), end) if in_block else Edit(start, end, b"{}")
    elif chain := selection.chain_of(statement):
        yield from _cut_links(file, chain, selection)
    elif statement.type == "if_statement":
        yield from _cut_branches(file, selection, statement)
    elif statement not in selection.supporting:
        for inner in parts(statement):
            yield from _cut(file, selection, inner)


def _cut_branches(file: CallFile, selection: Selection, statement: Node) -> Iterator[Edit]:
    then, otherwise = branches(statement)
    condition = statement.child_by_field_name("condition")
    declares = any(node.type in ("init_statement", "declaration") for node in parts(condition))
    can_negate = not (declares or _precedes_else(statement))
    if then and otherwise and selection.empties(otherwise) and not _precedes_else(statement):
        yield Edit(then.end_byte, statement.end_byte)
        otherwise = None
    elif (
        then and otherwise and condition and can_negate and selection.empties(then) and otherwise.type != "if_statement"
    ):
        before, span, after = negated(condition)
        yield Edit(condition.start_byte, otherwise.start_byte, b"(" + before + file.quote(span) + after + b") ")
        then = None
    for branch in filter(None, (then, otherwise)):
        yield from _cut(file, selection, branch)


def _cut_links(file: CallFile, chain: CallChain, selection: Selection) -> Iterator[Edit]:
    last_kept = max(link.span.end for link in chain.links if link.span not in selection.links)
    end = chain.statement.end_byte
    # Across an `#if` the semicolon cannot follow the last link that is left, which may not be compiled.
    moves_semicolon = last_kept < chain.links[-1].span.end and not layout.has_directive(file.data, last_kept, end)
    if moves_semicolon:
        yield Edit(last_kept, last_kept, b";")
    for link in chain.links:
        if link.span in selection.links:
            with_semicolon = moves_semicolon and link is chain.links[-1]
            yield deletion(file, link_start(file, chain, link), end if with_semicolon else link.span.end)


def _ends_switch(selection: Selection, statement: Node) -> bool:
    """Whether `statement` is all that is left after the last label, which needs a statement."""
    case = statement.parent
    if case is None or case.type != "case_statement" or parts(case.parent)[-1] != case:
        return False
    own = [node for node in parts(case) if node != case.child_by_field_name("value")]
    return statement == own[-1] and all(map(selection.empties, own))


def _precedes_else(statement: Node) -> bool:
    """Whether the `else` of an outer `if` follows, which an `if` that lost its own would take."""
    last = statement
    while last.parent is not None and last.parent.end_byte == statement.end_byte:
        last = last.parent
    return last.parent is not None and last.parent.type == "if_statement"
