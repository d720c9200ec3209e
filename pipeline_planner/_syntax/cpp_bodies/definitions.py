"""Reads what a file defines: functions, variables, structs, enums and aliases."""

import re
from typing import Any, Literal, NamedTuple

from tree_sitter import Node as Parsed

from pipeline_planner._base.locations import Problem, line_at
from pipeline_planner._syntax.cpp.namespaces import Namespace, innermost, qualified_scope, read_braces, split_name
from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.parsing import mask, parse_cpp, parse_masked
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank
from pipeline_planner._syntax.cpp_bodies.conditionals import Conditional, find_conditionals
from pipeline_planner._syntax.cpp_bodies.convert import MAX_NESTING, Converter, inner_declarator
from pipeline_planner._syntax.cpp_bodies.nodes import NOTHING, Node

UNREAD = "unread"

_ADDS_PASS = re.compile(rb"[.>]add\w*Pass")
_CONSEQUENCE = ", so a pipeline may lack some passes"
_TRANSPARENT = frozenset({"template_declaration", "ERROR"})


class Definition(NamedTuple):
    """`type` is a function's return type, or what an alias stands for. `members` are a function's parameters, a
    struct's fields or an enum's enumerators. `value` is a function's body (`UNREAD` until `read_body`, None for a
    mere declaration) or a variable's declaration. `bases` are a struct's, or a constructor's initialisers."""

    kind: Literal["function", "variable", "struct", "enum", "alias"]
    name: str
    scope: str  # the namespaces and classes around it
    start: int
    line: int
    is_private: bool  # to its file
    type: Node = NOTHING
    members: tuple[Node, ...] = ()
    value: Node | None = None
    bases: tuple[Node, ...] = ()
    templates: tuple[str, ...] = ()

    @property
    def qualified(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name


class Definitions(NamedTuple):
    by_name: dict[str, list[Definition]]
    used_namespaces: tuple[str, ...]
    conditionals: tuple[Conditional, ...]
    problems: tuple[Problem, ...]


class _Place(NamedTuple):
    scope: str = ""
    is_private: bool = False
    in_class: bool = False
    templates: tuple[str, ...] = ()
    depth: int = 0

    def inside(self, name: str) -> str:
        return "::".join(filter(None, (self.scope, name)))


def read_definitions(data: bytes, settings: CppSettings, interesting: str) -> Definitions:
    """Only the functions that the regular expression `interesting` matches get their bodies."""
    masked = mask(data, settings)
    braces = read_braces(masked.code)
    # Namespaces are found by their braces and hidden from the parser, which loses a whole one to a single error.
    text, code = (blank(each, braces.wrappers) for each in masked[:2])
    # Without its last braces, all of a half-written function would be lost.
    closing = b"}" * min(code.count(b"{") - code.count(b"}"), MAX_NESTING)
    reader = _Reader(data, re.compile(interesting.encode()), braces.namespaces)
    reader.read_all(parse_masked(text + closing).root_node, _Place())
    if braces.fault and _ADDS_PASS.search(code):
        offset, cause = braces.fault
        reader.problems.append(Problem(line_at(data, offset), cause + _CONSEQUENCE))
    problems = (*reader.problems, *read_directives(data).problems)
    return Definitions(reader.by_name, tuple(dict.fromkeys(reader.used_namespaces)), find_conditionals(data), problems)


def read_body(data: bytes, settings: CppSettings, start: int, end: int) -> Node:
    """The block from `start` to `end`, parsed on its own."""
    lines = data.count(b"\n", 0, start)
    alone = b" " * (start - lines) + b"\n" * lines + data[start:end]
    return Converter(data, lambda _: None).convert(next(iter(parts(parse_cpp(alone, settings).root_node)), None))


class _Reader:
    def __init__(self, data: bytes, interesting: re.Pattern[bytes], namespaces: tuple[Namespace, ...]) -> None:
        self._namespaces = namespaces
        self.by_name: dict[str, list[Definition]] = {}
        self.used_namespaces: list[str] = []
        self.problems: list[Problem] = []
        self._data = data
        self._interesting = interesting
        self._place = _Place()
        self._convert = Converter(data, self._read_local_type)

    def read_all(self, parent: Parsed | None, place: _Place) -> None:
        if place.depth < MAX_NESTING:
            for parsed in parts(parent):
                if not place.in_class:
                    around = innermost(self._namespaces, parsed.start_byte)
                    place = place._replace(
                        scope="::".join(around.scope) if around else "", is_private=bool(around and around.anonymous)
                    )
                self._read(parsed, place._replace(depth=place.depth + 1))

    def _read_local_type(self, parsed: Parsed) -> None:
        place = self._place
        self._read(parsed, place._replace(depth=place.depth + 1))
        self._place = place

    def _read(self, parsed: Parsed, place: _Place) -> None:
        self._place = place
        name = parsed.child_by_field_name("name")
        match parsed.type:
            case "function_definition" | "declaration" | "field_declaration":
                self._read_declaration(parsed, place)
            case "struct_specifier" | "class_specifier" if name and parsed.child_by_field_name("body"):
                self._read_struct(parsed, self._convert.name(name).text, place)
            case "enum_specifier" if parsed.child_by_field_name("body"):
                self._read_enum(parsed, self._convert.name(name).text if name else "", place)
            case "alias_declaration" if name:
                self._add("alias", self._convert.text(name), parsed, place, type=self._convert.field(parsed, "type"))
            case "namespace_alias_definition" if name:
                target = self._convert.node(parsed, "name", "".join(self._convert.text(parts(parsed)[-1]).split()))
                self._add("alias", self._convert.text(name), parsed, place, type=target)
            case "using_declaration" if not place.in_class and parts(parsed):
                self._read_using(parsed, place)
            case kind if kind in _TRANSPARENT:
                if kind == "ERROR" and _ADDS_PASS.search(self._data, parsed.start_byte, parsed.end_byte):
                    self.problems.append(Problem(parsed.start_point[0] + 1, f"this code does not parse{_CONSEQUENCE}"))
                declared = parts(parsed.child_by_field_name("parameters"))
                templates = tuple(self._convert.text(parts(p)[-1]) for p in declared if parts(p))
                self.read_all(parsed, place._replace(templates=templates))

    def _add(self, kind: Any, spelled: str, parsed: Parsed, place: _Place, **fields: Any) -> None:
        qualifier, _, name = spelled.rpartition("::")
        around = () if qualifier.startswith("::") else split_name(place.scope)
        scope = "::".join(qualified_scope(around, split_name(qualifier)))
        found = Definition(kind, name, scope, parsed.start_byte, parsed.start_point[0] + 1, place.is_private, **fields)
        self.by_name.setdefault(name, []).append(found)

    def _read_using(self, parsed: Parsed, place: _Place) -> None:
        target = self._convert.convert(parts(parsed)[-1])
        if any(child.type == "namespace" for child in parsed.children):
            self.used_namespaces.append(target.text)
        else:
            self._add("alias", target.text.rpartition("::")[2], parsed, place, type=target)

    def _read_declaration(self, parsed: Parsed, place: _Place) -> None:
        is_static = self._is_static(parsed)
        place = place._replace(is_private=place.is_private or (is_static and not place.in_class))
        function = _function_declarator(parsed)
        if function and (parsed.type == "function_definition" or _declares_parameters(function, is_static, place)):
            self._read_function(parsed, function, place)
        elif is_static or not place.in_class:
            for variable in self._convert.variables(parsed):
                self._add("variable", variable.text, parsed, place, value=variable)

    def _read_function(self, parsed: Parsed, declarator: Parsed, place: _Place) -> None:
        convert = self._convert
        name = convert.name(
            inner_declarator(declarator) or declarator if declarator.type == "function_declarator" else declarator
        )
        body, value = parsed.child_by_field_name("body"), None
        if body:
            is_kept = self._interesting.search(self._data, parsed.start_byte, parsed.end_byte)
            self._place = place._replace(in_class=False, is_private=True, templates=())
            value = convert.convert(body) if is_kept else convert.node(body, UNREAD)
        listed = (item for part in parts(parsed) if part.type == "field_initializer_list" for item in parts(part))
        initialisers = tuple(
            convert.node(item, "chain", "", convert.convert(parts(item)[0]), convert.initialiser(parts(item)[-1]))
            for item in listed
            if len(parts(item)) > 1
        )
        is_indirect = declarator != parsed.child_by_field_name("declarator")
        result = convert.field(parsed, "type")._replace(traits=("indirect",) if is_indirect else ())
        signature = {"type": result, "members": convert.parameters(declarator)}
        self._add(
            "function",
            name.text,
            parsed,
            place,
            **signature,
            value=value,
            bases=initialisers,
            templates=place.templates,
        )

    def _read_struct(self, parsed: Parsed, name: str, place: _Place) -> None:
        body = parsed.child_by_field_name("body")
        inherited = (base for part in parts(parsed) if part.type == "base_class_clause" for base in parts(part))
        bases = tuple(self._convert.convert(base) for base in inherited if base.type != "access_specifier")
        inside = _Place(place.inside(name), place.is_private, in_class=True, depth=place.depth)
        fields: list[Node] = []
        for member in parts(body) if place.depth < MAX_NESTING else ():
            if member.type == "field_declaration" and not _function_declarator(member) and not self._is_static(member):
                self._place = inside
                fields += self._convert.variables(member)
        self._add("struct", name, parsed, place, members=tuple(fields), bases=bases)
        self.read_all(body, inside)

    def _read_enum(self, parsed: Parsed, name: str, place: _Place) -> None:
        convert = self._convert
        listed = (item for item in parts(parsed.child_by_field_name("body")) if item.type == "enumerator")
        members = tuple(
            convert.node(e, "declare", convert.field(e, "name").text, convert.field(e, "value")) for e in listed
        )
        self._add("enum", name, parsed, place, members=members)

    def _is_static(self, parsed: Parsed) -> bool:
        return any(c.type == "storage_class_specifier" and self._convert.text(c) == "static" for c in parsed.children)


def _function_declarator(parsed: Parsed) -> Parsed | None:
    declarator = parsed.child_by_field_name("declarator")
    while declarator and declarator.type in ("reference_declarator", "pointer_declarator"):
        declarator = inner_declarator(declarator)
    if declarator and parsed.type == "function_definition":
        return declarator
    return declarator if declarator and declarator.type == "function_declarator" else None


def _declares_parameters(declarator: Parsed, is_static: bool, place: _Place) -> bool:
    """Tells `static T f(U u);` from `static T variable(argument);`."""
    parameters = parts(declarator.child_by_field_name("parameters"))
    return (
        place.in_class
        or not is_static
        or not parameters
        or any(p.child_by_field_name("declarator") for p in parameters)
    )
