"""Puts text into a namespace other than the one that surrounds its place."""

from pipeline_planner._base.locations import encode, line_start
from pipeline_planner._syntax.cpp.conditionals import enclosing
from pipeline_planner._syntax.cpp.namespaces import Scope
from pipeline_planner._syntax.cpp.outline import Outline
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.text import comment_above


def in_namespace(scope: Scope, text: bytes) -> bytes:
    """`text`, which ends with a line break, in a block of its own."""
    name = encode("::".join(scope))
    return b"namespace " + name + b" {\n" + text + b"} // namespace " + name + b"\n" if scope else text


def above_namespaces(data: bytes, found: Outline, offset: int) -> int:
    """The start of the last line at or above `offset` that is in no namespace and no declaration."""
    outer = next((block.opening.start for block in found.namespaces if block.body.covers(offset)), None)
    if outer is None and (owner := found.declaration_at(offset)):
        outer = owner.span.start
    return line_start(data, comment_above(data, offset if outer is None else outer))


def is_conditional(data: bytes, offset: int) -> bool:
    """Whether the code at `offset` is under an #if other than the header's guard."""
    return bool(enclosing(read_directives(data).conditionals, offset))
