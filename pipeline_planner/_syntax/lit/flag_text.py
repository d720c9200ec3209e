"""A flag as text: the value that follows it, the option whose value it is, or its entry in a textual pipeline."""

import re

from pipeline_planner._base.locations import Span, line_start

_VALUE = re.compile(rb"""(?:=(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])*)?""")
_OPTIONS = re.compile(rb"(?:\{(?:[^{}]|\{[^{}]*\})*\})?")
# Between two entries of a lit command there may be a line break.
_GAP = rb"(?:\s|\\\r?\n\s*//\s*RUN:)*"
_COMMA_AFTER = re.compile(_GAP + rb"," + rb"[ \t]*")
_COMMA_BEFORE = re.compile(rb"," + _GAP + rb"\Z")
# In a build file, a pipeline's brackets are escaped for the shell.
_NEST_BEFORE = re.compile(rb"[\w.]+\\*\(" + _GAP + rb"\Z")
_NEST_AFTER = re.compile(_GAP + rb"\\*\)")
# A pipeline without a nest around it, as in `pipeline="a,b"` or `#x.pipeline<"a,b">`.
_PIPELINE_BEFORE = re.compile(rb"""pipeline["']?\s*[=<(]\s*["']?(?:[\w-]+(?:\{[^{}]*\})?,\s*)*\Z""")
_NAMING_OPTION = re.compile(rb"""(?<![\w-])--?((?:mlir-)?print-ir-(?:after|before)|debug-only)=["']?(?:[\w-]+,)*\Z""")
_LOOK_BACK = 200
_LONGEST_PIPELINE = 5000


def value_end(data: bytes, word: Span, in_pipeline: bool) -> int:
    """The end of the `=value` or the `{options}` that follow a flag."""
    found = (_OPTIONS if in_pipeline else _VALUE).match(data, word.end)
    return found.end() if found else word.end


def value_given(data: bytes, word: Span) -> bytes:
    """What follows the `=` after a flag, without its quotes, or the punctuation of a list that it stands in."""
    return data[word.end + 1 : value_end(data, word, in_pipeline=False)].rstrip(b",;)]\\").strip(b"\"'")


def naming_option(data: bytes, word: Span) -> Span | None:
    """The name of the option that takes passes by their flags and is given this one, as in `--print-ir-after=flag`."""
    found = _NAMING_OPTION.search(data, max(word.start - _LOOK_BACK, line_start(data, word.start)), word.start)
    return Span(*found.span(1)) if found else None


def is_in_bare_pipeline(data: bytes, word: Span) -> bool:
    return _PIPELINE_BEFORE.search(data, max(word.start - _LOOK_BACK, 0), word.start) is not None


def pipeline_entry_span(data: bytes, word: Span) -> Span | None:
    """Finds `flag{options}` with its comma. A nest that would be left empty is included, since an empty one does not
    parse."""
    start, end = word.start, value_end(data, word, in_pipeline=True)
    inner = None
    while True:
        low = max(start - _LOOK_BACK, 0)
        comma, nest = (pattern.search(data, low, start) for pattern in (_COMMA_BEFORE, _NEST_BEFORE))
        closing = _NEST_AFTER.match(data, end)
        is_bare = is_in_bare_pipeline(data, Span(start, end))
        if (following := _COMMA_AFTER.match(data, end)) and (nest or is_bare or (comma and _is_nested(data, start))):
            return Span(start, following.end())
        if comma and (is_bare or (closing and _is_nested(data, start))):
            return Span(comma.start(), end)
        if not (nest and closing):
            return inner
        inner, start, end = Span(start, end), nest.start(), closing.end()


def _is_nested(data: bytes, offset: int) -> bool:
    """Whether the innermost open bracket is that of a nest, and not one in a sentence."""
    depth = 0
    for at in range(offset - 1, max(offset - _LONGEST_PIPELINE, 0), -1):
        depth += (data[at] == ord(")")) - (data[at] == ord("("))
        if depth < 0:
            return _NEST_BEFORE.search(data, max(at - _LOOK_BACK, 0), at + 1) is not None
    return False
