"""The local variables and parameters of a pipeline builder, and where they are used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from pipeline_planner._base.locations import Span, decode
from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import FUNCTIONS, CallFile, ancestors, descendants, holds, span_of
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

ALIASES = ("alias_declaration", "type_definition")
BLOCKS = ("compound_statement", "case_statement")

_WORD = re.compile(rb"[A-Za-z_]\w*")
_NAMES = ("identifier", "type_identifier", "namespace_identifier")
_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration")


class VariableUse(NamedTuple):
    name: str
    node: Node
    declaration: Node | None  # the local's statement or the parameter; None when it is declared outside the function

    @property
    def is_parameter(self) -> bool:
        return self.declaration is not None and self.declaration.type in _PARAMETERS

    @property
    def field(self) -> str:
        """The field that is used: `a.b`, when the use is `name.a.b`."""
        fields, node = [], self.node
        while (outer := node.parent) and outer.type == "field_expression":
            called = outer.parent is not None and outer.parent.type == "call_expression"
            if called or not (field := outer.child_by_field_name("field")):
                break
            fields.append(text_of(field))
            node = outer
        return ".".join(fields)


def uses_in(node: Node) -> Iterator[VariableUse]:
    """Each unqualified name in `node`."""
    for leaf in descendants(node):
        # `Nest nest(pm);` parses as a function declaration, which makes `pm` a type.
        if leaf.type in ("identifier", "type_identifier") and not _is_qualified(leaf):
            yield use_of(leaf)


def use_of(leaf: Node) -> VariableUse:
    name = text_of(leaf)
    for scope in ancestors(leaf):
        for declaration in reversed(_declarations_of(scope)):
            # In `[n = n]`, the second is the one outside.
            is_own_value = declaration.type == "lambda_capture_initializer" and holds(parts(declaration)[-1], leaf)
            if declaration.start_byte <= leaf.start_byte and name in declared_names(declaration) and not is_own_value:
                return VariableUse(name, leaf, declaration)
    return VariableUse(name, leaf, None)


def declared_names(declaration: Node) -> list[str]:
    return [text_of(leaf) for declarator in _declarators(declaration) for leaf in _names_in(declarator)]


def declarator_of(declaration: Node, name: str) -> Node | None:
    """The part of a declaration that is about `name`, with its initial value."""
    return next((node for node in _declarators(declaration) if name in map(text_of, _names_in(node))), None)


def has_specifier(declaration: Node, *words: str) -> bool:
    specifiers = (child for child in declaration.children if child.type.endswith(("_qualifier", "_class_specifier")))
    return any(text_of(specifier) in words for specifier in specifiers)


def scope_of(local: Node) -> Node:
    """The statement in which a local can be used."""
    around = (local, *ancestors(local))
    return next((outer for outer in around if local in _declarations_of(outer)), local)


def mentions_of(local: Node, name: str) -> list[Node]:
    """Where one of the names that `local` declares is used."""
    own = [leaf for declarator in _declarators(local) for leaf in _names_in(declarator)]
    leaves = (leaf for leaf in descendants(scope_of(local)) if leaf.type in _NAMES and text_of(leaf) == name)
    unqualified = (leaf for leaf in leaves if leaf.type == "namespace_identifier" or not _is_qualified(leaf))
    return [leaf for leaf in unqualified if leaf not in own and use_of(leaf).declaration == local]


def hidden_mentions(file: CallFile, node: Node, name: str = "") -> Iterator[int]:
    """Where `node` may use `name`, or any name, though its syntax tree does not show it: in a macro's use."""
    macros, shown = file.macros_naming(name), node.text or b""
    for word, span in words_in(file, span_of(node)):
        is_masked = shown[span.start - node.start_byte] == ord(" ")
        if word in macros or (is_masked and name in ("", word)):
            yield span.start


def words_in(file: CallFile, span: Span) -> Iterator[tuple[str, Span]]:
    """The identifiers and keywords, with those in macros and directives."""
    for word in _WORD.finditer(blank_comments_and_strings(bytes(span.of(file.data)))):
        yield decode(word[0]), Span(span.start + word.start(), span.start + word.end())


def parameters_of(function: Node) -> list[Node]:
    declarator = function.child_by_field_name("declarator")
    listed = declarator and next((node for node in descendants(declarator) if node.type == "parameter_list"), None)
    return [node for node in parts(listed) if node.type in _PARAMETERS] if listed else []


def type_of(declaration: Node) -> str:
    spelled = declaration.child_by_field_name("type")
    return text_of(spelled) if spelled else ""


def manager_parameter(function: Node) -> Node | None:
    """The parameter through which a builder is handed its pass manager."""
    managers = (p for p in parameters_of(function) if type_of(p).endswith(("PassManager", "Nest")))
    return next((parameter for parameter in managers if declared_names(parameter)), None)


def _declarations_of(scope: Node) -> list[Node]:
    if scope.type in FUNCTIONS:
        captures = parts(scope.child_by_field_name("captures"))
        return [*(node for node in captures if node.type == "lambda_capture_initializer"), *parameters_of(scope)]
    if scope.type in (*BLOCKS, "for_statement"):
        return [node for node in scope.named_children if node.type in ("declaration", *ALIASES)]
    if scope.type in ("if_statement", "switch_statement", "while_statement"):
        clause = parts(scope.child_by_field_name("condition"))
        inner = (node for part in clause for node in (parts(part) if part.type == "init_statement" else [part]))
        return [node for node in inner if node.type == "declaration"]
    return [scope] if scope.type == "for_range_loop" else []


def _declarators(declaration: Node) -> list[Node]:
    field = {"alias_declaration": "name", "lambda_capture_initializer": "left"}.get(declaration.type, "declarator")
    return declaration.children_by_field_name(field)


def _names_in(declarator: Node) -> list[Node]:
    inner: Node | None = declarator
    while inner is not None and inner.type not in _NAMES:
        if inner.type == "structured_binding_declarator":
            return parts(inner)
        inner = inner.child_by_field_name("declarator") or next(iter(parts(inner)), None)
    return [inner] if inner else []


def _is_qualified(leaf: Node) -> bool:
    outer = leaf.parent
    if outer is not None and outer.type in ("template_type", "template_function"):
        outer = outer.parent
    return outer is not None and outer.type == "qualified_identifier"
