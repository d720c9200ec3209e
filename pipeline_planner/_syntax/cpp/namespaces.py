"""Namespaces, found by counting braces: after a parse error tree-sitter may close one too early."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import Span, decode

MAX_NESTING = 256

_BRACE = re.compile(rb"[{}]")
# Each starts with a literal, which makes the search many times as fast. A later one wins.
_BLOCK_OPENINGS = (
    re.compile(rb'extern(?<!\wextern)\s*"[ ]*"\s*\{'),
    re.compile(rb"namespace(?<!\wnamespace)\b([\w\s:]{0,400})\{"),
    re.compile(rb"inline(?<!\winline)\s+namespace\b([\w\s:]{0,400})\{"),
)

Scope = tuple[str, ...]


class Namespace(NamedTuple):
    scope: Scope  # the full name; an anonymous namespace has that of its parent
    names: Scope  # as written; empty when anonymous
    opening: Span  # `namespace a::b {`
    closing: int  # the offset of `}`
    anonymous: bool  # it is, or lies in, an anonymous namespace
    inline: bool = False

    @property
    def body(self) -> Span:
        return Span(self.opening.end, self.closing)


class Braces(NamedTuple):
    namespaces: tuple[Namespace, ...]  # in the order they open
    wrappers: list[tuple[int, int]]  # the text that opens and closes namespaces and `extern "C"` blocks
    fault: tuple[int, str] | None  # an offset and what is wrong there


def read_braces(code: bytes) -> Braces:
    """Finds a file's namespaces and blocks by counting braces. `code` has no comments, strings or preprocessor
    lines."""
    namespaces: list[Namespace] = []
    wrappers: list[tuple[int, int]] = []
    opened: list[re.Match[bytes]] = []
    enclosing: list[int] = []
    fault = None
    openings = {found.end(): found for pattern in _BLOCK_OPENINGS for found in pattern.finditer(code)}
    for brace in _BRACE.finditer(code):
        if brace[0] != b"}":
            brace = openings.get(brace.end(), brace)
            if len(opened) >= MAX_NESTING:
                return Braces((), [], (brace.start(), f"braces are nested over the limit of {MAX_NESTING} deep"))
            opened.append(brace)
            if brace.lastindex:
                parent = namespaces[enclosing[-1]] if enclosing else None
                enclosing.append(len(namespaces))
                namespaces.append(_opened(brace, parent, len(code)))
        elif not opened:
            fault = fault or (brace.start(), "this brace closes nothing")
        elif (opening := opened.pop())[0] != b"{":
            wrappers += [opening.span(), brace.span()]
            if opening.lastindex:
                index = enclosing.pop()
                namespaces[index] = namespaces[index]._replace(closing=brace.start())
    wrappers += [brace.span() for brace in opened if brace[0] != b"{"]
    if opened:
        fault = fault or (opened[-1].start(), "this brace is never closed")
    return Braces(tuple(namespaces), wrappers, fault)


def imbalance(code: bytes) -> tuple[int, str] | None:
    """Where a brace or a parenthesis lacks its partner, and what is wrong there."""
    if code.count(b"{") != code.count(b"}"):
        return read_braces(code).fault
    opened = []
    for parenthesis in re.finditer(rb"[()]", code) if code.count(b"(") != code.count(b")") else ():
        if parenthesis[0] == b"(":
            opened.append(parenthesis.start())
        elif not opened:
            return parenthesis.start(), "this parenthesis closes nothing"
        else:
            opened.pop()
    return (opened[0], "this parenthesis is never closed") if opened else None


def innermost(namespaces: tuple[Namespace, ...], offset: int) -> Namespace | None:
    return next((n for n in reversed(namespaces) if n.opening.end <= offset <= n.closing), None)


def scope_at(namespaces: tuple[Namespace, ...], offset: int) -> Scope:
    namespace = innermost(namespaces, offset)
    return namespace.scope if namespace else ()


def common_scope(first: Scope, second: Scope) -> Scope:
    """The innermost scope that encloses both."""
    differing = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return first[: next(differing, len(second))]


def split_name(spelled: str) -> Scope:
    return tuple(re.findall(r"~?\w+", spelled))


def enclosing_prefixes(scope: str) -> list[str]:
    """What lookup puts before a name that is written in the scope `a::b`: `a::b::`, `a::`, and nothing."""
    words = scope.split("::") if scope else []
    return ["".join(f"{word}::" for word in words[:count]) for count in range(len(words), -1, -1)]


def qualified_scope(scope: Scope, qualifier: Scope) -> Scope:
    """The scope of `qualifier::name` where that is defined in `scope`, part of which the qualifier may repeat."""
    if qualifier and qualifier[0] in scope:
        scope = scope[: scope.index(qualifier[0])]
    return scope + qualifier


def _opened(brace: re.Match[bytes], parent: Namespace | None, end: int) -> Namespace:
    names = split_name(decode(brace[brace.lastindex or 0]))
    scope, anonymous = (parent.scope, parent.anonymous) if parent else ((), False)
    return Namespace(scope + names, names, Span(*brace.span()), end, anonymous or not names, brace[0][0] == ord("i"))
