"""Declares local variables, and captures them in lambdas."""

from collections.abc import Iterator
from dataclasses import replace

from pipeline_planner._pipelines.evaluator import effects, records, writes
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import Manager, NestPart
from pipeline_planner._pipelines.evaluator.values import Cell, Closure, ObjectValue, is_term
from pipeline_planner._pipelines.evaluator.variables import (
    bind,
    copy_manager,
    expose,
    is_reference,
    new_variable,
    type_of,
)
from pipeline_planner._pipelines.steps import Gap
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, walk


def declare(m: Machine, node: BodyNode) -> None:
    if "unpacked" in node.traits:
        bind(m, node, m.new_cell(m.unknown(node.text)))
    else:
        bind(m, node, _static_cell(m, node) if "static" in node.traits else _new_cell(m, node))


def make_closure(m: Machine, node: BodyNode) -> Closure:
    parameters, body, captures = node.children
    listed = {capture.text: capture for capture in captures.children}
    copied = [name for name, capture in listed.items() if capture.kind == "declare" and len(capture.children) == 1]
    if captures.text == "=":
        own = {*listed, *(parameter.text for parameter in parameters.children)}
        copied += dict.fromkeys(inner.text for inner in walk(body) if inner.kind == "name" and inner.text not in own)
    captured = {name: _new_cell(m, capture) for name, capture in listed.items() if len(capture.children) > 1}
    for name in copied:
        if (cell := m.frame.cell(name)) and cell not in m.globals.values():
            captured[name] = _copied(m, cell, node._replace(text=name))
    m.closures.append(Closure(node, m.frame, [*m.frame.scopes, captured]))
    return m.closures[-1]


def _copied(m: Machine, cell: Cell, variable: BodyNode) -> Cell:
    value = cell.value
    if isinstance(value, ObjectValue) and not cell.is_pointer:
        value = records.copy(m, value)
    elif isinstance(value, Manager | NestPart) and not cell.is_pointer:
        value = copy_manager(m, value, variable)
    copy = replace(cell, value=value, guard=m.guard, repeats=m.repeats)
    if (cell, variable.text) in m.read_only:
        m.read_only.add((copy, variable.text))
    return copy


def _new_cell(m: Machine, node: BodyNode) -> Cell:
    held, source = type_of(m, node.children[0]), node.children[-1]
    if source.kind in ("call", "braces") and len(source.children) == 1:
        source = source.children[0]
    is_alias = is_reference(node) and len(node.children) > 1
    if is_alias and node.text and (cell := effects.cell_at(m, source)):
        return cell
    value = records.initial_value(m, node, held)
    if len(node.children) == 1 and "static" not in node.traits and isinstance(value, int | float):
        value = m.unknown(node.text)
    cell = new_variable(m, value, node, held, source)
    if is_alias and "const" not in node.traits and (is_term(cell.value) or not node.text):
        # What is assigned to it is stored in a variable that cannot be told.
        for other, name in list(effects.writable_cells(m, source)):
            effects.forget(m, other, name)
            m.exposed[other] = name
    return cell


def _static_cell(m: Machine, node: BodyNode) -> Cell:
    """One that its function changes starts out not known, since the function may have run before."""
    key = (m.frame.place.path, node.start)
    if key not in m.globals:
        cell = m.globals[key] = _new_cell(m, node)
        cell.guard, cell.repeats = True, ""
        if isinstance(cell.value, ObjectValue):
            warning = Gap(m.location(node), f"`{node.text}` keeps its changes between calls; the first call is shown")
            m.static_objects.append((cell.value, records.copy(m, cell.value), warning))
        elif is_term(cell.value) and type_of(m, node.children[0]).sort != "flag" and _is_written(m, node):
            expose(m, cell, node.text)
    return m.globals[key]


def _is_written(m: Machine, static: BodyNode) -> bool:
    if "const" in static.traits and "pointer" not in static.traits:
        return False
    return any(
        "indirect" in found.definition.type.traits
        or writes.written_in(m.definitions, m.definitions.runnable_body(found), found.place, {static.text})
        for found in m.definitions.in_file(m.frame.place.path)
        if found.definition.value and found.definition.start <= static.start < found.definition.value.end
    )


def changed_statics(m: Machine) -> Iterator[Gap]:
    """A warning for each static object that the evaluation has changed."""
    for now, first, warning in m.static_objects:
        before = {name: cell.value for name, cell in first.fields.items()}
        changed = (cell.is_assigned and before.get(name) != cell.value for name, cell in now.fields.items())
        if now.origin != first.origin or any(changed):
            yield warning
