"""The regions of a file that stand under `#if`, and the guard of a header."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._base.locations import Span, decode, whole_lines
from pipeline_planner._syntax.cpp.text import blank

_MAX_BRANCHES = 64
_MAX_COMPARED = 1024
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//.*|\\", re.DOTALL)
_GUARD_TEST = re.compile(r"!\s*defined\s*\(?\s*(\w+)\s*\)?")


class Conditional(NamedTuple):
    """One branch of an `#if`. The bytes from `start` to `end` are compiled when each test has its truth value."""

    start: int
    end: int
    tests: tuple[tuple[str, bool], ...]  # `#ifdef X` is spelled `defined(X)`
    directives: tuple[Span, ...]  # the lines of the `#if` and of each `#elif` or `#else` up to this branch's own
    whole: Span  # the lines from `#if` to `#endif`

    @property
    def is_dead(self) -> bool:
        return ("0", True) in self.tests or ("1", False) in self.tests


def read_conditionals(data: bytes, directives: Sequence[re.Match[bytes]]) -> tuple[tuple[Conditional, ...], str]:
    """The branches in the order they open, without the header's guard; and the macro of that guard, if any."""
    found: list[Conditional] = []
    opened: list[list[Conditional]] = []
    for directive in directives:
        word = directive[1]
        if word.startswith(b"if"):
            opened.append([_branch(data, directive, None)])
        elif word.startswith((b"el", b"endif")) and opened:
            branches = opened[-1]
            branches[-1] = branches[-1]._replace(end=directive.start())
            if word == b"endif":
                found += _closed(opened.pop(), whole_lines(data, Span(*directive.span())).end)
            else:
                branches.append(_branch(data, directive, branches[-1]))
    for branches in opened:
        found += _closed(branches, len(data))
    found.sort()
    guard = _guard(data, directives, found[0]) if found else ""
    return tuple(found[1:] if guard else found), guard


def enclosing(conditionals: Iterable[Conditional], offset: int) -> tuple[Conditional, ...]:
    """The branches that hold `offset`, the outermost first."""
    return tuple(branch for branch in conditionals if branch.start < offset < branch.end)


def with_one_branch(code: bytes, conditionals: Iterable[Conditional]) -> bytes:
    """Blanks each `#elif` and `#else` that opens or closes the same brackets as its `#if`, so that they count once.
    `code` has no comments, strings or directives."""
    branches = sorted(conditionals, key=lambda branch: branch.whole.end - branch.whole.start)[:_MAX_COMPARED]
    first = {branch.whole: branch for branch in branches if len(branch.directives) == 1}
    for branch in branches:
        opened, other = _opened_in(code, branch), first.get(branch.whole, branch)
        if other is not branch and any(opened) and opened == _opened_in(code, other):
            code = blank(code, [(branch.start, branch.end)])
    return code


def _opened_in(code: bytes, branch: Conditional) -> tuple[int, int]:
    text = code[branch.start : branch.end]
    return text.count(b"{") - text.count(b"}"), text.count(b"(") - text.count(b")")


def _branch(data: bytes, directive: re.Match[bytes], previous: Conditional | None) -> Conditional:
    word, lines = directive[1].decode(), whole_lines(data, Span(*directive.span()))
    tests = [*previous.tests[:-1], *((text, not holds) for text, holds in previous.tests[-1:])] if previous else []
    if word != "else":
        test = _argument(data, directive)
        tests = [*tests[:_MAX_BRANCHES], (f"defined({test})" if word.endswith("def") else test, "ndef" not in word)]
    earlier = previous.directives[:_MAX_BRANCHES] if previous else ()
    return Conditional(directive.start(), len(data), tuple(tests), (*earlier, lines), lines)


def _closed(branches: list[Conditional], end: int) -> list[Conditional]:
    return [branch._replace(whole=Span(branches[0].whole.start, end)) for branch in branches]


def _guard(data: bytes, directives: Sequence[re.Match[bytes]], first: Conditional) -> str:
    """A guard opens the file, defines its macro at once, and holds every other directive."""
    if first.start != directives[0].start() or first.end < directives[-1].start() or len(directives) < 2:
        return ""
    text, holds = first.tests[0]
    tested = _GUARD_TEST.fullmatch(text if holds else f"!{text}")
    name, *value = _argument(data, directives[1]).split() or [""]
    # `#ifndef LIMIT`, `#define LIMIT 4` gives a default, and is no guard.
    is_guard = tested and directives[1][1] == b"define" and name == tested[1] and (not value or "_H" in name[-5:])
    return name if is_guard else ""


def _argument(data: bytes, directive: re.Match[bytes]) -> str:
    return " ".join(_COMMENT.sub(" ", decode(data[directive.end(1) : directive.end()])).split())
