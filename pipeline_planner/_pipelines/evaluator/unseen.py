"""Calls of code that cannot be seen, or is not worth following."""

from collections.abc import Callable, Sequence

from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.evaluator import adding, effects, functions, writes
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    Address,
    Closure,
    Value,
    holds_manager,
    is_term,
    reachable,
)
from pipeline_planner._pipelines.terms import Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, walk


def opaque(m: Machine, name: str, values: list[Value], site: BodyNode, declarations: Sequence[Found] = ()) -> Value:
    """Evaluates a call whose body is not followed. The callee may fill the pass managers that it gets, call the
    lambdas, and change what it gets by reference. `declarations` are its own, where they have been found already."""
    exposed = [cell.value for cell in m.exposed]
    adding.add_slot(m, [*values, *exposed], name, site, site.text if site.kind == "method" else "")
    for closure in [value for value in reachable(values) if isinstance(value, Closure)]:
        if builds_passes(m, closure):
            with m.under(Unknown(f"{name} calls back")):
                call_unseen(m, closure, site)
        effects.forget_captured(m, closure)

    def may_write(position: int) -> bool:
        is_hook = site.kind == "method" and holds_manager(values)
        if known := declarations or (writes.methods_named(m.definitions, site.text) if is_hook else ()):
            return any(writes.writes_parameter(found, position) for found in known)
        return site.kind == "method" or writes.may_write_argument(m.definitions, name, position, m.frame.place)

    _forget_arguments(m, values, site, may_write)
    effects.forget_exposed(m)
    return UNKNOWN


def builds_passes(m: Machine, closure: Closure) -> bool:
    names = (*adding.add_methods(m.conventions), "runPipeline")
    inside = list(walk(closure.node))
    m.spend(len(inside) // 8)
    if any(node.text in names or node.text.endswith("PassManager") for node in inside):
        return True
    return holds_manager(effects.reachable_through_lambdas([closure]))


def call_unseen(m: Machine, closure: Closure, site: BodyNode) -> None:
    """Runs a lambda whose caller cannot be seen."""
    parameters = closure.node.children[0].children
    functions.call_closure(m, closure, [Unknown(parameter.text) for parameter in parameters], site._replace(kind=""))


def _forget_arguments(m: Machine, values: list[Value], site: BodyNode, may_write: Callable[[int], bool]) -> None:
    written = functions.sources(site)
    for position, value in enumerate(values):
        argument = written[position] if position < len(written) else None
        cells = list(effects.writable_cells(m, argument)) if argument and not isinstance(value, Closure) else []
        pointers = [inner for inner in reachable([value]) if isinstance(inner, Address)]
        is_this = argument is not None and any(node.kind == "this" for node in (argument, *argument.children))
        is_object = is_this and not is_term(value)
        # Forgetting what is not known anyway costs less than looking the callee up.
        if (cells or pointers or is_object) and (isinstance(value, Unknown) or may_write(position)):
            for cell, name in cells:
                effects.forget(m, cell, name)
            effects.forget_inside(m, [value] if is_object else [])
            m.exposed |= {pointer.cell: pointer.name for pointer in pointers}
