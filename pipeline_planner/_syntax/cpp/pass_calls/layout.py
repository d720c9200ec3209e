"""The lines, comments and `#if` directives around a statement or a link."""

import re
from functools import lru_cache

from pipeline_planner._base.locations import Span, decode, line_end, line_start, starts_line
from pipeline_planner._syntax.cpp.conditionals import Conditional, read_conditionals
from pipeline_planner._syntax.cpp.scan import live_directives
from pipeline_planner._syntax.cpp.text import comment_above

_REST_OF_LINE = re.compile(rb"[ \t]*(?://[^\n]*|/\*[^\n]*?\*/[ \t]*)?\r?(?:\n|\Z)")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_SECTION = re.compile(rb"\s*//+\s*(?:(?:start|beginning|end) of\b|(?:phase|stage|step) \d)[^\n]*\n", re.IGNORECASE)
_ABOUT_ONE_CALL = re.compile(rb"\b(?:this|it|must|needs?)\b|\n\s*\S|\.\s*\Z", re.IGNORECASE)
_CLEANUP = re.compile(rb"Canonicaliz|CSE|Cleanup")
_STEM = 5


def next_line(data: bytes, offset: int) -> int | None:
    """The start of the next line, when at most a comment follows `offset` on its own."""
    rest = _REST_OF_LINE.match(data, offset)
    return rest.end() if rest else None


def trailing_comment(data: bytes, offset: int) -> bytes:
    """What follows `offset` on its line, with the space before it, when that is a comment."""
    return data[offset : next_line(data, offset) or offset].rstrip()


def own_start(data: bytes, span: Span, follower: Span | None) -> int:
    """Where the code at `span` begins, counting its comment.

    The heading of a section is not its comment. Any other comment heads everything down to the next one, so it is left
    to `follower` when it says more about that, or is a title, not a sentence, and says nothing about either.
    """
    if not starts_line(data, span.start):
        return span.start
    line, start = line_start(data, span.start), comment_above(data, span.start)
    if heading := _SECTION.match(data, start, line):
        start = heading.end() if heading[0].rstrip().endswith((b".", b":")) else line
    if follower and next_line(data, span.end) == line_start(data, follower.start):
        comment = bytes(data[start:line])
        own, other = (len(_stems(comment) & _stems(code.of(data))) for code in (span, follower))
        is_title = not (own or _ABOUT_ONE_CALL.search(comment) or _CLEANUP.search(follower.of(data)))
        if other > own or is_title:
            return line
    return start


def ends_commented_paragraph(data: bytes, offset: int) -> bool:
    """Whether `offset` starts the line after a run of lines that has a comment, and that no code continues."""
    paragraph = re.split(rb"\n\s*\n|\{\s*\n", bytes(data[:offset]))[-1]
    is_last = data[offset : line_end(data, offset)].strip() in (b"", b"}")
    return is_last and any(line.lstrip().startswith(b"//") for line in paragraph.splitlines())


def conditionals(data: bytes, start: int, offset: int) -> list[list[bytes]]:
    """The `#if`s opened after `start` and still open at `offset`: for each, its directives so far."""
    return [[bytes(line.of(data)).strip() for line in branch.directives] for branch in _opened(data, start, offset)]


def past_conditionals(data: bytes, start: int, offset: int) -> int:
    """The first place from `offset` on that is outside every `#if` opened after `start`."""
    return next((branch.whole.end for branch in _opened(data, start, offset)), offset)


def before_conditionals(data: bytes, start: int, offset: int) -> int:
    """The last place up to `offset` that is outside every `#if` opened after `start`."""
    return next((branch.whole.start for branch in _opened(data, start, offset)), offset)


def has_directive(data: bytes, start: int, end: int) -> bool:
    """Whether a branch of an `#if` begins or ends between the two offsets."""
    return any(start <= edge < end for branch in _branches(bytes(data)) for edge in (branch.start, branch.end))


def with_empty_surroundings(data: bytes, lines: Span) -> Span:
    """Widens `lines` by the `#if` that held nothing else and the blank line that would be left doubled."""
    start, end = lines
    if not start or start != line_start(data, start):
        return lines
    for branch in reversed(_opened(data, 0, start)):
        if (branch.directives[0].end, line_start(data, branch.end), line_end(data, end)) == (
            start,
            end,
            branch.whole.end,
        ):
            start, end = branch.whole
    above_start, below_end = line_start(data, max(start - 1, 0)), line_end(data, end)
    before, after = data[above_start:start].strip(), data[end:below_end].strip()
    if not before and (not after or after == b"}"):
        return Span(above_start, end)
    if before.endswith(b"{") and not after:
        return Span(start, below_end)
    return Span(start, end)


@lru_cache(maxsize=8)
def _branches(data: bytes) -> tuple[Conditional, ...]:
    return read_conditionals(data, live_directives(data))[0]


def _opened(data: bytes, start: int, offset: int) -> list[Conditional]:
    """The branches around `offset` whose `#if` comes after `start`, the outermost first."""
    return [b for b in _branches(bytes(data)) if start <= b.whole.start and b.start < offset <= b.end]


def _stems(text: bytes) -> set[str]:
    return {word.lower()[:_STEM] for word in _WORD.findall(decode(text))} - {
        "pass",
        "creat",
        "manag",
        "add",
        "the",
        "and",
    }
