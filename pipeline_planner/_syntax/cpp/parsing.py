"""Parses C++ with tree-sitter, after masking what that grammar misreads. Offsets are those of the original."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Parser, Tree

from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, directives

_EMPTY_DEFAULT = re.compile(rb"=\s*(\{\})(?=\s*[,)])")
# A macro that stands for whole declarations has no semicolon, and would be read as the start of the next one.
_DECLARING_MACRO = re.compile(rb"\n[A-Z][A-Z0-9_]+\([^(){};]*\)(?=[ \t]*\r?\n\s*[\w}])")
_CONFLICT_MARKER = re.compile(rb"^(?:<{7} |={7}\r?$|>{7} )[^\n]*", re.MULTILINE)


class Masked(NamedTuple):
    text: bytes  # what tree-sitter is given
    code: bytes  # the same without comments and strings


@cache
def language() -> Language:
    return Language(tree_sitter_cpp.language())


def parse_cpp(data: bytes, settings: CppSettings) -> Tree:
    """Preprocessor lines and the settings' macros are absent from the tree. A default `= {}` reads as `= 0`, and
    `decltype(a, b)` as `decltype(0)`."""
    return parse_masked(mask(data, settings).text)


def parse_masked(text: bytes) -> Tree:
    return Parser(language()).parse(text)


def mask(data: bytes, settings: CppSettings) -> Masked:
    code = blank_comments_and_strings(data)
    spans = [directive.span() for directive in directives(code)]
    if b"<<<<<<< " in code:
        spans += [marker.span() for marker in _CONFLICT_MARKER.finditer(code)]
    spans += list(_macro_spans(blank(code, spans), settings))
    spans += [macro.span() for macro in _DECLARING_MACRO.finditer(blank(code, spans))]
    code = blank(code, spans)
    text = bytearray(blank(data, spans))
    for default in _EMPTY_DEFAULT.finditer(code):
        text[default.start(1) : default.end(1)] = b"0 "
    for opening in (found.end() - 1 for found in re.finditer(rb"decltype\(", code)):
        if (closing := closing_bracket(code, opening)) and b"," in code[opening:closing]:
            text[opening + 2 : closing] = re.sub(rb"[^\n]", b" ", text[opening + 2 : closing])
            text[opening + 1] = ord("0")
    return Masked(bytes(text), code)


def _macro_spans(code: bytes, settings: CppSettings) -> Iterator[tuple[int, int]]:
    for macro in (*settings.attribute_macros, *settings.statement_macros):
        pattern = re.compile(rb"%s\b(\s*\()?" % macro.encode())
        position = 0
        while found := pattern.search(code, position):
            position = found.end()
            if re.match(rb"\w", code[found.start() - 1 : found.start()]):
                continue
            if found[1] and macro in settings.statement_macros:
                if (closing := closing_bracket(code, position - 1)) is None:
                    break
                position = closing + 1
                yield found.start(), position
            else:
                yield found.start(), found.start(1) if found[1] else position
