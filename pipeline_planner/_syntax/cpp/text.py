"""C++ as text. Blanking keeps every offset and line break, so positions in the result hold for the original."""

import re
from collections.abc import Iterable, Iterator

from pipeline_planner._base.locations import BYTE_ORDER_MARK, Span, line_end, line_start, starts_line

_COMMENT_OR_LITERAL = re.compile(
    rb"""//(?:[^\n\\]++|\\\r?\n?|\n[ ]*+//)*+
    |/\*(?s:.*?)(?:\*/|\Z)
    |"(?<=R")([^\s()\\"]{0,16})\((?s:.*?)(?:\)\1"|\Z)
    |"(?:[^"\\\n]++|\\(?s:.))*+"?
    |'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,8}'""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"#(?:[ \t]|\\\r?\n)*+(\w*)(?:[^\n\\]++|\\\r?\n?)*+")
_BRACKET = re.compile(rb"[][(){}]")
_TO_SPACES = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


def blank_comments_and_strings(data: bytes) -> bytes:
    """Replaces comments and the contents of literals with blanks. A literal keeps its quotes, so that it still counts
    as an argument."""
    if data.startswith(BYTE_ORDER_MARK):
        data = b"   " + data[3:]
    return _COMMENT_OR_LITERAL.sub(_blank_token, data)


def blank(data: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    blanked = bytearray(data)
    for start, end in spans:
        blanked[start:end] = data[start:end].translate(_TO_SPACES)
    return bytes(blanked)


def directives(code: bytes) -> Iterator[re.Match[bytes]]:
    """The preprocessor lines, with their continuations. Group 1 is the directive's name."""
    position = 0
    while found := _DIRECTIVE.search(code, position):
        start = found.start()
        if code[start - 1 : start] != b"\n" and not starts_line(code, start):
            position = line_end(code, start)
        else:
            yield found
            position = found.end()


def closing_bracket(code: bytes, opening: int) -> int | None:
    """The offset of the bracket that closes the one at `opening`, in code without comments and strings."""
    depth = 0
    for bracket in _BRACKET.finditer(code, opening):
        depth += 1 if bracket[0] in b"([{" else -1
        if depth == 0:
            return bracket.start()
    return None


def comment_above(data: bytes, offset: int) -> int:
    """Where the comment that documents the code at `offset` starts; a section banner documents no one thing."""
    if not starts_line(data, offset):
        return offset
    start = line_start(data, offset)
    while start > len(BYTE_ORDER_MARK):
        above = line_start(data, start - 1)
        line = data[above:start].strip()
        if line.endswith(b"*/") and (opening := data.rfind(b"/*", 0, start)) >= 0:
            above = line_start(data, opening)
            if data[above:opening].strip():
                break
        elif not line.startswith(b"//") or is_banner(line):
            break
        start = above
    return start


def is_banner(line: bytes) -> bool:
    return re.match(rb"\s*//\s*[=-]{3}|\s*/{8}", line) is not None


def with_blank_line(data: bytes, lines: Span) -> Span:
    """Widens `lines` by the blank line that taking them out would leave doubled, or at the end of the file."""
    after = line_end(data, lines.end)
    blank_after = lines.end < len(data) and not data[lines.end : after].strip()
    blank_before = lines.start == 0 or not data[line_start(data, lines.start - 1) : lines.start].strip()
    if blank_before and lines.start and lines.end == len(data):
        return Span(line_start(data, lines.start - 1), lines.end)
    return Span(lines.start, after) if blank_before and blank_after else lines


def statement_lines(data: bytes, statement: Span) -> Span:
    """Finds what is deleted with a statement: its lines if it has them to itself, else only its text."""
    rest = data[statement.end : line_end(data, statement.end)].strip()
    if starts_line(data, statement.start) and (not rest or rest.startswith(b"//")):
        return with_blank_line(data, Span(line_start(data, statement.start), line_end(data, statement.end)))
    return statement


def _blank_token(token: re.Match[bytes]) -> bytes:
    spaces = token[0].translate(_TO_SPACES)
    if token[0].startswith(b"/") or len(spaces) < 2:
        return spaces
    return b'"' + spaces[1:-1] + b'"'
