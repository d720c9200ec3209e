"""Parses C++ with tree-sitter, after masking what that grammar misreads. Offsets are those of the original."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Parser, Tree

from pipeline_planner._base.locations import Span
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, directives

_EMPTY_DEFAULT = re.compile(rb"=\s*(\{\})(?=\s*[,)])")
# A macro that stands for whole declarations has no semicolon, and would be read as the start of the next one.
_DECLARING_MACRO = re.compile(rb"\n[A-Z][A-Z0-9_]+\([^(){};]*\)(?=[ \t]*\r?\n\s*[\w}])")
_MACRO = rb"[A-Z][A-Z0-9]*_[A-Z0-9_]+|[A-Z]{3,}"
_BEFORE_CLASS_NAME = re.compile(
    rb"(?:class|struct|union)\s+((?:(?:%s)(?:\([^(){};]*\))?\s+)+)(?!final\b)(?:\w+\s*(?:final\s*)?[:{]|[A-Z]\w*;)"
    % _MACRO
)
# Two words cannot both be the type, so the first is a macro: `EXPORT int f(`, `static INLINE T *g(`.
_BEFORE_DECLARATION = re.compile(
    rb"\n(?:(?:static|inline|extern) )*(%s)\s+" % _MACRO
    + rb"(?=(?!const [*&]|operator)\w[\w:]*+(?:<[^;{}()]*>)?[\s*&]+[\w:]+\s*[\w(=;])"
)
DEDUCTION_GUIDE = re.compile(rb"(?:template\s*<[^;{}()]*>\s*)?(?:explicit\s+)?\b(\w+)\([^;{}]*\)\s*->\s*\1\s*<[^;{}]*;")
_CONFLICT_MARKER = re.compile(rb"^(?:<{7} |={7}\r?$|>{7} )[^\n]*", re.MULTILINE)


class Masked(NamedTuple):
    text: bytes  # what tree-sitter is given
    code: bytes  # the same without comments and strings
    attributes: list[Span]  # the macros taken out that are part of a declaration
    statements: list[Span]  # and those that stand for whole statements or declarations


@cache
def language() -> Language:
    return Language(tree_sitter_cpp.language())


def parse_cpp(data: bytes, settings: CppSettings) -> Tree:
    """Parses C++, after masking what the grammar misreads. Preprocessor lines and the settings' macros are absent from
    the tree. A default `= {}` reads as `= 0`, and `decltype(a, b)` as `decltype(0)`."""
    return parse_masked(mask(data, settings).text)


def parse_masked(text: bytes) -> Tree:
    return Parser(language()).parse(text)


def mask(data: bytes, settings: CppSettings) -> Masked:
    code = blank_comments_and_strings(data)
    spans = [directive.span() for directive in directives(code)]
    if b"<<<<<<< " in code:
        spans += [marker.span() for marker in _CONFLICT_MARKER.finditer(code)]
    code = blank(code, spans)
    attributes, statements = _macros(code, settings)
    spans += attributes + statements
    code = blank(code, attributes + statements)
    text = bytearray(blank(data, spans))
    for default in _EMPTY_DEFAULT.finditer(code):
        text[default.start(1) : default.end(1)] = b"0 "
    for opening in (found.end() - 1 for found in re.finditer(rb"decltype\(", code)):
        if (closing := closing_bracket(code, opening)) and b"," in code[opening:closing]:
            text[opening + 2 : closing] = re.sub(rb"[^\n]", b" ", text[opening + 2 : closing])
            text[opening + 1] = ord("0")
    return Masked(bytes(text), code, attributes, statements)


def _macros(code: bytes, settings: CppSettings) -> tuple[list[Span], list[Span]]:
    """Finds the macros to mask: those that the settings name, and those that can be told by where they stand."""
    attributes = list(_macro_spans(code, settings.attribute_macros, with_arguments=False))
    statements = list(_macro_spans(code, settings.statement_macros, with_arguments=True))
    code = blank(code, attributes + statements)
    for macro in _DECLARING_MACRO.finditer(code):
        # `DEPRECATED("why")` directly above a declaration is an attribute of it.
        is_attribute = re.compile(rb'\w+\(\s*"[\s",]*\)[ \t]*\r?\n\w').match(code, macro.start() + 1)
        (attributes if is_attribute else statements).append(Span(macro.start() + 1, macro.end()))
    # The grammar has no deduction guides.
    for arrow in re.finditer(rb"\)\s*->\s*\w+\s*<", code):
        start = max(code.rfind(sign, 0, arrow.start()) for sign in (b";", b"{", b"}")) + 1
        guide = DEDUCTION_GUIDE.match(code, arrow.start() - len(code[start : arrow.start()].lstrip()))
        statements += [Span(*guide.span())] if guide else []
    for pattern in (_BEFORE_CLASS_NAME, _BEFORE_DECLARATION):
        attributes += [Span(*found.span(1)) for found in pattern.finditer(code)]
    return sorted(attributes), sorted(statements)


def _macro_spans(code: bytes, macros: Iterable[str], with_arguments: bool) -> Iterator[Span]:
    for macro in macros:
        pattern = re.compile(rb"%s\b(\s*\()?" % macro.encode())
        position = 0
        while found := pattern.search(code, position):
            position = found.end()
            if re.match(rb"\w", code[found.start() - 1 : found.start()]):
                continue
            if found[1] and with_arguments:
                if (closing := closing_bracket(code, position - 1)) is None:
                    break
                position = closing + 1
                yield Span(found.start(), position)
            else:
                yield Span(found.start(), found.start(1) if found[1] else position)
