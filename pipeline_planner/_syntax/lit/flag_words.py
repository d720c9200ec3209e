"""Hyphenated words that could be flags, in text of any language.

Only words whose first part is one of `stems` are looked for: a search for a literal is many times
faster than one for any word, and a whole repository is searched.
"""

import re
from collections.abc import Iterator

from pipeline_planner._base.locations import Span

_REST_OF_A_WORD = re.compile(rb"\w-?\Z")
_BYTES_THAT_TELL_BINARY = 8000  # as git does


def read_flag_words(data: bytes, stems: tuple[str, ...]) -> tuple[str, ...]:
    """The distinct words, sorted."""
    return tuple(sorted({word for word, _ in flag_words(data, stems)}))


def flag_words(data: bytes, stems: tuple[str, ...]) -> Iterator[tuple[str, Span]]:
    """Every whole word, without leading dashes. A prefix such as `my-flag-` keeps its last hyphen."""
    if not stems or b"\0" in data[:_BYTES_THAT_TELL_BINARY]:
        return
    pattern = re.compile(rb"(?:%s)(?:-[\w-]*|\b)" % b"|".join(re.escape(stem.encode()) for stem in stems))
    for match in pattern.finditer(data):
        start = match.start()
        if not _REST_OF_A_WORD.search(data, max(0, start - 2), start) or data[start - 2 : start] == b"\\n":
            yield match[0].decode(errors="replace"), Span(start, match.end())
