"""Byte-range edits. Bytes outside an edit never change."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces bytes `start` to `end` of the original with `text`."""

    start: int
    end: int
    text: bytes = b""


def insertion(offset: int, text: bytes) -> Edit:
    return Edit(offset, offset, text)


def paragraph_at_end(data: bytes, text: bytes) -> Edit:
    """Appends `text` and a line break, after a blank line unless the file is empty."""
    gap = b"" if not data.strip() else b"\n" if data.endswith(b"\n") else b"\n\n"
    return insertion(len(data), gap + text + b"\n")


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Sorted, with overlapping deletions joined. Insertions at one offset keep the order they were given in."""
    ordered: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if not ordered or edit.start >= ordered[-1].end:
            ordered.append(edit)
        elif not edit.text and not ordered[-1].text:
            ordered[-1] = Edit(ordered[-1].start, max(edit.end, ordered[-1].end))
        elif edit != ordered[-1]:
            raise ValueError(f"overlapping edits: {ordered[-1]} and {edit}")
    return ordered


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    parts = []
    position = 0
    for edit in in_order(edits):
        parts += [data[position : edit.start], edit.text]
        position = edit.end
    return b"".join([*parts, data[position:]])
