"""Reads a header's includes and declarations. Statements end at braces and semicolons, and bodies are skipped."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

from pipeline_planner._syntax.cpp.headers import statements

ExportKind = Literal[
    "class", "specialization", "forward", "function", "alias", "value", "macro", "namespace", "generated", "maybe"
]

# The namespace, the kind, the macro of the innermost `#ifdef`, and the names that an alias stands for or that a
# function takes. A plain tuple, because a move loads tens of thousands.
Export = tuple[str, ExportKind, str, tuple[str, ...]]

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|"(?<=R")([^\s()\\"]{0,16})\((?s:.*?)(?:\)\1"|\Z)
    |(?P<include>\#[ \t]*include[ \t]*"[^"\n]*")
    |"(?:[^"\\\n]++|\\(?s:.))*+"?|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,8}'""",
    re.VERBOSE,
)
_DIRECTIVE = r"\#[ \t]*(\w*)[ \t]*((?:[^\n\\]++|\\\r?\n?)*+)"
_TOKEN = re.compile(rf"[{{}};]|{_DIRECTIVE}")
_BRACE = re.compile(rf"[{{}}]|{_DIRECTIVE}")
_HEADER_NAME = re.compile(r'["<]([^">]+)')
_NOT_A_WORD = re.compile(r"\W")


class Inclusion(NamedTuple):
    spelled: str
    namespace: str  # around the directive
    macros: tuple[str, ...]  # defined since the include before


class HeaderSummary(NamedTuple):
    includes: tuple[Inclusion, ...]  # only those under no `#if`
    exports: dict[str, tuple[Export, ...]]  # what it declares in namespaces, by name
    results: dict[str, tuple[str, ...]]  # for each function and member, the other headers' types that it may give
    # Its operators, and its specializations of other headers' templates, that are for other headers' types alone:
    # each as the operator or the template, and then those types.
    extensions: tuple[tuple[str, ...], ...]


def read_header(data: bytes) -> HeaderSummary:
    code = _NOT_CODE.sub(lambda found: found["include"] or " ", data.removeprefix(b"\xef\xbb\xbf").decode("latin-1"))
    return _HeaderReader(code).summary()


class _HeaderReader:
    def __init__(self, code: str) -> None:
        self._code = code
        self._position = 0
        self._blocks: list[str | None] = []  # each open namespace in full; None for a class
        self._conditions: list[str | None] = []  # the macro of an `#ifdef`, "" for another `#if`, None for the guard
        self._is_first_directive = True
        self._macros: list[str] = []
        self._includes: list[Inclusion] = []
        self._exports: dict[str, dict[Export, None]] = defaultdict(dict)
        self._results: dict[str, set[str]] = defaultdict(set)
        self._extensions: set[tuple[str, ...]] = set()
        self._own_types: set[str] = set()

    def summary(self) -> HeaderSummary:
        self._read()
        own = self._own_types
        return HeaderSummary(
            tuple(self._includes),
            {name: tuple(exports) for name, exports in self._exports.items()},
            {name: tuple(sorted(types - own)) for name, types in self._results.items()},
            tuple(sorted(types for types in self._extensions if own.isdisjoint(types))),
        )

    def _read(self) -> None:
        head = ""
        while token := _TOKEN.search(self._code, self._position):
            head += self._code[self._position : token.start()]
            self._position = token.end()
            if token[1] is not None:
                self._directive(token[1], token[2])
            elif token[0] == "{" and head.count("(") > head.count(")"):
                self._skip_block()  # a default argument
            else:
                self._statement(head, token[0])
                head = ""

    def _statement(self, head: str, end: str) -> None:
        in_class = self._blocks[-1:] == [None]
        if not in_class:
            for name in statements.macro_arguments(head):
                self._export(name, "maybe")
        if end == "}":
            self._blocks[-1:] = []
            return
        head = statements.without_macros(head)
        if end == "{" and not in_class and (names := statements.namespace_opened(head)) is not None:
            self._open_namespace(names)
        elif found := statements.class_declared(head):
            self._class(found, end == "{", in_class)
        else:
            (self._member if in_class else self._declaration)(head)
            if end == "{":
                self._skip_block()

    def _open_namespace(self, names: list[str]) -> None:
        self._blocks.append(self._namespace)
        for name in names:
            self._export(name, "namespace")
            self._blocks[-1] = f"{self._namespace}::{name}".removeprefix("::")

    def _class(self, found: statements.ClassHead, has_body: bool, in_class: bool) -> None:
        if found.arguments is not None:
            self._extensions.add((found.name, *statements.type_names(found.arguments)))
        elif has_body:
            self._own_types.add(found.name)
        if in_class:
            self._results.setdefault(found.name, set())
        elif found.name and not found.is_qualified:
            defined: ExportKind = "class" if found.arguments is None else "specialization"
            self._export(found.name, defined if has_body else "forward")
        if has_body and found.key.startswith("enum"):
            body = self._skip_block()
            for name in statements.enumerators(body) if found.key == "enum" and not in_class else ():
                self._export(name, "value")
        elif has_body:
            self._blocks.append(None)

    def _member(self, head: str) -> None:
        if found := statements.alias_declared(head) or statements.value_declared(head):
            self._results[found.name].update(statements.type_names(found.type))

    def _declaration(self, head: str) -> None:
        if found := statements.operator_declared(head):
            self._extensions.add((found.name, *statements.type_names(found.parameters or "")))
        elif found := statements.alias_declared(head):
            self._export(found.name, "alias", statements.qualified_names(found.type))
        elif (found := statements.value_declared(head)) and found.type.strip() and not found.type.endswith("::"):
            self._results[found.name].update(statements.type_names(found.type))
            kind: ExportKind = "value" if found.parameters is None else "function"
            self._export(found.name, kind, statements.type_names(found.parameters or ""))

    def _directive(self, name: str, rest: str) -> None:
        word = _NOT_A_WORD.split(rest, 1)[0]
        if name.startswith("if"):
            is_guard = self._is_first_directive and name == "ifndef"
            self._conditions.append(None if is_guard else word if name == "ifdef" else "")
        elif name == "endif":
            self._conditions[-1:] = []
        elif name.startswith("el"):
            self._conditions[-1:] = [""]
        elif name == "define":
            self._macros.append(word)
            self._exports[word][("", "macro", "", ())] = None
        elif name == "undef":
            self._exports.get(word, {}).pop(("", "macro", "", ()), None)
        elif name == "include" and (header := _HEADER_NAME.match(rest)):
            if all(condition is None for condition in self._conditions) and self._blocks[-1:] != [None]:
                self._includes.append(Inclusion(header[1], self._namespace, tuple(self._macros)))
            self._macros.clear()
        self._is_first_directive = False

    def _skip_block(self) -> str:
        """Passes the brace that closes the one just read, and returns what lay between."""
        start, depth = self._position, 1
        self._position = len(self._code)
        for token in _BRACE.finditer(self._code, start):
            if token[1] is not None:
                if token[1] != "include":
                    self._directive(token[1], token[2])
            elif (depth := depth + (1 if token[0] == "{" else -1)) == 0:
                self._position = token.end()
                break
        return self._code[start : self._position - 1]

    def _export(self, name: str, kind: ExportKind, names: tuple[str, ...] = ()) -> None:
        guard = next(filter(None, reversed(self._conditions)), "")
        self._exports[name][(self._namespace, kind, guard, names)] = None

    @property
    def _namespace(self) -> str:
        return next((block for block in reversed(self._blocks) if block is not None), "")
