"""A flag as text: an argument on a command line or in a list of strings, or an entry of a textual pipeline."""

import re

from pipeline_planner._base.locations import Span, line_start

_VALUE = re.compile(rb"""(?:=(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])*)?""")
_QUOTED_VALUE = re.compile(rb"""(?:=[^\n]*?)?(?=["'])""")
_OPTIONS = re.compile(rb"(?:\{(?:[^{}]|\{[^{}]*\})*\})?")
# Between two entries of a lit command there may be a line break.
_GAP = rb"(?:\s|\\\r?\n\s*//\s*RUN:)*"
_COMMA_AFTER = re.compile(_GAP + rb"," + rb"[ \t]*")
_COMMA_BEFORE = re.compile(rb"," + _GAP + rb"\Z")
_NEST_BEFORE = re.compile(rb"[\w.]+\(" + _GAP + rb"\Z")
_NEST_AFTER = re.compile(_GAP + rb"\)")
# A string that is assigned, compared, joined or a key is no item of a list, and its statement cannot do without it.
_OPERAND_BEFORE = re.compile(rb"(?:[=+]|[\"']:|\b(?:if|else|in|return))\s*\(?\s*\Z")
_OPERAND_AFTER = re.compile(rb"[ \t]*(?:[=+:]|\.format\b|%\s|(?:if|in|not)\b)")
_LOOK_BACK = 200


def value_end(data: bytes, word: Span, in_pipeline: bool) -> int:
    """The end of the `=value` or the `{options}` that follow a flag."""
    found = (_OPTIONS if in_pipeline else _VALUE).match(data, word.end)
    return found.end() if found else word.end


def argument_span(data: bytes, word: Span) -> Span | None:
    """`--flag=value` with the space before it, or the whole item `"--flag=value",` of a list.
    None where it is neither."""
    opening = re.search(rb"""([ \t]*)(["']?)(?<![\w`-])--?\Z""", data[line_start(data, word.start) : word.start])
    if opening is None:
        return None
    start, quote = word.start - len(opening[0]), opening[2]
    value = _QUOTED_VALUE.match(data, word.end) if quote else None
    if value is None or not data.startswith(quote, value.end()):
        end = value_end(data, word, in_pipeline=False)
        return Span(start + len(opening[1]) + 1, end + (data[end : end + 1] == b" ")) if quote else Span(start, end)
    end = value.end() + 1
    if _OPERAND_BEFORE.search(data, max(start - _LOOK_BACK, 0), start) or _OPERAND_AFTER.match(data, end):
        return None
    if data.startswith(b",", end):
        return Span(start, end + 1 + (not opening[1] and data.startswith(b" ", end + 1)))
    return Span(start - (data[start - 1 : start] == b","), end)


def pipeline_entry_span(data: bytes, word: Span) -> Span | None:
    """`flag{options}` with its comma. A nest that would be left empty goes too, since that does not parse."""
    start, end = word.start, value_end(data, word, in_pipeline=True)
    inner = None
    while True:
        low = max(start - _LOOK_BACK, 0)
        comma, nest = (pattern.search(data, low, start) for pattern in (_COMMA_BEFORE, _NEST_BEFORE))
        closing = _NEST_AFTER.match(data, end)
        if (following := _COMMA_AFTER.match(data, end)) and (comma or nest):
            return Span(start, following.end())
        if comma and closing:
            return Span(comma.start(), end)
        if not (nest and closing):
            return inner
        inner, start, end = Span(start, end), nest.start(), closing.end()
