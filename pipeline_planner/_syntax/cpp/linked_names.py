"""A quick reading, without a parse, of the functions that a file defines or declares for the linker to connect."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_COMMENT_OR_LITERAL = rb"""//.*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*+"|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,8}'"""
# Only what starts in the first column, where formatted code puts all that is at namespace level.
_FUNCTION = re.compile(
    rb"\n([A-Za-z:](?:[^\n(={;/]{1,200}+|/\*.*?\*/){0,5}+)"
    rb"""\((?:[^;{/"']{1,2000}+|%s|[/"']){0,100}+([;{])""" % _COMMENT_OR_LITERAL
)
_LAST_NAME = re.compile(rb"(?<![\w~])(?:(\w++)::)?(~?\w++)$")
_CLASS = re.compile(rb"\n(?:class|struct) (?:[A-Z_]+ )?(\w++)(?:[^;{/]{1,400}+|//.*|/\*.*?\*/){0,20}+\{")
# Blanking is slow, and only a comment or a string of several lines can put other text than code in the first column.
_LONG_COMMENT = re.compile(rb"/\*(?!.*?\*/)")


class LinkedNames(NamedTuple):
    defined: tuple[tuple[str, str], ...]  # the last part of each function's qualifier, which may be empty, and its name
    declared: tuple[str, ...]  # the functions without a body, and the classes, whose members may have none


def read_linked_names(data: bytes) -> LinkedNames:
    code = b"\n" + (blank_comments_and_strings(data) if b'R"' in data or _LONG_COMMENT.search(data) else data)
    defined, declared = [], [decode(name) for name in _CLASS.findall(code)]
    for head, end in _FUNCTION.findall(code):
        if not head.startswith(b"static ") and (name := _LAST_NAME.search(head.rstrip().rpartition(b" ")[2])):
            if end == b"{":
                defined.append((decode(name[1] or b""), decode(name[2])))
            else:
                declared.append(decode(name[2]))
    return LinkedNames(tuple(dict.fromkeys(defined)), tuple(dict.fromkeys(declared)))
