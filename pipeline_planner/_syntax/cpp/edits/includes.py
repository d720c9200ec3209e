"""Adds includes where a person would. clang-format then sorts the block."""

import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from operator import eq

from pipeline_planner._base.locations import encode, line_end, line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.cpp.scan import IncludeLine, read_directives
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, directives


def add_includes(
    data: bytes, headers: Iterable[str], own_header: str | None = None, comments: Mapping[str, str] | None = None
) -> list[Edit]:
    """Adds includes to a file, each beside the most similar one. A header with no `/` and no `.` is the standard
    library's. `own_header` keeps its place at the top, and `comments` follow the headers that have one."""
    leading = leading_includes(data)
    others = [include for include in leading if include.spelled != own_header]
    edits, unplaced = [], []
    for header in sorted(set(headers), key=lambda header: (not _is_standard(header), header)):
        peers = [include for include in others if _is_standard(include.spelled) == _is_standard(header)]
        if peers:
            edits.append(insertion(_place_among(peers, header), _line(header, comments)))
        else:
            unplaced.append(header)
    for standard in (True, False):
        if block := b"".join(_line(header, comments) for header in unplaced if _is_standard(header) == standard):
            if standard and others:
                edits.insert(0, insertion(others[0].span.start, block + b"\n"))
            else:
                edits.append(_new_block(data, leading, block))
    return edits


def leading_includes(data: bytes) -> list[IncludeLine]:
    """The unconditional includes that come before any code."""
    code = blank_comments_and_strings(data)
    first = re.search(rb"\S", blank(code, (directive.span() for directive in directives(code))))
    end = first.start() if first else len(data)
    includes = read_directives(data).includes
    return [i for i in includes if i.span.start < end and not i.conditional and not i.spelled.endswith(".inc")]


def below_includes(data: bytes) -> tuple[int, bool]:
    """Finds where to insert a file's macros, and whether an include or the guard stands directly above that."""
    edit = _new_block(data, leading_includes(data), b"#")
    return edit.start, edit.text.startswith(b"\n")


def _place_among(peers: list[IncludeLine], header: str) -> int:
    """Finds the place for an include: beside the include that is most alike, on the side that keeps them sorted."""

    def likeness(peer: IncludeLine) -> tuple[int, bool]:
        return len(list(takewhile(bool, map(eq, peer.spelled, header)))), peer.spelled < header

    best = max(map(likeness, peers))
    alike = [peer for peer in peers if likeness(peer) == best]
    return alike[-1].span.end if best[1] else alike[0].span.start


def _new_block(data: bytes, leading: list[IncludeLine], block: bytes) -> Edit:
    if leading:
        return insertion(leading[-1].span.end, b"\n" + block)
    if guard := re.search(rb"^#\s*(?:ifndef\s+(\w+)\s+#\s*define\s+\1\b|pragma\s+once)", data, re.MULTILINE):
        return insertion(line_end(data, guard.end()), b"\n" + block)
    start = line_start(data, 0)
    banner = re.compile(rb"(?://[^\n]*\n)+\r?\n").match(data, start)
    return insertion(banner.end() if banner else start, block + b"\n")


def _is_standard(header: str) -> bool:
    return "/" not in header and "." not in header


def _line(header: str, comments: Mapping[str, str] | None) -> bytes:
    written = f"<{header}>" if _is_standard(header) else f'"{header}"'
    return encode(f"#include {written}{(comments or {}).get(header, '')}\n")
