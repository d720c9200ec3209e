"""The comments that belong to an entry of a list, in a BUILD or CMake file."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import Span, line_end, line_start

ORDER_COMMENT = re.compile(rb"#.*\b(do not sort|keep[ -]sorted)", re.IGNORECASE)

_ENTRY = re.compile(rb"""\s*("[^"]*"|'[^']*'|[^\s#()\[\]"',]+),?\s*(#.*?)?\s*""")
_SOLE_ENTRY = re.compile(rb"""\s*\w+ = \[(?:"[^"]*"|'[^']*')\],?\s*(#.*?)\s*""")
_MARK = re.compile(rb"#\s*(?:(?:build_?cleaner|unused_deps):\s*)?keep\s*(?::|$)|#\s*planner:", re.MULTILINE)
_TITLE = re.compile(rb"\s*#\s*\w+:?\s*")
_KEYWORD = re.compile(rb"[A-Z_]+")


class Comments(NamedTuple):
    above: tuple[bytes, ...] = ()
    beside: bytes = b""

    def around(self, indent: bytes, entry: bytes) -> bytes:
        """The whole lines of an entry with these comments."""
        last = entry + (self.beside and b"  " + self.beside)
        return b"".join(indent + line + b"\n" for line in (*self.above, last))


NO_COMMENTS = Comments()


def comments_of(data: bytes, line: int) -> Comments:
    """Of the entry that has this line to itself."""
    lines = line_span(data, line)
    if sole := _SOLE_ENTRY.fullmatch(lines.of(data)):
        return Comments((), sole[1])
    if not (entry := _ENTRY.fullmatch(lines.of(data))):
        return NO_COMMENTS
    above = data[own_comment_start(data, lines) : lines.start]
    return Comments(tuple(text.strip() for text in above.splitlines()), entry[2] or b"")


def is_marked_keep(data: bytes, line: int) -> bool:
    """Whether a line has `# keep`, as Gazelle and other cleaners read it, at its end or in the comment above."""
    lines = line_span(data, line)
    text = data[comment_start(data, lines.start) : lines.end].replace(b"\r", b"")
    return any(b"keep" in mark[0] for mark in _MARK.finditer(text))


def line_span(data: bytes, line: int) -> Span:
    start = len(data) - len(data.split(b"\n", line - 1)[-1]) if line > 1 else line_start(data, 0)
    return Span(start, line_end(data, start))


def comment_start(data: bytes, start: int) -> int:
    """Where the comment lines that end at the start of a line begin."""
    while start > line_start(data, 0) and _line_above(data, start).lstrip().startswith(b"#"):
        start = line_start(data, start - 1)
    return start


def own_comment_start(data: bytes, lines: Span) -> int:
    """Like `comment_start`, without what is about the order of the list or heads a group of entries."""
    start = comment_start(data, lines.start)
    for order in ORDER_COMMENT.finditer(data, start, lines.start):
        start = line_end(data, order.end())
    return lines.start if start < lines.start and _heads_group(data, start, lines) else start


def _heads_group(data: bytes, start: int, lines: Span) -> bool:
    """A group has more entries, and is set off by a one-word title, a blank line or the alphabet starting again."""
    own, following = _entry(lines.of(data)), _entry(data[lines.end : line_end(data, lines.end)])
    comment = data[start : lines.start]
    name = re.split(rb"[/:]", own)[-1].partition(b".")[0]
    if not following or _MARK.search(comment) or (len(name) > 3 and name in comment):
        return False
    above = _line_above(data, start)
    if not above.strip() or _TITLE.fullmatch(comment):
        return True
    if previous := _entry(above):
        return own < following < previous
    # It opens the list: a heading, if the next group has one too.
    end = lines.end
    while end < len(data) and _entry(data[end : line_end(data, end)]):
        end = line_end(data, end)
    return re.compile(rb"[ \t\r]*\n[ \t]+#").match(data, end) is not None


def _entry(line: bytes) -> bytes:
    found = _ENTRY.fullmatch(line)
    return found[1].strip(b"\"'") if found and not _KEYWORD.fullmatch(found[1]) else b""


def _line_above(data: bytes, start: int) -> bytes:
    return data[line_start(data, max(start - 1, 0)) : start]
