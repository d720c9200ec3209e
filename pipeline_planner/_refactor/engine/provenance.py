"""Remembers where each byte of a draft came from, so that a name can be asked what it meant before the change."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline_planner._edits.edit import Edit, in_order


class Origin(NamedTuple):
    """A place in the base project."""

    path: str
    offset: int


class CopiedRange(NamedTuple):
    """`length` bytes at `start` that are unchanged from `origin`."""

    start: int
    length: int
    origin: Origin


class Text(bytes):
    """Bytes that know their origin. Adding, `part`, `edited` and `joined` keep it; other operations lose it."""

    runs: tuple[CopiedRange, ...]

    def __new__(cls, data: bytes, runs: Iterable[CopiedRange] = ()) -> "Text":
        text = super().__new__(cls, data)
        text.runs = tuple(runs)
        return text

    @classmethod
    def original(cls, path: str, data: bytes) -> "Text":
        return cls(data, [CopiedRange(0, len(data), Origin(path, 0))])

    def __add__(self, other: bytes) -> "Text":  # type: ignore[override]
        return joined([self, other])

    def __radd__(self, other: bytes) -> "Text":
        return joined([other, self])

    def part(self, start: int, end: int) -> "Text":
        return Text(self[start:end], self._runs_within(start, end))

    def edited(self, edits: Iterable[Edit]) -> "Text":
        parts: list[bytes] = []
        position = 0
        for edit in in_order(edits):
            parts += [self.part(position, edit.start), edit.text]
            position = edit.end
        return joined([*parts, self.part(position, len(self))])

    def origin_of(self, offset: int) -> Origin | None:
        """None for a byte that the refactoring wrote."""
        index = bisect_right(self.runs, offset, key=lambda run: run.start) - 1
        if index < 0 or offset >= (run := self.runs[index]).start + run.length:
            return None
        return Origin(run.origin.path, run.origin.offset + offset - run.start)

    def offsets_of(self, origin: Origin) -> Iterator[int]:
        for run in self.runs:
            if run.origin.path == origin.path and 0 <= origin.offset - run.origin.offset < run.length:
                yield run.start + origin.offset - run.origin.offset

    def _runs_within(self, start: int, end: int) -> Iterator[CopiedRange]:
        first = max(bisect_right(self.runs, start, key=lambda run: run.start) - 1, 0)
        for run in self.runs[first:]:
            if run.start >= end:
                return
            low, high = max(start, run.start), min(end, run.start + run.length)
            if low < high:
                yield CopiedRange(low - start, high - low, Origin(run.origin.path, run.origin.offset + low - run.start))


def joined(parts: Iterable[bytes]) -> Text:
    parts = list(parts)
    runs: list[CopiedRange] = []
    position = 0
    for part in parts:
        runs += [CopiedRange(run.start + position, run.length, run.origin) for run in getattr(part, "runs", ())]
        position += len(part)
    return Text(b"".join(parts), runs)


def with_newlines(data: bytes, newline: bytes) -> Text:
    text = joined([data])
    if newline == b"\n":
        return text.edited(Edit(found.start(), found.end()) for found in re.finditer(rb"\r(?=\n)", data))
    return text.edited(Edit(found.start(), found.start(), b"\r") for found in re.finditer(rb"(?<!\r)\n", data))
