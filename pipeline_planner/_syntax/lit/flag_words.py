"""Hyphenated words that could be flags, in text of any language.

Only words that start with a stem such as `my-`, or are a stem without a hyphen, are looked for: a search for a literal
is many times faster than one for any word, and a whole repository is searched.
"""

import re
from collections.abc import Iterator
from functools import cache

from pipeline_planner._base.locations import Span, encode

_REST_OF_A_WORD = re.compile(rb"\w-?\Z")
_BYTES_THAT_TELL_BINARY = 8000  # as git does


def read_flag_words(data: bytes, stems: tuple[str, ...]) -> tuple[str, ...]:
    """The distinct words, sorted."""
    return tuple(sorted({word for word, _ in flag_words(data, stems)}))


def flag_words(data: bytes, stems: tuple[str, ...]) -> Iterator[tuple[str, Span]]:
    """Every whole word, without leading dashes. A prefix such as `my-flag-` keeps its last hyphen."""
    if not stems or b"\0" in data[:_BYTES_THAT_TELL_BINARY]:
        return
    for match in _pattern(stems).finditer(data):
        start = match.start()
        if not _REST_OF_A_WORD.search(data, max(0, start - 2), start) or data[start - 2 : start] == b"\\n":
            yield match[0].decode(errors="replace"), Span(start, match.end())


@cache
def _pattern(stems: tuple[str, ...]) -> re.Pattern[bytes]:
    endings = (rb"[\w-]*" if stem.endswith("-") else rb"(?![\w-])" for stem in stems)
    return re.compile(b"|".join(re.escape(encode(stem)) + end for stem, end in zip(stems, endings, strict=True)))
