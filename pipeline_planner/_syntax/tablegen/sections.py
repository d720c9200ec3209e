"""The headings that group the records of a TableGen file."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pipeline_planner._base.locations import Span, decode
from pipeline_planner._syntax.cpp.text import is_banner
from pipeline_planner._syntax.tablegen.tree import Record, TableGenFile

_COMMENT_LINE = re.compile(rb"^[ \t]*//[^\n]*\n", re.MULTILINE)
_COMMENT = re.compile(rb"(?:%s)+" % _COMMENT_LINE.pattern, re.MULTILINE)
# "Test passes", "These passes ..." or "Passes for ...", but not "Replaces two passes".
_OF_SEVERAL = re.compile(rb"\s*/++\s*+(?:(?![\w-]+s\s)[\w/-]+\s+(?:[\w/-]+\s+){0,2})?passes\b", re.IGNORECASE)


class RecordSection(NamedTuple):
    """The records between one heading and the next."""

    heading: Span  # whole lines; empty for the records above the first heading
    title: str  # the heading's first line of words
    records: list[Record]


def sections(data: bytes, file: TableGenFile) -> list[RecordSection]:
    """Lists the sections that have records."""
    found = []
    for heading, following in pairwise([Span(0, 0), *headings(data, file), Span(len(data), len(data))]):
        if records := [record for record in file.records if heading.end <= record.span.start < following.start]:
            lines = (decode(line).strip("/=-: \t") for line in heading.of(data).splitlines())
            found.append(RecordSection(heading, next(filter(None, lines), ""), records))
    return found


def headings(data: bytes, file: TableGenFile) -> Iterator[Span]:
    """Yields the banners below the includes, and the comments there that are about several passes."""
    top = max((include.span.end for include in file.includes), default=0)
    for comment in _COMMENT.finditer(data, top):
        rules = [line for line in _COMMENT_LINE.finditer(data, *comment.span()) if is_banner(line[0])]
        if (rules or _OF_SEVERAL.match(comment[0])) and not any(r.span.covers(comment.start()) for r in file.records):
            yield Span(comment.start(), rules[-1].end() if rules else comment.end())
