"""The local variables and parameters of a pipeline builder, and where they are used."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.pass_calls.chains import FUNCTIONS, ancestors, descendants

_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration")


class Use(NamedTuple):
    name: str
    node: Node
    declaration: Node | None  # the local's statement or the parameter; None when it is declared outside the function

    @property
    def is_parameter(self) -> bool:
        return self.declaration is not None and self.declaration.type in _PARAMETERS

    @property
    def field(self) -> str:
        """`a.b`, when the use is `name.a.b`."""
        fields, node = [], self.node
        while (outer := node.parent) and outer.type == "field_expression":
            called = outer.parent is not None and outer.parent.type == "call_expression"
            if called or not (field := outer.child_by_field_name("field")):
                break
            fields.append(text_of(field))
            node = outer
        return ".".join(fields)


def uses_in(node: Node) -> Iterator[Use]:
    """Each unqualified name in `node`."""
    for leaf in descendants(node):
        # `Nest nest(pm);` parses as a function declaration, which makes `pm` a type.
        if leaf.type in ("identifier", "type_identifier") and not _is_qualified(leaf):
            yield use_of(leaf)


def use_of(leaf: Node) -> Use:
    name = text_of(leaf)
    for scope in ancestors(leaf):
        for declaration in reversed(_declarations_of(scope)):
            if declaration.start_byte <= leaf.start_byte and name in declared_names(declaration):
                return Use(name, leaf, declaration)
    return Use(name, leaf, None)


def declared_names(declaration: Node) -> list[str]:
    names = []
    for declarator in declaration.children_by_field_name("declarator"):
        inner: Node | None = declarator
        while inner is not None and inner.type != "identifier":
            inner = inner.child_by_field_name("declarator") or next(iter(parts(inner)), None)
        if inner is not None:
            names.append(text_of(inner))
    return names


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
        return parameters_of(scope)
    if scope.type in ("compound_statement", "case_statement", "for_statement"):
        return [node for node in scope.named_children if node.type == "declaration"]
    return [scope] if scope.type == "for_range_loop" else []


def _is_qualified(leaf: Node) -> bool:
    outer = leaf.parent
    if outer is not None and outer.type in ("template_type", "template_function"):
        outer = outer.parent
    return outer is not None and outer.type == "qualified_identifier"
