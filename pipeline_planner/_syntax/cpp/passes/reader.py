"""Finds `GEN_PASS_*` sections, pass classes and the functions that make them.

Parsing every pass's source would take seconds, so patterns choose excerpts, and the item tree is read of those alone.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Span, decode, line_at
from pipeline_planner._syntax.cpp.conditionals import enclosing, with_one_branch
from pipeline_planner._syntax.cpp.namespaces import Namespace, qualified_scope, read_braces, scope_at
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.scan import Scan, directives_in
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, directives

_SIGNS_OF_A_PASS = (b"GEN_PASS_", b"runOnOperation", b"PassWrapper")
_DERIVED_CLASSES = [re.compile(rb"%s\s[\w\s]{1,200}+:([^;{}()]{1,400}+)\{" % key) for key in (b"class", b"struct")]
_MAKING_FUNCTION = re.compile(rb"create\w++\s*+\([^{};]{0,600}+(\{)[^{}]{0,600}?make_unique\s*<\s*(?:\w*+::)*+(\w+)")
_GENERATED_BASE = re.compile(rb"\b(\w+)Base\b")
_PASS_BASE = re.compile(rb"\b(Operation|Interface)Pass\s*<\s*([\w:]*)|\bPassWrapper\s*<")
_LITERALS = rb'((?:\s*+"(?:[^"\\\n]|\\.)*+")++)'
_RETURNED = rb"\A\{\s*return" + _LITERALS
_OPTION = re.compile(rb"\b(List)?Option\s*<([^;{}]{1,200}?)>\s*(\w+)\s*\{\s*\*this\s*," + _LITERALS)
_INITIAL = re.compile(rb"\binit\s*\(((?:[^()]|\([^()]*\))*+)\)")


class GeneratedSection(NamedTuple):
    """An include of a generated file, with the `GEN_PASS_*` macros that select its contents."""

    macros: tuple[str, ...]
    spelled: str
    namespace: str


class PassOption(NamedTuple):
    name: str  # of the C++ field
    argument: str  # its key in a textual pipeline
    type: str
    default: str  # a C++ expression, or empty
    description: str
    is_list: bool = False
    extra: str = ""  # further `llvm::cl` modifiers, such as the values of an enum


class HandWritten(NamedTuple):
    line: int
    span: Span  # of the class
    flag: str
    summary: str
    anchor: str
    on_interface: bool
    options: tuple[PassOption, ...]
    dependent_dialects: tuple[str, ...]


class PassClass(NamedTuple):
    name: str
    namespace: str
    generated_bases: tuple[str, ...]  # `Foo` for a base `impl::FooBase<…>`, or one that is given `FooBase`
    hand_written: HandWritten | None


class PassCode(NamedTuple):
    sections: tuple[GeneratedSection, ...]
    classes: tuple[PassClass, ...]
    factories: tuple[tuple[str, str], ...]  # a qualified function, and the class that it makes


def read_pass_code(data: bytes) -> PassCode | None:
    if not any(sign in data for sign in _SIGNS_OF_A_PASS):
        return None
    code = blank_comments_and_strings(data)
    found = list(directives(code))
    code, scan = blank(code, (directive.span() for directive in found)), directives_in(data, found)
    balanced = code if code.count(b"{") == code.count(b"}") else with_one_branch(code, scan.conditionals)
    file = _PassFile(data, code, scan, read_braces(balanced).namespaces)
    return PassCode(tuple(_sections(file)), tuple(_classes(file)), tuple(_factories(file)))


class _PassFile(NamedTuple):
    data: bytes
    code: bytes  # without comments, strings and directives
    scan: Scan
    namespaces: tuple[Namespace, ...]

    def item(self, start: int, end: int, closing: bytes) -> Declaration | None:
        """What an excerpt declares once `closing` completes it, with offsets from `start`. None under `#if 0`."""
        from pipeline_planner._syntax.cpp.items import read_outline

        if any(branch.is_dead for branch in enclosing(self.scan.conditionals, end)):
            return None
        found = read_outline(self.data[start:end] + closing, CppSettings()).declarations
        return found[-1]._replace(scope=scope_at(self.namespaces, end - 1)) if found and found[-1].name else None


def _sections(file: _PassFile) -> Iterator[GeneratedSection]:
    macros: list[str] = []
    for include in file.scan.includes:
        macros += [name for name in include.macros if name.startswith("GEN_PASS_")]
        if macros and include.spelled.endswith(".inc"):
            yield GeneratedSection(
                tuple(macros), include.spelled, "::".join(scope_at(file.namespaces, include.span.start))
            )
            macros = []


def _classes(file: _PassFile) -> Iterator[PassClass]:
    heads = (match for pattern in _DERIVED_CLASSES for match in pattern.finditer(file.code))
    for match in sorted(heads, key=re.Match.start):
        generated = tuple(decode(name) for name in _GENERATED_BASE.findall(match[1]))
        bases = [] if b"Base<" in match[1] else list(_PASS_BASE.finditer(match[1]))
        closing = closing_bracket(file.code, match.end() - 1) if bases else None
        span = Span(match.start(), closing + 1 if closing else match.end())
        if (generated or bases) and (item := file.item(*span, b";" if closing else b"};")):
            written = _hand_written(file, item, span, bases[-1]) if bases else None
            yield PassClass(item.name, "::".join(item.scope), generated, written)


def _factories(file: _PassFile) -> Iterator[tuple[str, str]]:
    for match in _MAKING_FUNCTION.finditer(file.code) if b"make_unique" in file.code else ():
        start = max(file.code.rfind(mark, 0, match.start()) for mark in (b";", b"{", b"}")) + 1
        start = match.start() - len(file.code[start : match.start()].lstrip())
        if (item := file.item(start, match.end(1), b"}")) and item.kind == "function":
            yield "::".join((*qualified_scope(item.scope, item.qualifier), item.name)), decode(match[2])


def _hand_written(file: _PassFile, item: Declaration, span: Span, base: re.Match[bytes]) -> HandWritten:
    """Reads a pass class that has no TableGen record."""
    text, code = span.of(file.data), span.of(file.code)
    bodies = {member.name: member.body for member in item.children if member.kind == "function" and member.body}
    flag, summary, inserted = (
        bodies.get(f"get{n}", Span(0, 0)) for n in ("Argument", "Description", "DependentDialects")
    )
    fields = (member.span.of(text) for member in item.children if member.kind == "variable")
    return HandWritten(
        line=line_at(file.data, span.start),
        span=span,
        flag=_literal_after(_RETURNED, flag.of(text)),
        summary=_literal_after(_RETURNED, summary.of(text)),
        anchor=decode(base[2] or b"").replace("void", ""),
        on_interface=base[1] == b"Interface",
        options=tuple(_option(match, field[match.end() :]) for field in fields if (match := _OPTION.search(field))),
        dependent_dialects=tuple(map(decode, re.findall(rb"(?<![\w:])[\w:]+Dialect\b", inserted.of(code)))),
    )


def _option(match: re.Match[bytes], modifiers: bytes) -> PassOption:
    initial = _INITIAL.search(modifiers)
    return PassOption(
        name=decode(match[3]),
        argument=_joined(match[4]),
        type=decode(match[2].strip()),
        default=decode(initial[1].strip()) if initial else "",
        description=_literal_after(rb"\bdesc\s*\(" + _LITERALS, modifiers),
        is_list=bool(match[1]),
    )


def _literal_after(pattern: bytes, text: bytes) -> str:
    match = re.search(pattern, text)
    return _joined(match[1]) if match else ""


def _joined(literals: bytes) -> str:
    return decode(b"".join(re.findall(rb'"((?:[^"\\]|\\.)*)"', literals)).replace(b'\\"', b'"'))
