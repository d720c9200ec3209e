"""Gives the items of a file the types, parameters and bodies that evaluating them takes."""

import re
from collections.abc import Iterable
from typing import Any, Final, Literal, NamedTuple

from tree_sitter import Node as Parsed

from pipeline_planner._base.locations import Problem, line_at
from pipeline_planner._syntax.cpp.bodies.convert import MAX_NESTING, Converter, inner_declarator
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, last_name
from pipeline_planner._syntax.cpp.conditionals import Conditional
from pipeline_planner._syntax.cpp.items import ItemReader, Parse, parse_flat
from pipeline_planner._syntax.cpp.namespaces import Scope, qualified_scope, split_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.parsing import parse_cpp
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.settings import CppSettings

DefinitionKind = Literal["function", "variable", "struct", "enum", "alias"]

UNREAD: Final = "unread"

_ADDS_PASS = re.compile(rb"[.>]add\w*Pass")
_CONSEQUENCE = ", so a pipeline may lack some passes"
_DECLARATIONS = ("function_definition", "declaration", "field_declaration", "type_definition")
# The nodes that declare each kind of item.
_SYNTAX = {
    "function": _DECLARATIONS,
    "variable": _DECLARATIONS,
    "macro": ("function_definition",),
    "class": ("struct_specifier", "class_specifier", "union_specifier"),
    "enum": ("enum_specifier",),
    "alias": ("alias_declaration", "type_definition"),
    "namespace-alias": ("namespace_alias_definition",),
    "using": ("using_declaration",),
}


