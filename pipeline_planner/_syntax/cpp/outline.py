"""What a C++ file declares at namespace level."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pipeline_planner._base.locations import Lines, Problem, Span, line_end
from pipeline_planner._syntax.cpp.namespaces import Braces, Namespace, Scope, innermost, read_braces, split_name
from pipeline_planner._syntax.cpp.parsed import DeclaredName, arity, declared_name, signature, text_of
from pipeline_planner._syntax.cpp.parsing import mask, parse_masked
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, comment_above

if TYPE_CHECKING:
    from tree_sitter import Node

Kind = Literal["function", "class", "enum", "alias", "variable", "using", "using-namespace", "namespace-alias", "other"]

_CLASSES = ("struct_specifier", "class_specifier", "union_specifier")
_TYPES = (*_CLASSES, "enum_specifier")
_SEMICOLON = re.compile(rb"\s*;")
_REST_OF_LINE = re.compile(rb"[ \t]*(?://[^\n]*)?\r?(?:\n|\Z)")


class Declaration(NamedTuple):
    name: str
    kind: Kind
    scope: Scope  # the enclosing namespace
    span: Span  # from `template` to the closing brace or semicolon
    extent: Span  # the whole lines, with the comment above
    name_offset: int
    line: int
    defines: bool  # it is a definition
    is_static: bool = False
    anonymous: bool = False  # it lies in an anonymous namespace
    understood: bool = True  # its extent is certain
    qualifier: Scope = ()  # `A` in the definition of `A::name`
    members: tuple[str, ...] = ()  # of a class or an enum
    leaks_members: bool = False  # an enum without `class`
    bases: tuple[Scope, ...] = ()
    target: Scope = ()  # what a `using` or a namespace alias names
    arity: tuple[int, int] = (0, 0)
    signature: tuple[str, ...] = ()

    @property
    def internal(self) -> bool:
        return self.is_static or self.anonymous


class Outline(NamedTuple):
    namespaces: tuple[Namespace, ...]
    declarations: tuple[Declaration, ...]
    problems: tuple[Problem, ...]

    def declaration_at(self, offset: int) -> Declaration | None:
        return next((found for found in self.declarations if found.span.covers(offset)), None)


def read_outline(data: bytes, settings: CppSettings) -> Outline:
    return outline_of(data, *parse_flat(data, settings))


def parse_flat(data: bytes, settings: CppSettings) -> tuple["Node", Braces]:
    """A tree without the namespaces, so that an error in one declaration cannot misplace the others."""
    masked = mask(data, settings)
    braces = read_braces(masked.code)
    too_deep = braces.fault and "limit" in braces.fault[1]
    return parse_masked(b"" if too_deep else blank(masked.text, braces.wrappers)).root_node, braces


def outline_of(data: bytes, root: "Node", braces: Braces) -> Outline:
    lines = Lines(data)
    declarations = []
    for node in root.named_children:
        if node.type == "comment" or node.text == b";":
            continue
        semicolon = None if data[node.end_byte - 1] == ord(";") else _SEMICOLON.match(data, node.end_byte)
        span = Span(node.start_byte, semicolon.end() if semicolon else node.end_byte)
        own_line = _REST_OF_LINE.match(data, span.end)
        extent = Span(comment_above(data, span.start), line_end(data, span.end) if own_line else span.end)
        namespace = innermost(braces.namespaces, span.start)
        understood = node.type != "ERROR" and namespace == innermost(braces.namespaces, span.end)
        understood = understood and not (node.has_error and _is_cut_short(span.of(data)))
        scope, anonymous = (namespace.scope, namespace.anonymous) if namespace else ((), False)
        for name, kind, defines, details in list(_declared(node)) or [_nameless(node)]:
            details |= {"anonymous": anonymous, "understood": understood, "qualifier": name.qualifier}
            line = lines.at(name.offset)
            declarations.append(
                Declaration(name.name, kind, scope, span, extent, name.offset, line, defines, **details)
            )
    problems = (Problem(lines.at(braces.fault[0]), braces.fault[1]),) if braces.fault else ()
    return Outline(braces.namespaces, tuple(declarations), problems)


_Found = tuple[DeclaredName, Kind, bool, dict[str, Any]]


def _is_cut_short(text: bytes) -> bool:
    """After an error tree-sitter may end a class at the brace that closes one of its members."""
    code = blank_comments_and_strings(text)
    return code.count(b"{") != code.count(b"}")


def _nameless(node: "Node") -> _Found:
    return DeclaredName("", node.start_byte, (), None), "other", True, {}


def _declared(node: "Node") -> Iterator[_Found]:
    while node.type == "template_declaration" and node.named_child_count > 1:
        node = node.named_children[-1]
    if node.type in _TYPES:
        yield from _type(node)
    elif node.type in ("alias_declaration", "concept_definition"):
        if name := declared_name(node.child_by_field_name("name")):
            yield name, "alias", True, {}
    elif node.type in ("using_declaration", "namespace_alias_definition") and node.named_child_count:
        yield _using(node)
    elif node.type in ("function_definition", "declaration", "type_definition"):
        if (type_ := node.child_by_field_name("type")) and type_.type in _TYPES and type_.child_by_field_name("body"):
            yield from _type(type_)
        yield from _declarators(node)


def _using(node: "Node") -> _Found:
    named = node.named_children[-1]
    target = split_name(text_of(named)) or ("",)
    if alias := declared_name(node.child_by_field_name("name")):
        return alias, "namespace-alias", True, {"target": target}
    if any(child.type == "namespace" for child in node.children):
        return DeclaredName("", node.start_byte, (), None), "using-namespace", True, {"target": target}
    return DeclaredName(target[-1], node.start_byte, (), None), "using", True, {"target": target}


def _type(node: "Node") -> Iterator[_Found]:
    name = declared_name(node.child_by_field_name("name")) or DeclaredName("", node.start_byte, (), None)
    body = node.child_by_field_name("body")
    details: dict[str, Any] = {"members": tuple(dict.fromkeys(member_names(body))) if body else ()}
    if node.type == "enum_specifier":
        details["leaks_members"] = not any(child.type in ("class", "struct") for child in node.children)
    for clause in (child for child in node.children if child.type == "base_class_clause"):
        bases = filter(None, map(declared_name, clause.named_children))
        details["bases"] = tuple((*base.qualifier, base.name) for base in bases)
    yield name, "class" if node.type in _CLASSES else "enum", body is not None, details


def _declarators(node: "Node") -> Iterator[_Found]:
    storage = {text_of(child) for child in node.children if child.type == "storage_class_specifier"}
    typed = node.child_by_field_name("type") is not None
    for name in filter(None, map(declared_name, node.children_by_field_name("declarator"))):
        details: dict[str, Any] = {"is_static": "static" in storage}
        if node.type == "type_definition":
            yield name, "alias", True, {}
        elif name.parameters is None:
            yield name, "variable", "extern" not in storage, details
        elif typed or name.qualifier:  # with neither, it is the use of a macro
            details |= {"arity": arity(name.parameters), "signature": signature(name.parameters)}
            yield name, "function", node.type == "function_definition", details


def member_names(body: "Node") -> Iterator[str]:
    for node in body.named_children:
        while node.type == "template_declaration" and node.named_child_count > 1:
            node = node.named_children[-1]
        named = [*node.children_by_field_name("declarator"), node.child_by_field_name("name")]
        if (type_ := node.child_by_field_name("type")) and (inner := type_.child_by_field_name("body")):
            named.append(type_.child_by_field_name("name"))
            if type_.type == "enum_specifier":
                yield from member_names(inner)
        yield from (name.name for name in map(declared_name, named) if name)
