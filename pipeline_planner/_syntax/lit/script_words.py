"""Splits scripts into words: those of shell and CMake commands, and the items of lists in Python, JSON and YAML."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Span

Language = Literal["shell", "lit", "cmake", "code"]
"""The kind of a script. `code` has flags only in strings, as Python, Starlark and JSON do."""

_QUOTED = rb""""(?:[^"\\\n]|\\\r?\n|\\.)*+"|'[^'\n]*'"""
_SHELL = re.compile(
    rb"""(?P<space>[ \t\r]+|\\\r?\n(?:[ \t]*//[ \t]*(?:RUN|DEFINE):)?)
       | (?P<comment>\#[^\n]*)
       | (?P<mark>[|;&()`\n])
       | (?P<word>(?:%s|\\[^\r\n]|[^\s|;&()`\\])++)"""
    % _QUOTED,
    re.VERBOSE,
)
_CODE = re.compile(
    rb"""(?P<space>\s+)
       | (?P<comment>\#[^\n]*)
       | (?P<string>[A-Za-z]{0,2}(?:(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'))
       | (?P<word>[\w.]+)
       | (?P<mark>[=!]=|\S)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    """One of `word`, `string` (in code), `comment`, or `mark` for punctuation and the end of a shell's line."""
    text: bytes
    span: Span

    @property
    def content(self) -> Span:
        """The token's span without the quotes, if they enclose all of it."""
        found = re.fullmatch(rb"""(?s)[A-Za-z]{0,2}("{3}|'{3}|["'])((?:(?!\1)[^\\]|\\.)*)\1""", self.text)
        return Span(self.span.start + found.start(2), self.span.start + found.end(2)) if found else self.span

    def quoted_around(self, offset: int) -> Span | None:
        """What stands between the quotes that hold this offset."""
        if self.kind == "string":
            return self.content
        pieces = (Span(self.span.start + q.start() + 1, self.span.start + q.end() - 1) for q in _pieces(self.text))
        return next((piece for piece in pieces if piece.covers(offset)), None)


def tokens(data: bytes, region: Span, language: Language) -> list[Token]:
    """Splits a script into tokens, without white space. A line that is continued, also by another `RUN:`, does not
    end."""
    found = (_CODE if language == "code" else _SHELL).finditer(data, *region)
    skipped = b"\n" if language == "cmake" else None
    return [
        Token(m.lastgroup or "", m[0], Span(*m.span())) for m in found if m.lastgroup != "space" and m[0] != skipped
    ]


def _pieces(word: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(_QUOTED, word)
