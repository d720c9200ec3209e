"""The cheapest readings of a C++ file, which are made of every file: its directives, and the words in it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Problem, Span, decode, line_at, line_end, line_start, whole_lines
from pipeline_planner._syntax.cpp.conditionals import Conditional, enclosing, read_conditionals, with_one_branch
from pipeline_planner._syntax.cpp.namespaces import imbalance
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, directives

_GAP = rb"(?:[ \t]|\\\r?\n|/\*(?s:.*?)\*/)*+"
_HEADER_NAME = re.compile(_GAP + rb'(?:"([^"\n]+)"|<([^>\n]+)>)')
_FIRST_WORD = re.compile(_GAP + rb"(\w*)")
_COMMENT = re.compile(rb'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*(?s:.*?)\*/|\\\r?\n')
_SAVED_MACRO = re.compile(rb'\s*(push|pop)_macro\s*\(\s*"(\w+)"')
# A comment that could hide a directive, or stand in one before its name.
_HIDING_COMMENT = re.compile(rb"/\*(?![^\n]{0,200}?\*/(?![ \t]*(?:#|include|define)))")
_ALL_BUT_SIGNS = bytes(byte for byte in range(256) if byte not in b"(){}<")
_WORDS_ONLY = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == ord("_") else 32 for byte in range(256))

Action = Literal["define", "undef", "push", "pop"]  # the last two are `#pragma push_macro` and `#pragma pop_macro`


class IncludeLine(NamedTuple):
    spelled: str
    line: int
    span: Span  # the whole line
    angled: bool
    macros: tuple[str, ...]  # defined since the include before, as GEN_PASS_DEF_X is for Passes.h.inc
    conditional: bool  # under an #if other than the header's guard


class Define(NamedTuple):
    """A directive that changes what a macro means."""

    name: str
    line: int
    span: Span  # the whole lines
    action: Action = "define"
    conditional: bool = False
    text: str = ""  # all that follows the name, on one line and without comments
    has_parameters: bool = False


class Scan(NamedTuple):
    includes: tuple[IncludeLine, ...]
    macro_directives: tuple[Define, ...]
    conditionals: tuple[Conditional, ...]
    guard: str  # the macro of a header's guard
    problems: tuple[Problem, ...]

    @property
    def defines(self) -> tuple[Define, ...]:
        return tuple(found for found in self.macro_directives if found.action == "define")


def read_directives(data: bytes) -> Scan:
    scan = directives_in(data, live_directives(data))
    return scan._replace(problems=problems) if (problems := _problems(data, scan.conditionals)) else scan


def directives_in(data: bytes, found: Sequence[re.Match[bytes]]) -> Scan:
    """Reads the directives that were `found` outside comments and strings. It looks for no problems."""
    includes: list[IncludeLine] = []
    macros: list[Define] = []
    pending: list[str] = []
    conditionals, guard = read_conditionals(data, found)
    line, counted = 1, 0
    for directive in found:
        line += data.count(b"\n", counted, directive.start())
        counted = directive.start()
        name, rest = directive[1], directive.end(1)
        under = enclosing(conditionals, counted) if conditionals else ()
        if under and any(branch.is_dead for branch in under):
            continue
        if name in (b"include", b"import", b"include_next") and (header := _HEADER_NAME.match(data, rest)):
            span = Span(line_start(data, counted), line_end(data, header.end() - 1))
            spelled = decode(header[1] or header[2])
            includes.append(IncludeLine(spelled, line, span, not header[1], tuple(pending), bool(under)))
            pending.clear()
        elif macro := _macro_directive(data, directive, line):
            macros.append(macro._replace(conditional=True) if under else macro)
            pending += [macro.name] if macro.action == "define" else []
    return Scan(tuple(includes), tuple(macros), conditionals, guard, ())


def read_words(data: bytes) -> bytes:
    """The distinct words, comments and strings included, with a space on either side of each."""
    return b" " + b" ".join(set(data.translate(_WORDS_ONLY).split())) + b" "


def live_directives(data: bytes) -> list[re.Match[bytes]]:
    """The directives outside comments and strings. Blanking those is the slow part, and is seldom needed."""
    end = data.find(b"\n", data.rfind(b"#")) + 1 or len(data)
    needs_blanking = data.find(b'R"', 0, end) >= 0 or _HIDING_COMMENT.search(data, 0, end)
    return list(directives(blank_comments_and_strings(data) if needs_blanking else data))


def _macro_directive(data: bytes, directive: re.Match[bytes], line: int) -> Define | None:
    name, rest = directive[1], directive.end(1)
    if name in (b"define", b"undef") and (word := _FIRST_WORD.match(data, rest)):
        span = whole_lines(data, Span(*directive.span()))
        text = " ".join(
            decode(_COMMENT.sub(lambda found: found[1] or b" ", data[word.end() : directive.end()])).split()
        )
        action: Action = "define" if name == b"define" else "undef"
        return Define(decode(word[1]), line, span, action, False, text, data.startswith(b"(", word.end()))
    if name == b"pragma" and (saved := _SAVED_MACRO.match(data, rest)):
        span = whole_lines(data, Span(*directive.span()))
        return Define(decode(saved[2]), line, span, "push" if saved[1] == b"push" else "pop")
    return None


def _problems(data: bytes, conditionals: tuple[Conditional, ...]) -> tuple[Problem, ...]:
    """Signs of a file that is being merged or written. Counting is cheap, so only a suspect is read more closely."""
    fault = None
    signs = data.translate(None, _ALL_BUT_SIGNS)
    if b"<<<<<<<" in signs and (marker := (b"\n" + data).find(b"\n<<<<<<< ")) >= 0:
        fault = marker, "unresolved merge conflict"
    elif signs.count(b"{") != signs.count(b"}") or signs.count(b"(") != signs.count(b")"):
        code = blank_comments_and_strings(data)
        code = blank(code, (directive.span() for directive in directives(code)))
        fault = imbalance(code) and imbalance(with_one_branch(code, conditionals))
    return (Problem(line_at(data, fault[0]), fault[1]),) if fault else ()
