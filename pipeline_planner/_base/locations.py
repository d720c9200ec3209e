"""Places in files, and the one way in which bytes become text."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Span(NamedTuple):
    """A half-open range of bytes."""

    start: int
    end: int

    def covers(self, offset: int) -> bool:
        return self.start <= offset < self.end

    def of(self, data: bytes) -> bytes:
        return data[self.start : self.end]


class Location(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Problem(NamedTuple):
    """Something that a reader did not understand."""

    line: int
    message: str


class Lines:
    """Turns byte offsets into line numbers, which count from 1."""

    def __init__(self, data: bytes) -> None:
        self._starts = [0, *accumulate([len(line) + 1 for line in data.split(b"\n")[:-1]])]

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)


def line_at(data: bytes, offset: int) -> int:
    """For a single offset; `Lines` is quicker for many."""
    return data.count(b"\n", 0, offset) + 1


def line_start(data: bytes, offset: int) -> int:
    start = data.rfind(b"\n", 0, offset) + 1
    return len(BYTE_ORDER_MARK) if start == 0 and data.startswith(BYTE_ORDER_MARK) else start


def line_end(data: bytes, offset: int) -> int:
    """The offset just past the end of the line that holds `offset`, its line break included."""
    return data.find(b"\n", offset) + 1 or len(data)


def whole_lines(data: bytes, span: Span) -> Span:
    return Span(line_start(data, span.start), line_end(data, max(span.start, span.end - 1)))


def starts_line(data: bytes, offset: int) -> bool:
    """Whether only white space stands before `offset` on its line."""
    return not data[line_start(data, offset) : offset].strip()


def indentation(data: bytes, offset: int) -> bytes:
    """Of the line that holds `offset`."""
    line = data[line_start(data, offset) : line_end(data, offset)]
    return line[: len(line) - len(line.lstrip(b" \t"))]


def newline_of(data: bytes) -> bytes:
    """The line break that most of the file's lines use."""
    return b"\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else b"\n"


def decode(data: bytes) -> str:
    """Lossless: `encode` gives back the same bytes, whatever their encoding was."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """`text` with its undecodable bytes read as Latin-1, so that any output format can hold it."""
    return re.sub("[\udc80-\udcff]", lambda match: chr(ord(match[0]) - 0xDC00), text)
