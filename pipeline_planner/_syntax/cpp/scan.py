"""The cheapest readings of a C++ file, which are made of every file: its includes, and the words in it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pipeline_planner._base.locations import Problem, Span, decode, line_at, whole_lines
from pipeline_planner._syntax.cpp.namespaces import imbalance
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, directives

_HEADER_NAME = re.compile(rb'\s*(?:"([^"\n]+)"|<([^>\n]+)>)')
_FIRST_WORD = re.compile(rb"\s*(\w*)")
_WORDS_ONLY = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == ord("_") else 32 for byte in range(256))


class IncludeLine(NamedTuple):
    spelled: str
    line: int
    span: Span  # the whole line
    angled: bool
    macros: tuple[str, ...]  # defined since the include before, as GEN_PASS_DEF_X is for Passes.h.inc
    conditional: bool  # under an #if other than the header's guard


class Define(NamedTuple):
    name: str
    line: int
    span: Span  # the whole lines


class Scan(NamedTuple):
    includes: tuple[IncludeLine, ...]
    defines: tuple[Define, ...]
    problems: tuple[Problem, ...]


def read_directives(data: bytes) -> Scan:
    includes: list[IncludeLine] = []
    defines: list[Define] = []
    pending: list[str] = []
    # For each open #if: "guard", "dead" (#if 0) or "open".
    conditions: list[str] = []
    line, counted = 1, 0
    for index, directive in enumerate(_live_directives(data)):
        line += data.count(b"\n", counted, directive.start())
        counted = directive.start()
        name, rest = directive[1], directive.end(1)
        if name.startswith((b"if", b"el", b"endif")):
            _track_condition(conditions, name, _word_at(data, rest), first=index == 0)
        elif "dead" in conditions:
            continue
        elif name == b"define":
            defines.append(Define(_word_at(data, rest), line, whole_lines(data, Span(*directive.span()))))
            pending.append(defines[-1].name)
        elif name in (b"include", b"import") and (header := _HEADER_NAME.match(data, rest)):
            span = whole_lines(data, Span(directive.start(), header.end()))
            spelled = decode(header[1] or header[2])
            includes.append(IncludeLine(spelled, line, span, not header[1], tuple(pending), "open" in conditions))
            pending.clear()
    return Scan(tuple(includes), tuple(defines), _problems(data))


def read_words(data: bytes) -> bytes:
    """The distinct words, comments and strings included, with a space on either side of each."""
    return b" " + b" ".join(set(data.translate(_WORDS_ONLY).split())) + b" "


def _live_directives(data: bytes) -> Iterable[re.Match[bytes]]:
    """Blanking is the slow part, and is only needed where a block comment or raw string could hold a directive."""
    found = list(directives(data))
    last = found[-1].start() if found else 0
    hidden = re.compile(rb'/\*(?![^\n]{0,200}?\*/)|"(?<=R")').search(data, 0, last)
    return directives(blank_comments_and_strings(data)) if hidden else found


def _track_condition(conditions: list[str], name: bytes, word: str, first: bool) -> None:
    if name.startswith(b"if"):
        conditions.append("guard" if first and name == b"ifndef" else "dead" if word == "0" else "open")
    elif conditions:
        conditions[-1:] = [] if name == b"endif" else ["open"]


def _word_at(data: bytes, offset: int) -> str:
    word = _FIRST_WORD.match(data, offset)
    return decode(word[1]) if word else ""


def _problems(data: bytes) -> tuple[Problem, ...]:
    """Signs of a file that is being merged or written. Counting is cheap, so only a suspect is read more closely."""
    fault = None
    if (marker := (b"\n" + data).find(b"\n<<<<<<< ")) >= 0:
        fault = marker, "unresolved merge conflict"
    elif data.count(b"{") != data.count(b"}") or data.count(b"(") != data.count(b")"):
        code = blank_comments_and_strings(data)
        fault = imbalance(blank(code, (directive.span() for directive in directives(code))))
    return (Problem(line_at(data, fault[0]), fault[1]),) if fault else ()
