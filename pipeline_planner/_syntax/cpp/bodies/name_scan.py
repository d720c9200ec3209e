"""A quick look at a file without parsing it, to decide whether a question needs to parse it."""

import re
from typing import NamedTuple

from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_TYPE = re.compile(rb"\n[ \t]*(?:struct|class|enum class|enum|using) (\w+)(?= ?(?:[:{=\r\n]|final))")
# Only what starts in the first column: a member or an indented declaration is found through its struct or its header.
_TOP_LEVEL = re.compile(rb"\n(?!namespace |using |class |struct |enum )([A-Za-z:][^\n(={;]{0,200}+)[(={;]")
_AFTER_TYPE = re.compile(rb"\b(?:void|bool|LogicalResult)\s++(\w++)\(")
_FLAG = re.compile(rb'(?:cl::|\.)(?:opt|list|\w*Opt|\w*Level)\b[^;"(){}]{0,300}+[({]\s*"([\w.-]+)"')
_MANAGER_REFERENCE = re.compile(rb"(?:PassManager\s*+&?|auto\s*+&)\s*+(\w++)")
_MANAGER_BY_VALUE = re.compile(rb"OpPassManager\s++\w++\s*+[,)]")
_INITIALISED_FROM = re.compile(
    rb"(?:auto|PassManager)\s++\w++\s*+[=({]\s*+\*?(\w++)(?:\s*+[;)}]|([^;{]{0,200}?\bnest))"
)
_ALIAS = re.compile(rb"using (\w++)\s*+=\s*+(?:\w*+::)*+(\w++)<")
_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w++)(?=[ \t]*[^\s/])")
_REGISTRATION = re.compile(rb"(?<![\w:])(?:::)?((?:\w++::)*+register\w++)\s*+\(\s*+\)\s*+;")
_LAST_WORD = re.compile(rb"(?<!\w)(?:\w++::)?\w++$")


class NameScan(NamedTuple):
    is_interesting: bool
    names: str  # that it probably declares, separated by spaces; with its qualifier, as in `Class::name`
    aliases: tuple[tuple[str, str], ...]  # `using First = a::Second<...>`
    macros: tuple[str, ...]  # those that stand for something


def holds_any(data: bytes, patterns: tuple[str, ...]) -> bool:
    """Whether one of these regular expressions matches. Searching for each is much quicker than for their union."""
    return any(re.search(pattern.encode(), data) for pattern in patterns)


def read_name_scan(data: bytes, interesting: tuple[str, ...]) -> NameScan:
    """Scans a file for the names that it may declare, without parsing it. `interesting` are regular expressions to look
    for."""
    text = b"\n" + data
    names = _TYPE.findall(text)
    heads = (head.rstrip().rpartition(b" ")[2] for head in _TOP_LEVEL.findall(text))
    names += (word[0] for head in heads if (word := _LAST_WORD.search(head)))
    if is_interesting := holds_any(data, interesting):
        names += _AFTER_TYPE.findall(data)
    aliases = tuple((name.decode(), target.decode()) for name, target in _ALIAS.findall(data))
    macros = tuple(name.decode() for name in _MACRO.findall(data))
    return NameScan(is_interesting, b" ".join(dict.fromkeys(names)).decode(), aliases, macros)


def read_flag_names(data: bytes) -> tuple[str, ...]:
    """The first strings of what looks like `cl::opt<T> name("flag"` or `binder.opt<T>("flag"`."""
    return tuple(name.decode() for name in _FLAG.findall(data)) if b"cl::" in data else ()


def read_registration_calls(data: bytes) -> tuple[str, ...]:
    """The functions in what looks like `a::registerFoo();`."""
    code = blank_comments_and_strings(data) if b"register" in data else b""
    return tuple(name.decode() for name in _REGISTRATION.findall(code))


def read_possible_copies(data: bytes) -> tuple[int, ...]:
    """The offsets of the variables and parameters that may be copies of a pass manager."""
    if b"PassManager" not in data:
        return ()
    managers = {*_MANAGER_REFERENCE.findall(data)}
    variables = (match for match in _INITIALISED_FROM.finditer(data) if match[2] or match[1] in managers)
    return tuple(match.start() for match in (*variables, *_MANAGER_BY_VALUE.finditer(data)))
