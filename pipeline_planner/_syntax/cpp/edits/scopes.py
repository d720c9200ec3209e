"""Puts text into a namespace other than the one that surrounds its place."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from pipeline_planner._base.locations import Span, encode, line_end, line_start, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.cpp.conditionals import Conditional, enclosing
from pipeline_planner._syntax.cpp.namespaces import Namespace, Scope
from pipeline_planner._syntax.cpp.outline import Declaration, Outline
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.text import blank, comment_above, with_blank_line


def in_namespace_block(scope: Scope, text: bytes) -> bytes:
    """Wraps `text`, which ends with a line break, in a block of its own."""
    return _opening(scope) + text + _closing(scope) if scope else text


def namespace_frame(scope: Scope, *, nested: bool) -> tuple[bytes, bytes]:
    """The text that opens a namespace and the text that closes it, without the last line break."""
    blocks = [(name,) for name in scope] if nested else [scope]
    return b"".join(map(_opening, blocks))[:-1], b"".join(map(_closing, reversed(blocks)))[:-1]


def above_namespaces(data: bytes, found: Outline, offset: int) -> int:
    """The start of the last line at or above `offset` that is in no namespace and no declaration."""
    outer = next((block.opening.start for block in found.namespaces if block.body.covers(offset)), None)
    if outer is None and (owner := found.declaration_at(offset)):
        outer = owner.span.start
    return line_start(data, comment_above(data, offset if outer is None else outer))


def into_namespaces(data: bytes, found: Outline, scopes: Mapping[Declaration, Scope]) -> Iterator[Edit]:
    """Leaves each declaration where it is, and closes and opens namespaces around it so that it is in its scope."""

    def place(declaration: Declaration) -> tuple[Scope | None, list[Namespace], tuple[Conditional, ...]]:
        blocks = [block for block in found.namespaces if block.body.covers(declaration.span.start)]
        return scopes.get(declaration), blocks, enclosing(conditionals, declaration.span.start)

    conditionals = read_directives(data).conditionals
    for (scope, blocks, _), run in groupby(found.declarations, place):
        if scope is not None:
            declarations = list(run)
            before, after = namespace_change(blocks, scope)
            end = declarations[-1].extent.end
            yield insertion(declarations[0].extent.start, before)
            yield insertion(end, after if data[:end].endswith(b"\n") else b"\n" + after)


def namespace_change(blocks: Sequence[Namespace], scope: Scope) -> tuple[bytes, bytes]:
    """What to write before and after some text inside `blocks`, the outermost first, to have that text in `scope`."""
    kept = [block for block in blocks if not block.anonymous and scope[: len(block.scope)] == block.scope]
    left = [block.names for block in blocks[len(kept) :]]
    inner = scope[len(kept[-1].scope) if kept else 0 :]
    entered = [*([inner] if inner else []), *(names for names in left if not names)]
    before = [*map(_closing, reversed(left)), *[b"\n"] * bool(left), *map(_opening, entered)]
    after = [*map(_closing, reversed(entered)), *[b"\n"] * bool(left), *map(_opening, left)]
    return b"".join(before), b"".join(after) + b"\n" * bool(left)


def without_empty_blocks(data: bytes, found: Outline) -> list[Edit]:
    empty: list[Span] = []
    for block in reversed(found.namespaces):
        if not blank(data, empty)[block.body.start : block.body.end].strip():
            empty.append(whole_lines(data, Span(block.opening.start, block.closing + 1)))
    # The last block of a file takes the blank lines above it along.
    spans = (Span(line_end(data, len(data[: s.start].rstrip())), s.end) if s.end == len(data) else s for s in empty)
    return [Edit(*with_blank_line(data, span)) for span in spans]


def _opening(names: Scope) -> bytes:
    return encode(" ".join(["namespace", *["::".join(names)] * bool(names), "{\n"]))


def _closing(names: Scope) -> bytes:
    return encode(f"}} // namespace {'::'.join(names)}".rstrip() + "\n")