class Definition(NamedTuple):
    """A function, variable, struct, enum or alias, as the evaluator needs it. `type` is a function's return type, or
    what an alias stands for. `members` are a function's parameters, a struct's fields or an enum's enumerators. `value`
    is a function's body (`UNREAD` until `read_body`, None for a mere declaration) or a variable's declaration. `bases`
    are a struct's, or a constructor's initialisers."""

    kind: DefinitionKind
    name: str
    scope: str  # the namespaces and classes around it
    start: int
    line: int
    is_private: bool  # to its file
    type: BodyNode = NOTHING
    members: tuple[BodyNode, ...] = ()
    value: BodyNode | None = None
    bases: tuple[BodyNode, ...] = ()
    templates: tuple[str, ...] = ()
    item: Declaration | None = None  # where lookup needs it: for an alias, and for a name that has a qualifier
    has_local_names: bool = False  # its body declares types or uses namespaces, which lie in a scope of its name

    @property
    def qualified(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name


class Definitions(NamedTuple):
    by_name: dict[str, list[Definition]]
    using_namespaces: tuple[tuple[Scope, Scope], ...]  # where each is written, and what it names
    conditionals: tuple[Conditional, ...]
    problems: tuple[Problem, ...]


def read_definitions(data: bytes, settings: CppSettings, interesting: str) -> Definitions:
    """Reads the definitions of a file. Only the functions that the regular expression `interesting` matches get their
    bodies."""
    scan, parse = read_directives(data), parse_flat(data, settings)
    code, fault = parse.masked.code, parse.braces.fault
    problems = [Problem(line_at(data, fault[0]), fault[1] + _CONSEQUENCE)] if fault and _ADDS_PASS.search(code) else []
    if 0 < (unclosed := code.count(b"{") - code.count(b"}")) <= MAX_NESTING:
        # Without its last braces, all of a half-written function would be lost.
        data += b"\n" + b"}" * unclosed
        parse = parse_flat(data, settings)
    reader = _Reader(data, parse, re.compile(interesting.encode()))
    reader.read_file()
    directives = tuple(dict.fromkeys(reader.using_namespaces))
    return Definitions(reader.by_name, directives, scan.conditionals, (*reader.problems, *problems, *scan.problems))


def read_body(data: bytes, settings: CppSettings, start: int, end: int) -> BodyNode:
    """The block from `start` to `end`, parsed on its own."""
    lines = data.count(b"\n", 0, start)
    alone = b" " * (start - lines) + b"\n" * lines + data[start:end]
    return Converter(data, lambda _: None).convert(next(iter(parts(parse_cpp(alone, settings).root_node)), None))


class _Reader:
    def __init__(self, data: bytes, parse: Parse, interesting: re.Pattern[bytes]) -> None:
        self.by_name: dict[str, list[Definition]] = {}
        self.using_namespaces: list[tuple[Scope, Scope]] = []
        self.problems: list[Problem] = []
        self._data = data
        self._root = parse.root
        self._items = ItemReader(data, parse)
        # An inline namespace that a macro names is never spelled by its users.
        self._versions = {n for each in parse.braces.namespaces if each.inline for n in each.names if n.isupper()}
        self._interesting = interesting
        self._convert = Converter(data, self._read_local)
        self._functions: list[Declaration] = []  # those whose bodies are being converted
        self._with_local_names: set[int] = set()

    def read_file(self) -> None:
        self._read_all(self._items.declarations())
        for linkage in (node for node in parts(self._root) if node.type == "linkage_specification"):
            if (body := linkage.child_by_field_name("body")) and body.type == "function_definition":
                self._read_all(self._items.declared_by(body))
        broken = [node for node in (self._root, *parts(self._root)) if node.type == "ERROR"]
        for node in broken:
            if _ADDS_PASS.search(self._data, node.start_byte, node.end_byte):
                self.problems.append(Problem(node.start_point[0] + 1, f"this code does not parse{_CONSEQUENCE}"))
            for part in parts(node) if node != self._root else ():
                broken += [part] if part.type == "ERROR" else []
                self._read_all(self._items.declared_by(part))

    def _read_local(self, parsed: Parsed) -> None:
        if 0 < len(self._functions) < MAX_NESTING:
            function = self._functions[-1]
            self._with_local_names.add(function.name_offset)
            scope = (*qualified_scope(function.scope, function.qualifier), _name(function))
            self._read_all(self._items.declared_by(parsed, scope))

    def _read_all(self, items: Iterable[Declaration], in_class: bool = False) -> None:
        for item in items:
            if self._versions:
                item = item._replace(scope=tuple(name for name in item.scope if name not in self._versions))
            if item.kind == "using-namespace":
                self.using_namespaces.append((item.scope, item.target))
            elif "friend" not in item.specifiers and (parsed := self._syntax_of(item)):
                self._read(item, parsed, in_class)

    def _read(self, item: Declaration, parsed: Parsed, in_class: bool) -> None:
        convert = self._convert
        is_private = item.anonymous or (item.is_static and not in_class) or bool(self._functions)

        def add(kind: DefinitionKind, **fields: Any) -> None:
            name = _name(item)
            scope = "::".join(qualified_scope(item.scope, item.qualifier))
            start, line = parsed.start_byte, parsed.start_point[0] + 1
            if kind == "alias" or item.qualifier:
                target = item.target or (split_name(fields["type"].text) if kind == "alias" else ())
                fields["item"] = item._replace(children=(), interface="", target=target)
            self.by_name.setdefault(name, []).append(Definition(kind, name, scope, start, line, is_private, **fields))

        match item.kind:
            case "function" | "macro":
                add("function", **self._function(item, parsed))
            case "variable" if item.is_static or not in_class:
                for variable in self._variables(item, parsed):
                    add("variable", value=variable)
            case "class" if item.defines and item.name:
                add("struct", **self._struct(item, parsed))
                self._read_all(item.children, in_class=True)
            case "enum" if item.defines:
                listed = (e for e in parts(parsed.child_by_field_name("body")) if e.type == "enumerator")
                values = ((e, convert.field(e, "name").text, convert.field(e, "value")) for e in listed)
                add("enum", members=tuple(convert.node(e, "declare", name, value) for e, name, value in values))
            case "alias" if _is_plain_alias(parsed):
                add("alias", type=convert.field(parsed, "type"))
            case "namespace-alias":
                add("alias", type=convert.node(parsed, "name", "::".join(item.target)))
            case "using" if not in_class:
                add("alias", type=convert.convert(parts(parsed)[-1]))

    def _syntax_of(self, item: Declaration) -> Parsed | None:
        kinds = _SYNTAX.get(item.kind, ())
        node = self._root.descendant_for_byte_range(item.name_offset, item.name_offset + 1) if kinds else None
        while node is not None and node.type not in kinds:
            node = node.parent
        return node

    def _variables(self, item: Declaration, parsed: Parsed) -> list[BodyNode]:
        return [variable for variable in self._convert.variables(parsed) if last_name(variable.text) == item.name]

    def _function(self, item: Declaration, parsed: Parsed) -> dict[str, Any]:
        convert, declarators = self._convert, parsed.children_by_field_name("declarator")
        outer = next((each for each in declarators if item.name_offset < each.end_byte), None)
        declarator = outer
        while declarator and declarator.type in ("reference_declarator", "pointer_declarator"):
            declarator = inner_declarator(declarator)
        body, value = parsed.child_by_field_name("body"), None
        if body:
            is_kept = self._interesting.search(self._data, parsed.start_byte, parsed.end_byte)
            self._functions.append(item)
            value = convert.convert(body) if is_kept else convert.node(body, UNREAD)
            self._functions.pop()
        listed = (each for part in parts(parsed) if part.type == "field_initializer_list" for each in parts(part))
        initialisers = tuple(
            convert.node(each, "chain", "", convert.convert(parts(each)[0]), convert.initialiser(parts(each)[-1]))
            for each in listed
            if len(parts(each)) > 1
        )
        return {
            "type": convert.field(parsed, "type")._replace(traits=("indirect",) if declarator != outer else ()),
            "members": convert.parameters(declarator),
            "value": value,
            "bases": initialisers,
            "has_local_names": item.name_offset in self._with_local_names,
            "templates": self._templates(item, parsed),
        }

    def _templates(self, item: Declaration, parsed: Parsed) -> tuple[str, ...]:
        template = parsed.parent if item.is_template else None
        listed = parts(template.child_by_field_name("parameters")) if template else []
        names = (each.child_by_field_name("name") or parts(each)[-1] for each in listed if parts(each))
        return tuple(map(self._convert.text, names))

    def _struct(self, item: Declaration, parsed: Parsed) -> dict[str, Any]:
        inherited = (base for part in parts(parsed) if part.type == "base_class_clause" for base in parts(part))
        fields = ((c, self._syntax_of(c)) for c in item.children if c.kind == "variable" and not c.is_static)
        return {
            "members": tuple(each for field, node in fields if node for each in self._variables(field, node)),
            "bases": tuple(self._convert.convert(base) for base in inherited if base.type != "access_specifier"),
            "templates": self._templates(item, parsed),
        }


def _name(item: Declaration) -> str:
    """Names a definition. `TEST(a, b) {...}` is named after its macro, and a conversion `operator`."""
    return item.name.removesuffix(" cast") or "".join(item.target)


def _is_plain_alias(parsed: Parsed) -> bool:
    """Whether an alias stands for a plain type, and is not a `typedef` of a pointer, an array or a function."""
    return all(node.type == "type_identifier" for node in parsed.children_by_field_name("declarator"))
