"""Finds `GEN_PASS_*` sections, pass classes and the functions that make them."""

import re
from bisect import bisect_right
from typing import NamedTuple

from pipeline_planner._base.locations import Span, decode
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_SIGNS_OF_A_PASS = (b"GEN_PASS_", b"runOnOperation", b"PassWrapper")
_BRACE = re.compile(rb"namespace\s*+([\w:]*+)\s*+\{|[{}]")
_DIRECTIVE = re.compile(rb'#[ \t]*(?:define[ \t]+(GEN_PASS_\w+)|include[ \t]*["<]([^">\n]+\.inc)[">])')
_CLASS = re.compile(rb"(?:class|struct)\s++(\w++)\s*+(?:final\s*+)?:([^;{}()]{1,400}+)\{")
_GENERATED_BASE = re.compile(rb"\b(\w+)Base\b")
_PASS_BASE = re.compile(rb"\b(Operation|Interface)Pass\s*<\s*([\w:]*)|\bPassWrapper\s*<")
_FACTORY = re.compile(rb"(create\w++)\s*+\([^{};]{0,600}+\{[^{}]{0,600}?make_unique\s*<\s*(?:\w*+::)*+(\w+)")
_LITERALS = rb'((?:\s*+"(?:[^"\\\n]|\\.)*+")++)'
_RETURNED = rb"\s*\(\s*\)[\w\s]{0,40}\{\s*return" + _LITERALS
_OPTION = re.compile(rb"\b(List)?Option\s*<([^;{}]{1,200}?)>\s*(\w+)\s*\{\s*\*this\s*," + _LITERALS)
_INITIAL = re.compile(rb"\binit\s*\(((?:[^()]|\([^()]*\))*+)\)")
_INSERTED = re.compile(rb"getDependentDialects[^{};]{0,200}\{([^{}]*)")
_LONGEST_NAMESPACE = 1000


class Section(NamedTuple):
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
    flag: str
    summary: str
    anchor: str
    on_interface: bool
    options: tuple[PassOption, ...]
    dependent_dialects: tuple[str, ...]


class PassClass(NamedTuple):
    name: str
    namespace: str
    line: int
    span: Span  # of the whole class if it is written by hand, else of its head
    generated_bases: tuple[str, ...]  # `Foo` for a base `impl::FooBase<…>`, or one that is given `FooBase`
    hand_written: HandWritten | None


class PassCode(NamedTuple):
    sections: tuple[Section, ...]
    classes: tuple[PassClass, ...]
    factories: tuple[tuple[str, str], ...]  # a qualified function, and the class that it makes


def read_pass_code(data: bytes) -> PassCode | None:
    if not any(sign in data for sign in _SIGNS_OF_A_PASS):
        return None
    code = blank_comments_and_strings(data)
    scopes = _Scopes(code)
    factories = tuple(
        (f"{scopes.namespace_at(match.start())}::{decode(match[1])}".lstrip(":"), decode(match[2]))
        for match in (_FACTORY.finditer(code) if b"make_unique" in code else ())
    )
    return PassCode(_sections(data, code, scopes), _classes(data, code, scopes), factories)


class _Scopes:
    """Matches the braces of code whose comments and literals are blank, only as far as it is asked about."""

    def __init__(self, code: bytes) -> None:
        self._braces = _BRACE.finditer(code)
        self._position = 0
        self._opened: list[tuple[int, str | None]] = []  # with the namespace to go back to, if it opens one
        self._closers: dict[int, int] = {}
        self._offsets, self._namespaces = [0], [""]

    def namespace_at(self, offset: int) -> str:
        while self._position <= offset and self._advance():
            pass
        return self._namespaces[bisect_right(self._offsets, offset) - 1]

    def end_of(self, brace: int) -> int:
        while brace not in self._closers and self._advance():
            pass
        return self._closers.get(brace, brace + 1)

    def _advance(self) -> bool:
        match = next(self._braces, None)
        if match is None:
            return False
        self._position = match.end()
        if match[0] == b"{":
            self._opened.append((match.start(), None))
        elif match[0] != b"}":
            outer = self._namespaces[-1]
            self._opened.append((match.end() - 1, outer))
            self._enter(match.end(), f"{outer}::{decode(match[1])}".strip(":")[:_LONGEST_NAMESPACE])
        elif self._opened:
            start, restored = self._opened.pop()
            self._closers[start] = match.end()
            if restored is not None:
                self._enter(match.end(), restored)
        return True

    def _enter(self, offset: int, namespace: str) -> None:
        self._offsets.append(offset)
        self._namespaces.append(namespace)


def _sections(data: bytes, code: bytes, scopes: _Scopes) -> tuple[Section, ...]:
    sections: list[Section] = []
    macros: list[str] = []
    for match in _DIRECTIVE.finditer(data):
        if code[match.start()] != ord("#"):
            continue
        if match[1]:
            macros.append(decode(match[1]))
        elif macros:
            sections.append(Section(tuple(macros), decode(match[2]), scopes.namespace_at(match.start())))
            macros = []
    return tuple(sections)


def _classes(data: bytes, code: bytes, scopes: _Scopes) -> tuple[PassClass, ...]:
    classes = []
    line, counted_to = 1, 0
    for match in _CLASS.finditer(code):
        generated = tuple(decode(name) for name in _GENERATED_BASE.findall(match[2]))
        bases = [] if b"Base<" in match[2] else list(_PASS_BASE.finditer(match[2]))
        if generated or bases:
            line, counted_to = line + code.count(b"\n", counted_to, match.start()), match.start()
            span = Span(match.start(), scopes.end_of(match.end() - 1) if bases else match.end())
            written = _hand_written(span.of(data), span.of(code), bases[-1]) if bases else None
            classes.append(PassClass(decode(match[1]), scopes.namespace_at(span.start), line, span, generated, written))
    return tuple(classes)


def _hand_written(body: bytes, code: bytes, base: re.Match[bytes]) -> HandWritten:
    inserted = _INSERTED.search(code)
    return HandWritten(
        flag=_literal_after(b"getArgument" + _RETURNED, body),
        summary=_literal_after(b"getDescription" + _RETURNED, body),
        anchor=decode(base[2] or b"").replace("void", ""),
        on_interface=base[1] == b"Interface",
        options=tuple(
            _option(match, body[match.end() : code.find(b";", match.end())]) for match in _OPTION.finditer(body)
        ),
        dependent_dialects=tuple(
            map(decode, re.findall(rb"(?<![\w:])[\w:]+Dialect\b", inserted[1] if inserted else b""))
        ),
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
