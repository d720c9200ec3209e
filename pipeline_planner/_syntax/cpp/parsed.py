"""Picks names, text and children out of tree-sitter's nodes."""

import re
from typing import NamedTuple

from tree_sitter import Node as Node  # exported for the packages that may not import tree-sitter

from pipeline_planner._base.locations import decode

_NAMES = frozenset(
    {"identifier", "field_identifier", "type_identifier", "namespace_identifier", "destructor_name", "operator_name"}
)
MANY_ARGUMENTS = 99


class DeclaredName(NamedTuple):
    name: str
    offset: int
    qualifier: tuple[str, ...]  # `A::B` of `A::B::name`
    parameters: Node | None  # a function's parameter list
    arguments: Node | None = None  # the last `<...>` in it, as in `A<int>` or `A<T>::name`


def declared_name(node: Node | None) -> DeclaredName | None:
    """The name inside a declarator, however it is wrapped in pointers, initialisers and templates."""
    qualifier: list[str] = []
    parameters = arguments = None
    while node is not None and node.type not in _NAMES and node.type != "operator_cast":
        if node.type == "function_declarator":
            parameters = node.child_by_field_name("parameters")
        elif node.type == "parenthesized_declarator":
            parameters = None
        elif node.type == "qualified_identifier" and (scope := node.child_by_field_name("scope")):
            qualifier.append(text_of(scope.child_by_field_name("name") or scope))
            arguments = scope.child_by_field_name("arguments") or arguments
        elif node.type in ("template_type", "template_function"):
            arguments = node.child_by_field_name("arguments")
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        wraps = node.type.endswith("_declarator") and node.named_child_count
        node = inner or (node.named_children[-1] if wraps else None)
    if node is None:
        return None
    name = "operator cast" if node.type == "operator_cast" else text_of(node)
    inner = node if node.type == "operator_cast" else None
    while inner is not None:
        parameters = inner.child_by_field_name("parameters") or parameters
        inner = next((child for child in inner.named_children if child.type.endswith("_declarator")), None)
    if node.type == "operator_name":
        name = re.sub(r"\s+(?!\w)", "", name)
    return DeclaredName(name, node.start_byte, tuple(qualifier), parameters, arguments)


def arity(parameters: Node) -> tuple[int, int]:
    """The fewest and the most arguments that a call may have."""
    kinds = [child.type for child in parameters.children if text_of(child) != "void"]
    required = kinds.count("parameter_declaration")
    if "..." in kinds or "variadic_parameter_declaration" in kinds:
        return required, MANY_ARGUMENTS
    return required, required + kinds.count("optional_parameter_declaration")


def signature(parameters: Node) -> tuple[str, ...]:
    """The unqualified type of each parameter: enough to pair a function's declaration with its definition."""
    types = (child.child_by_field_name("type") for child in parameters.named_children)
    return tuple(text_of(type_).partition("<")[0].rpartition("::")[2].strip() for type_ in types if type_)


def text_of(node: Node) -> str:
    return decode(node.text or b"")


def parts(node: Node | None) -> list[Node]:
    """The named children that are not comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []
