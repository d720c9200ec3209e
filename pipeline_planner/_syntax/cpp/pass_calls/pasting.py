"""The edits that put calls at a place in a builder, in a chain or between its two halves."""

from typing import NamedTuple

from tree_sitter import Node

from pipeline_planner._base.locations import indentation, line_end, line_start, starts_line
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import CallChain, CallFile, ChainedCall, body_of, read_chain
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.selection import LOOPS, enclosing
from pipeline_planner._syntax.cpp.pass_calls.variables import BLOCKS
from pipeline_planner._syntax.cpp.text import comment_above


class PastePoint(NamedTuple):
    """A place to insert calls: before or after a statement, or in its chain. In an empty function, `statement` is the
    body."""

    statement: Node
    after: bool
    link: int | None = None  # the index of the link that the place is before or after


def beside(call: ChainedCall, after: bool) -> PastePoint:
    return PastePoint(call.chain.statement, after, call.chain.links.index(call.link))


def outside_guards(place: PastePoint) -> PastePoint:
    """The nearest place that runs exactly once whenever the function does."""
    deciding = [
        node for node in enclosing(place.statement) if node.type in ("if_statement", "switch_statement", *LOOPS)
    ]
    return PastePoint(deciding[-1], place.after) if deciding else place


def edge_of(function: Node, at_end: bool) -> PastePoint:
    body = body_of(function)
    statements = parts(body)
    if not statements:
        return PastePoint(body, at_end)
    statement = statements[-1 if at_end else 0]
    if chain := read_chain(statement):
        return PastePoint(statement, at_end, len(chain.links) - 1 if at_end else 0)
    return PastePoint(statement, at_end and statement.type != "return_statement")


def offset_of(place: PastePoint) -> int:
    """Returns the offset of a place. Whatever begins before this offset runs before the place."""
    if place.link is not None and (chain := read_chain(place.statement)):
        span = chain.links[place.link].span
        return span.end if place.after else span.start
    return place.statement.end_byte if place.after else place.statement.start_byte


def paste(file: CallFile, place: PastePoint, calls: CopiedCalls) -> list[Edit]:
    chain = read_chain(place.statement)
    if chain and place.link is not None:
        count = place.link + place.after  # of the links before the place
        # A plain pass manager's `addPass` returns nothing, so only a nest makes a chain.
        fits = calls.links and chain.links[0].takes_constructor and _same(calls.receiver, file.text(chain.receiver))
        start = chain.statement.start_byte
        if fits and (count or comment_above(file.data, start) == line_start(file.data, start)):
            return _join(file, chain, count, calls.links)
        if 0 < count < len(chain.links):
            return split_chain(file, chain, count, calls.statements)
    return _insert_statements(file, place, calls.statements)


def split_chain(file: CallFile, chain: CallChain, count: int, between: bytes = b"") -> list[Edit]:
    """Splits a chain in two. Ends the statement after `count` links, and starts another with the same receiver."""
    end, gap = _gap(file, chain, count)
    indent = indentation(file.data, chain.statement.start_byte)
    text = (b"\n" + indent + between + b"\n" if between else b"") + b"\n" + indent + file.quote(chain.receiver) + b"\n"
    if gap is None:
        return [insertion(end, b";\n" + text)]
    code = line_start(file.data, len(file.data) - len(file.data[gap:].lstrip()))
    semicolon = insertion(gap, indent + b";\n") if layout.has_directive(file.data, end, gap) else insertion(end, b";")
    return [semicolon, Edit(gap, code, text)]


def _join(file: CallFile, chain: CallChain, count: int, links: bytes) -> list[Edit]:
    end, gap = _gap(file, chain, count)
    indent = indentation(file.data, chain.statement.start_byte) + b"    "
    if gap is not None:
        return [insertion(gap, indent + links + b"\n")]
    # What follows on the line must not end up in the last link's comment.
    closing = b"\n" + indent if b"//" in links.rpartition(b"\n")[2] else b""
    trailer = layout.trailing_comment(file.data, chain.statement.end_byte) if count == len(chain.links) else b""
    moved = [Edit(chain.statement.end_byte, chain.statement.end_byte + len(trailer))] if trailer else []
    return [insertion(end, trailer + b"\n" + indent + links + closing), *moved]


def _gap(file: CallFile, chain: CallChain, count: int) -> tuple[int, int | None]:
    """Finds the gap between two links of a chain. The end of the first `count` links, and the start of the line after
    them unless code follows on theirs."""
    end = chain.links[count - 1].span.end if count else chain.receiver.end
    gap = layout.next_line(file.data, end)
    return end, gap and layout.past_conditionals(file.data, chain.statement.start_byte, gap)


def _insert_statements(file: CallFile, place: PastePoint, text: bytes) -> list[Edit]:
    data, statement = file.data, place.statement
    start, end = statement.start_byte, statement.end_byte
    indent = indentation(data, start)
    parent = statement.parent or statement
    if statement == body_of(parent) and statement.type == "compound_statement":
        return [insertion(end - 1, b"\n  " + text + b"\n")]
    if parent.type not in BLOCKS:
        opening, closing = (b"{\n", b"\n" + text + b"\n}") if place.after else (b"{\n" + text + b"\n", b"\n}")
        return [insertion(start, opening), insertion(end + len(layout.trailing_comment(data, end)), closing)]
    spacing = b"\n" if b"\n" in text or b"\n" in data[start:end] else b""
    if place.after:
        gap = layout.next_line(data, end)
        if gap is None:
            return [insertion(end, b"\n" + indent + text + b"\n")]
        gap = layout.past_conditionals(data, parent.start_byte, gap)
        is_followed = data[gap : line_end(data, gap)].strip() not in (b"", b"}")
        opening = b"\n" if layout.ends_commented_paragraph(data, gap) else spacing
        return [insertion(gap, opening + indent + text + b"\n" + (spacing if is_followed else b""))]
    if not starts_line(data, start):
        return [insertion(start, b"\n" + text + b"\n")]
    above = comment_above(data, layout.before_conditionals(data, parent.start_byte, start))
    return [insertion(above, indent + text + b"\n" + (b"\n" if above < line_start(data, start) else spacing))]


def _same(one: bytes, other: bytes) -> bool:
    return b"".join(one.split()) == b"".join(other.split())
