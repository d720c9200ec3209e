"""Quick readings, without a parse, of where C++ names passes and flags."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_ADDS_A_PASS = re.compile(rb"add\w{0,40}Pass")
_FACTORY = re.compile(rb"(?:create|make_unique<(?:\w*::)*+)(\w*)")
_AFTER_RETURN_TYPE = re.compile(rb"[\w>]>\s+(?:\w+::)*\Z|Pass>\s*(?:\w+::)*\Z")
_JOINT = re.compile(rb'"\s*"')
_DEBUG_TYPE = re.compile(rb"DEBUG_TYPE[\s\\]*\Z")
_LOOK_BEHIND = 160


class FlagLiterals(NamedTuple):
    """The string literals that are one flag and nothing else."""

    declared: tuple[str, ...]  # an option's or a pipeline's name, for all that can be told
    debug_types: tuple[str, ...]


def read_flag_literals(data: bytes, stem: str) -> FlagLiterals:
    declared: list[str] = []
    debug_types: list[str] = []
    for literal in re.finditer(rb'"(%s-[\w-]*+(?:"\s*+"[\w-]*+)*+)"' % re.escape(stem.encode()), data):
        before = data[max(0, literal.start() - _LOOK_BEHIND) : literal.start()]
        if b"//" not in before.rpartition(b"\n")[2]:
            (debug_types if _DEBUG_TYPE.search(before) else declared).append(decode(_JOINT.sub(b"", literal[1])))
    return FlagLiterals(tuple(declared), tuple(debug_types))


def read_pass_makers(data: bytes) -> tuple[tuple[str, int], ...]:
    """In a file that adds passes to a pass manager: the factories that it calls and the classes that it hands to an
    `addPass`, each with its first line."""
    if not _ADDS_A_PASS.search(data):
        return ()
    code = blank_comments_and_strings(data)
    first_lines: dict[str, int] = {}
    line, counted = 1, 0
    for found in _FACTORY.finditer(code):
        before = code[max(0, found.start() - _LOOK_BEHIND) : found.start()]
        is_factory = found[0].startswith(b"create")
        if not _AFTER_RETURN_TYPE.search(before) if is_factory else _ADDS_A_PASS.search(before.rpartition(b";")[2]):
            line, counted = line + code.count(b"\n", counted, found.start()), found.start()
            first_lines.setdefault(decode(found[0] if is_factory else found[1]), line)
    return tuple(first_lines.items())
