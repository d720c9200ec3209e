"""What running a piece of a builder may change, which decides whether it can be deleted, moved or run twice."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from pipeline_planner._syntax.cpp.parsed import declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, body_of, descendants, holds
from pipeline_planner._syntax.cpp.pass_calls.variables import declarator_of, has_specifier, parameters_of, use_of
from pipeline_planner._syntax.cpp.passes import call_names

_MAX_DEPTH = 4
_VALUE_FUNCTIONS = frozenset({"move", "forward", "make_unique", "make_shared", "make_pair", "make_optional", "string"})
_INDIRECT = ("reference_declarator", "pointer_declarator")
_WRAPPERS = ("field_expression", "subscript_expression", "parenthesized_expression", "pointer_expression")


class Effect(NamedTuple):
    node: Node  # the assignment or call
    variable: Node | None  # the declaration of the local or parameter that changes; None for anything else
    is_certain: bool  # or it is a call that could not be followed


def effects_of(file: CallFile, node: Node, depth: int = 0) -> list[Effect]:
    """Lists the side effects that outlast `node`. Writing a lambda has none, unless it is handed to a call."""
    found: list[Effect] = []
    pending = [node]
    while pending:
        inner = pending.pop()
        found += _own_effects(file, inner, depth)
        is_stored = inner.type == "lambda_expression" and inner.parent and inner.parent.type == "init_declarator"
        pending += reversed(parts(inner)[:1] if is_stored else parts(inner))
    return [effect for effect in found if not (effect.variable and holds(node, effect.variable))]


def root_of(node: Node) -> Node:
    """Finds the variable at the root of an expression: `a`, in `a.b[i]` and in `*a`."""
    while node.type in _WRAPPERS and parts(node):
        node = parts(node)[0]
    return node


def _own_effects(file: CallFile, node: Node, depth: int) -> Iterator[Effect]:
    is_statement = node.parent is not None and node.parent.type == "expression_statement"
    if node.type in ("assignment_expression", "update_expression"):
        yield Effect(node, _variable(parts(node)[0]), True)
    elif node.type in ("delete_expression", "throw_statement") or (node.type == "binary_expression" and is_statement):
        yield Effect(node, None, True)
    elif node.type == "call_expression":
        yield from _call_effects(file, node, depth)
    elif node.type == "declaration" and (type_ := node.child_by_field_name("type")):
        is_object = any(_indirection(d) is None for d in node.children_by_field_name("declarator"))
        yield from _construction_effects(file, node, type_, depth) if is_object else ()
    elif node.type == "ERROR":
        yield Effect(node, None, False)


def _call_effects(file: CallFile, call: Node, depth: int) -> Iterator[Effect]:
    callee, arguments = parts(call)[0], parts(call.child_by_field_name("arguments"))
    is_method = callee.type == "field_expression"
    named = declared_name(callee.child_by_field_name("field") if is_method else callee)
    name = named.name if named else ""
    is_reading = call_names.is_reading_method(name) or call_names.is_reading_function(name)
    if is_method:
        if name in call_names.FILLING_METHODS or call_names.starts_with_word(name, "set", "add"):
            yield Effect(call, _variable(callee), True)
        elif not (is_reading or call_names.starts_with_word(name, "nest")):
            yield from _unknown(call, [callee, *arguments])
    elif (
        name in _VALUE_FUNCTIONS
        or name.endswith("_cast")
        or callee.type == "primitive_type"
        or (call_names.starts_with_word(name, "create") and "Pass" in name)
    ):
        return
    elif name[:1].isupper() and not name.isupper():
        yield from _construction_effects(file, call, callee, depth)
    elif definitions := _definitions(file, callee, depth):
        inner = (effect for found in definitions for effect in _callee_effects(*found, call, arguments, depth))
        yield from (effect for effect in inner if effect.is_certain or not is_reading)
    elif not (is_reading or call_names.is_factory(name)):
        yield from _unknown(call, arguments)


def _construction_effects(file: CallFile, node: Node, type_: Node, depth: int) -> Iterator[Effect]:
    """Yields the side effects of constructing an object. A class from outside the tree is taken for a plain value."""
    if any(effects_of(other, body_of(found), depth + 1) for other, found in _definitions(file, type_, depth)):
        yield Effect(node, None, False)


def _definitions(file: CallFile, callee: Node, depth: int) -> Sequence[tuple[CallFile, Node]]:
    if depth >= _MAX_DEPTH:
        return []
    name = text_of(callee)
    local = use_of(callee).declaration if callee.type == "identifier" else None
    if local is None:
        return file.definitions(callee)
    declarator = declarator_of(local, name)
    value = declarator.child_by_field_name("value") if declarator else None
    return [(file, value)] if value and value.type == "lambda_expression" else []


def _callee_effects(file: CallFile, function: Node, call: Node, arguments: list[Node], depth: int) -> Iterator[Effect]:
    given = dict(zip(parameters_of(function), arguments, strict=False))
    for effect in effects_of(file, body_of(function), depth + 1):
        variable = effect.variable
        if variable is None or not holds(function, variable):
            yield effect._replace(node=call)
        elif variable in given and any(node.type in _INDIRECT for node in descendants(variable)):
            yield Effect(call, _variable(given[variable]), effect.is_certain)


def _unknown(call: Node, operands: list[Node]) -> Iterator[Effect]:
    yield Effect(call, None, False)
    for variable in filter(None, map(_variable, operands)):
        if not has_specifier(variable, "const", "constexpr"):
            yield Effect(call, variable, False)


def _variable(target: Node) -> Node | None:
    """The declaration of the variable that holds `target`. What a local points or refers to lies elsewhere."""
    root = root_of(target)
    use = use_of(root) if root.type == "identifier" else None
    if use is None or use.declaration is None or has_specifier(use.declaration, "static", "thread_local", "extern"):
        return None
    declarator = declarator_of(use.declaration, use.name)
    if declarator and _indirection(declarator):
        return use.declaration if use.is_parameter else None
    is_followed = any(token.type in ("->", "*") for node in descendants(target) for token in node.children)
    return None if is_followed else use.declaration


def _indirection(declarator: Node) -> Node | None:
    inner = declarator.child_by_field_name("declarator") if declarator.type == "init_declarator" else declarator
    return inner if inner is not None and inner.type in _INDIRECT else None
