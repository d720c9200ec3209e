"""Quick readings, without a parse, of where C++ names passes and flags."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import Lines, decode
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_ADDS_A_PASS = re.compile(rb"add\w{0,40}Pass")
_RETURNS_A_PASS = re.compile(rb"return (?:\w+::)*+create\w{0,200}Pass\(")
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
    """The factories that a file calls to add or return a pass, and the classes that it hands to an `addPass`, each
    with its first line. One overload of a factory that returns the result of another does not count."""
    if not _ADDS_A_PASS.search(data) and not _RETURNS_A_PASS.search(data):
        return ()
    code = blank_comments_and_strings(data)
    first_lines: dict[str, int] = {}
    declared = set()
    lines = Lines(code)
    for found in _FACTORY.finditer(code):
        before = code[max(0, found.start() - _LOOK_BEHIND) : found.start()]
        is_factory, statement = found[0].startswith(b"create"), before.rpartition(b";")[2]
        name = decode(found[0] if is_factory else found[1])
        if is_factory and _AFTER_RETURN_TYPE.search(before):
            declared.add(name)
        elif _ADDS_A_PASS.search(statement) or (is_factory and not (name in declared and b"return" in statement)):
            first_lines.setdefault(name, lines.at(found.start()))
    return tuple(first_lines.items())
