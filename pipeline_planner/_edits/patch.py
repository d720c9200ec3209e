"""A change set as a patch that `git apply` turns into the same bytes."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._edits.changes import ChangeSet, FileChange

_CONTEXT_LINES = 3
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\\x7f-\xff]')


class LineCounts(NamedTuple):
    added: int
    removed: int


def git_patch(changes: ChangeSet) -> bytes:
    # Deletions lead, since git would apply one to the file that an earlier rename put in its place.
    ordered = sorted(changes, key=lambda change: change.new_path is not None)
    return b"".join(part for change in ordered for part in (*_header(change), *_hunks(change)))


def line_counts(change: FileChange) -> LineCounts:
    marks = [line[:1] for line in _hunks(change)]
    return LineCounts(marks.count(b"+"), marks.count(b"-"))


def _header(change: FileChange) -> Iterator[bytes]:
    old, new = change.old_path, change.new_path
    yield b"diff --git %s %s\n" % (quoted_path(f"a/{old or new}"), quoted_path(f"b/{new or old}"))
    if old is None:
        yield b"new file mode %o\n" % change.mode
    elif new is None:
        yield b"deleted file mode %o\n" % change.mode
    elif old != new:
        yield b"rename from %s\nrename to %s\n" % (quoted_path(old), quoted_path(new))
    if change.before != change.after:
        yield b"--- %s\n+++ %s\n" % (_side("a", old), _side("b", new))


def _side(prefix: str, path: str | None) -> bytes:
    if path is None:
        return b"/dev/null"
    # A tab tells readers of the patch where a name with spaces ends.
    return quoted_path(f"{prefix}/{path}") + (b"\t" if " " in path else b"")


def quoted_path(path: str) -> bytes:
    """The path as git writes it: in C's syntax if it has unusual bytes."""
    escaped, count = _NEEDS_QUOTING.subn(lambda match: b"\\%03o" % match[0][0], encode(path))
    return b'"%s"' % escaped if count else escaped


def _hunks(change: FileChange) -> Iterator[bytes]:
    old, new = _lines(change.before), _lines(change.after)
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        first, last = group[0], group[-1]
        yield b"@@ -%s +%s @@\n" % (_range(first[1], last[2]), _range(first[3], last[4]))
        for operation, old_start, old_end, new_start, new_end in group:
            if operation == "equal":
                yield from _marked(b" ", old[old_start:old_end])
            else:
                yield from _marked(b"-", old[old_start:old_end])
                yield from _marked(b"+", new[new_start:new_end])


def _lines(data: bytes) -> list[bytes]:
    """For git only a line feed ends a line; a carriage return is part of it."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")
