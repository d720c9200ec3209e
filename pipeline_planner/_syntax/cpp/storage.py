"""What a declaration stores, and when that is initialised."""

import re

from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_TEMPLATE_ARGUMENTS = re.compile(rb"<[^;{}=]*>")
_STATEMENT_HEAD = re.compile(rb"([^;{}=(]*)([;{}=(])")
_STORED = re.compile(rb"\b(?:static|thread_local)\b")
# `const char *p` can still be changed.
_CONSTANT = re.compile(rb"\bconstexpr\b|\bconst\b[^*]*$")


def is_constant(variable: Declaration) -> bool:
    return not {"const", "constexpr"}.isdisjoint(variable.specifiers)


def runs_at_start(found: Declaration) -> bool:
    """Whether it defines a variable whose initialiser may run code when the program starts."""
    return found.kind == "variable" and found.defines and "dynamic" in found.specifiers


def holds_state(data: bytes, found: Declaration) -> bool:
    """Whether it is a variable, or has a static one inside, so that a copy would not be the same thing."""
    if found.kind == "variable":
        return not is_constant(found)
    inside = _TEMPLATE_ARGUMENTS.sub(b" ", blank_comments_and_strings(data[found.name_offset : found.span.end]))
    # In a class, `static int f(` starts a method.
    heads = (head for head, end in _STATEMENT_HEAD.findall(inside) if end != b"(" or found.kind == "function")
    return any(_STORED.search(head) and not _CONSTANT.search(head) for head in heads)
