"""What code that is not followed may do: change variables, and add passes. What it may change is no longer known."""

from collections.abc import Iterable, Iterator

from pipeline_planner._pipelines.evaluator import records, writes
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import ForeignManager, Target
from pipeline_planner._pipelines.evaluator.values import (
    Address,
    Cell,
    Closure,
    Either,
    ObjectValue,
    PassValue,
    Value,
    alternatives,
    holds_manager,
    reachable,
)
from pipeline_planner._pipelines.evaluator.variables import any_cell_of, cell_of
from pipeline_planner._pipelines.terms import Ref, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, walk


def cell_at(m: Machine, expression: BodyNode) -> Cell | None:
    """The variable or field that an expression names; None unless it is just one, and no call leads to it."""
    if expression.kind == "name":
        return any_cell_of(m, expression.text)
    if expression.kind == "unary" and expression.text == "*" and (pointer := cell_at(m, expression.children[0])):
        return pointer.value.cell if isinstance(pointer.value, Address) else None
    if expression.kind != "chain":
        return None
    head, *links = expression.children
    if last_name(head.text) in writes.FORWARDING and len(links) == len(links[0].children) == 1:
        return cell_at(m, links[0].children[0])
    if any(link.kind != "field" for link in links):
        return None
    cell = Cell(m.frame.this) if head.kind == "this" else cell_at(m, head)
    for link in links:
        cell = records.field(m, cell.value, link.text) if cell and isinstance(cell.value, ObjectValue) else None
    return cell


def writable_cells(m: Machine, expression: BodyNode) -> Iterator[tuple[Cell, str]]:
    """The variables that can be changed through an expression, each with its name."""
    for name in writes.roots(expression):
        root = any_cell_of(m, name)
        if root and (root, last_name(name)) not in m.read_only and not _is_flag(m, root):
            exact = cell_at(m, expression.children[0] if expression.kind == "unary" else expression)
            yield exact or root, last_name(exact.variable) or name if exact else name


def forget(m: Machine, cell: Cell, name: str) -> None:
    """Makes a variable's value, and whatever it points to, not known from here on."""
    forget_inside(m, [cell.value])
    _forget_value(m, cell, name)


def forget_inside(m: Machine, values: Iterable[Value]) -> None:
    """The same for the fields of these objects, and for what these pointers point to."""
    for value in list(reachable(values)):
        if isinstance(value, Address):
            _forget_value(m, value.cell, value.name)
        elif isinstance(value, ObjectValue):
            for name in records.field_names(m, value) if not value.struct else ():
                records.field(m, value, name)
            value.origin = "unknown"
            for name, cell in value.fields.items():
                _forget_value(m, cell, name)


def forget_through(m: Machine, expression: BodyNode) -> None:
    for cell, name in list(writable_cells(m, expression)):
        forget(m, cell, name)


def forget_written(m: Machine, code: BodyNode, seen: set[Closure] | None = None) -> None:
    """Forgets the variables that `code`, and the lambdas that it names, may change."""
    seen = set() if seen is None else seen
    m.spend(len(nodes := list(walk(code))) // 8)
    cells = {name: cell for name in sorted({n.text for n in nodes if n.kind == "name"}) if (cell := cell_of(m, name))}
    cells |= {name: cell for cell, name in m.exposed.items() if name not in cells}
    # Telling what a callee does with its argument means reading the callee, which is not worth it for these.
    known = {name for name, cell in cells.items() if not isinstance(cell.value, Unknown | Target | Closure | PassValue)}
    for name in sorted(writes.written_in(m.definitions, code, m.frame.place, known)):
        if (cells[name], name) not in m.read_only:
            forget(m, cells[name], name)
    for value in reachable(cell.value for cell in cells.values()):
        if isinstance(value, Closure) and value not in seen:
            seen.add(value)
            forget_captured(m, value, seen)


def forget_captured(m: Machine, closure: Closure, seen: set[Closure] | None = None) -> None:
    """Forgets the variables that a lambda may change."""
    with m.inside(closure.new_frame()):
        forget_written(m, closure.node.children[1], seen or {closure})


def forget_exposed(m: Machine) -> None:
    for cell, name in m.exposed.items():
        forget(m, cell, name)


def not_followed(m: Machine, node: BodyNode, message: str, *, always: bool = False) -> None:
    """Gives up on code. If it names a pass manager, or `always`, it becomes an unknown step and a warning."""
    names = dict.fromkeys(inner.text for inner in walk(node) if inner.kind == "name")
    cells = {name: cell for name in names if (cell := cell_of(m, name))}
    named = reachable_through_lambdas(cell.value for cell in cells.values())
    at_hand = reachable(cell.value for scope in m.frame.scopes for cell in scope.values()) if always else ()
    if target := next((value for value in (*named, *at_hand) if isinstance(value, Target)), None):
        target.append(m.new_step("unknown", node.text or node.kind, node))
        m.gap(node, message)
    for name, cell in cells.items():
        if isinstance(cell.value, Closure):
            forget_captured(m, cell.value)
        elif (cell, name) not in m.read_only:
            forget(m, cell, name)
    forget_exposed(m)


def reachable_through_lambdas(values: Iterable[Value]) -> list[Value]:
    """Returns `reachable(values)`, and the same for the variables that the lambdas among them name."""
    found = list(reachable(values))
    for value in found:
        if isinstance(value, Closure):
            frame = value.new_frame()
            own = {parameter.text for parameter in value.node.children[0].children}
            names = dict.fromkeys(node.text for node in walk(value.node.children[1]) if node.kind == "name")
            cells = filter(None, (frame.cell(name) for name in names if name not in own))
            found += [inner for inner in reachable(cell.value for cell in cells) if inner not in found]
    return found


def dereferenced(m: Machine, value: Value) -> Value:
    if isinstance(value, Either) and any(isinstance(one, Address) for _, one in alternatives(value)):
        return m.each(value, lambda one: dereferenced(m, one))
    return value.cell.value if isinstance(value, Address) else value


def _forget_value(m: Machine, cell: Cell, name: str) -> None:
    old = cell.value
    is_pointer = isinstance(old, Address | Ref) and cell.is_pointer
    if isinstance(old, Unknown):
        cell.value, cell.is_assigned = m.unknown(old.text), True
    elif not (is_pointer or isinstance(old, ObjectValue | ForeignManager) or holds_manager([old])):
        m.assign(cell, m.unknown(name), name)


def _is_flag(m: Machine, cell: Cell) -> bool:
    """A `cl::opt` hands out only copies of its value."""
    return isinstance(cell.value, Ref) and cell in m.globals.values()
