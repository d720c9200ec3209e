"""The methods of pass managers and nests."""

from pipeline_planner._base.locations import Span
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.definition_files import LookupContext
from pipeline_planner._pipelines.evaluator import records
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import ANY_OP, Manager, MultiNest, NestPart, Target
from pipeline_planner._pipelines.evaluator.types import Type
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    Closure,
    FunctionName,
    PassValue,
    Value,
    alternatives,
    as_condition,
    is_term,
    reachable,
    text_of,
)
from pipeline_planner._pipelines.evaluator.variables import type_of
from pipeline_planner._pipelines.steps import CallSite
from pipeline_planner._pipelines.terms import Ref, Unknown
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode

# How the methods of a pass manager start that leave its passes as they are.
_INERT_METHODS = ("addInstrumentation", "begin", "dump", "empty", "enable", "end", "get", "has", "print", "set", "size")


def add_methods(conventions: PipelineConventions) -> tuple[str, ...]:
    return ("addPass", "addNestedPass", *conventions.predicated_adds, *conventions.targeted_adds)


def op_name(m: Machine, node: BodyNode, place: LookupContext | None = None) -> str:
    op = type_of(m, node, place)
    return m.catalog.op_name(op.node.text, op.place)


def new_nest(m: Machine, held: Type, parent: Value, site: BodyNode) -> Value:
    if isinstance(parent, MultiNest):
        return parent
    target = parent if isinstance(parent, Manager | NestPart) else adopt(m, site)
    ops = tuple(op_name(m, op, held.place) for op in held.node.children)
    is_deferred = bool(held.found and records.methods(m, held.found, m.conventions.commit_method))
    nest = MultiNest(target, m.new_step("nest", "", site), ops, is_deferred)
    target.append(nest)
    return nest


def adopt(m: Machine, site: BodyNode) -> Manager:
    """A pass manager for a value that is used as one, and whose making was not seen."""
    m.managers.append(Manager(unseen_at=m.location(site)))
    return m.managers[-1]


def call_method(m: Machine, target: Target, link: BodyNode) -> Value:
    types, *arguments = link.children
    ops = tuple(op_name(m, op) for op in types.children)
    if link.text in add_methods(m.conventions) and arguments:
        with m.under(m.is_compiled(link)):
            _add(m, target, link, ops)
        return target
    values = [m.evaluate(argument) for argument in arguments]
    if link.text.startswith("nest"):
        named = tuple(value for value in values if type(value) is str and value)
        return _nest(m, target, (ops or named or (ANY_OP,)), link)
    if isinstance(target, MultiNest) and link.text == m.conventions.commit_method:
        target.commit()
    elif isinstance(target, Manager) and link.text == "run":
        mark_run(m, target)
    elif isinstance(target, Manager) and link.text == "clear":
        target.keep_only_if(terms.negation(m.guard))
    elif link.text in ("get", "value", "getValue"):
        return target
    elif not link.text.startswith(_INERT_METHODS):
        add_slot(m, [target], link.text, link)
    return True if link.text == "has_value" else UNKNOWN


def mark_run(m: Machine, manager: Manager) -> None:
    manager.is_used = True
    m.runs.append((manager, m.guard))


def add_slot(m: Machine, values: list[Value], name: str, site: BodyNode, filled_by: str = "") -> None:
    """Adds a slot to each pass manager that is handed to code that cannot be seen."""
    arguments = tuple(value if is_term(value) else Unknown("an object") for value in values)
    for condition, one in (pair for value in values for pair in alternatives(value)):
        for target in reachable([one]):
            if isinstance(target, Target):
                with m.under(condition):
                    target.append(m.new_step("slot", name, site)._replace(factory=filled_by, arguments=arguments))
                if isinstance(target, Manager):
                    target.is_used = True


def _nest(m: Machine, target: Target, ops: tuple[str, ...], link: BodyNode) -> Target:
    if isinstance(target, MultiNest):
        target.ops += ops
        return NestPart(target, ops[0])
    header = m.new_step("nest", ops[0], link)._replace(ops=ops[:1])
    nested = Manager(ops[0], (*target.path, ops[:1]), header)
    target.append(nested)
    return nested


def _add(m: Machine, target: Target, link: BodyNode, ops: tuple[str, ...]) -> None:
    argument = link.children[-1]
    m.understood.add((m.frame.place.path, link.start))
    is_predicated = link.text in m.conventions.predicated_adds and len(link.children) > 2
    with m.under(as_condition(m.evaluate(link.children[1])) if is_predicated else True):
        if m.guard is False:
            return
        if ops and link.text == "addNestedPass":
            target = _nest(m, target, ops, link)
        elif ops and isinstance(target, MultiNest) and link.text in m.conventions.targeted_adds:
            target = NestPart(target, ops[0])
        made = m.each(
            m.evaluate(argument), lambda v: m.call(v, [], link) if isinstance(v, Closure | FunctionName) else v
        )
        for condition, value in alternatives(made):
            with m.under(condition):
                _append(m, target, value, link)


def _append(m: Machine, target: Target, value: Value, link: BodyNode) -> None:
    argument = link.children[-1]
    if m.guard is False or value is None:
        return
    if not isinstance(value, PassValue):
        if _is_handed_in(m, argument):
            target.append(m.new_step("slot", text_of(argument), link))
        else:
            target.append(m.new_step("unknown", text_of(argument), link))
            m.gap(link, f"cannot tell which pass `{text_of(argument)}` is")
        return
    known = value.known
    step = m.new_step("pass", known.flag, link)._replace(
        children=value.body,
        ops=(value.body_anchor,) if value.body_anchor else (),
        options=value.options,
        factory=known.factory,
        origin=known.origin,
    )
    target.append(step)
    m.passes[known.flag] = known
    if m.frame.function == m.root_function:
        reads = m.settings_of(m.guard, *(option.value for option in value.options))
        span = Span(link.start, link.end)
        m.sites.append(CallSite(known.flag, step.location, m.root_function, span, m.guard, target.path, reads))


def _is_handed_in(m: Machine, argument: BodyNode) -> bool:
    """Whether the pass comes from a parameter of the evaluated function, and so is its caller's choice."""
    head = argument
    while head.kind == "chain":
        head = (
            (head.children[1].children or (NOTHING,))[0] if head.children[0].text == "std::move" else head.children[0]
        )
    cell = m.frame.cell(head.text)
    value = cell.value if cell and not m.chain else None
    return isinstance(value, Ref) or (isinstance(value, Unknown) and value.text == head.text)
