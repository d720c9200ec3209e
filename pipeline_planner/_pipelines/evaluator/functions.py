"""Calls the functions and lambdas of the tree."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.evaluator import effects, records
from pipeline_planner._pipelines.evaluator.machine import Machine, merged
from pipeline_planner._pipelines.evaluator.managers import ForeignManager, Manager, MultiNest, NestPart
from pipeline_planner._pipelines.evaluator.preprocessor import compiled_definitions
from pipeline_planner._pipelines.evaluator.types import Type, resolve
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    Cell,
    Closure,
    Frame,
    InitializerList,
    ObjectValue,
    Value,
    as_term,
    holds_manager,
    is_term,
)
from pipeline_planner._pipelines.evaluator.variables import bind, converted, is_reference, new_variable, type_of
from pipeline_planner._pipelines.steps import Assignment, HelperCall
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, last_name, name_node


class Overload(NamedTuple):
    """A function's definition, with the default arguments of all its declarations."""

    found: Found
    defaults: tuple[tuple[BodyNode, LookupContext] | None, ...]
    is_certain: bool = True  # otherwise another body fits the call as well

    @property
    def has_body(self) -> bool:
        return self.found.definition.value is not None


def overloads(candidates: list[Found]) -> list[Overload]:
    same: dict[tuple[str, ...], list[Found]] = {}
    for found in candidates:
        signature = tuple(last_name(parameter.children[0].text) for parameter in found.definition.members)
        same.setdefault(signature, []).append(found)
    result = []
    for declarations in same.values():
        columns = zip(*([(p, d.place) for p in d.definition.members] for d in declarations), strict=True)
        defaults = (next(((p.children[1], at) for p, at in column if len(p.children) > 1), None) for column in columns)
        bodies = [found for found in declarations if found.definition.value is not None]
        result.append(Overload((bodies or declarations)[0], tuple(defaults), len({b.location for b in bodies}) < 2))
    return result


def overload(m: Machine, candidates: list[Found], values: list[Value]) -> Overload | None:
    """The function that takes these arguments best."""
    declared = overloads(compiled_definitions(m.definitions, candidates))
    viable = [o for o in declared if len(values) <= len(o.defaults) and all(o.defaults[len(values) :])]
    scores = [(_fit(m, each.found, values), each.has_body) for each in viable]
    if not scores or max(scores)[0] < 0:
        return None
    best = viable[scores.index(max(scores))]
    return best._replace(is_certain=False) if scores.count(max(scores)) > 1 else best


def _fit(m: Machine, function: Found, values: list[Value]) -> int:
    """Scores how well the arguments fit an overload; negative when some argument cannot be what its parameter wants."""
    score = 0
    for parameter, value in zip(function.definition.members, values, strict=False):
        if parameter.children[0].text in function.definition.templates:
            continue
        wanted = resolve(m.definitions, m.catalog, parameter.children[0], function.place)
        if (fit := _fit_of(wanted, value)) < 0:
            return fit
        score += fit
    return score


def _fit_of(wanted: Type, value: Value) -> int:
    if isinstance(value, Manager | NestPart | MultiNest):
        sort = "nest" if isinstance(value, MultiNest) else "manager"
        return 2 if wanted.sort == sort else -1 if wanted.sort in ("builtin", "manager", "foreign") else 0
    if isinstance(value, ObjectValue):
        is_other_options = value.known is not None and not value.struct and wanted.sort in ("builtin", "enum", "struct")
        return 2 if value.type_name == wanted.name else -1 if is_other_options else 0
    if isinstance(value, InitializerList):
        return int(wanted.sort in ("struct", "pass-options") or literals.kind_of_type(wanted.node.text) == "list")
    if isinstance(value, str) and not isinstance(value, terms.Enumerator):
        return int(literals.kind_of_type(wanted.node.text) == "string")
    if isinstance(value, int | float):
        return 2 if literals.kind_of_type(wanted.node.text) == type(value).__name__ else int(wanted.sort == "enum")
    return int(is_term(value) and not isinstance(value, terms.Unknown) and wanted.sort in ("builtin", "enum"))


def frame_of(definitions: DefinitionIndex, function: Found, this: ObjectValue | None = None) -> Frame:
    definition = function.definition
    end = definition.value.end if definition.value else 0
    conditionals = tuple(c for c in definitions.of_file(function.path).conditionals if definition.start < c.start < end)
    return Frame(function.place, definition.qualified, this, conditionals=conditionals)


def invoke(
    m: Machine,
    callee: Overload,
    values: list[Value],
    site: BodyNode,
    this: ObjectValue | None = None,
    types: Sequence[BodyNode] = (),
) -> Value:
    """Evaluates a call of a function. `site` is the brackets of the call; `types` are its template arguments."""
    definition = callee.found.definition
    frame = frame_of(m.definitions, callee.found, this)
    frame.types = {
        name: m.frame.types.get(t.text) or (t, m.frame.place)
        for name, t in zip(definition.templates, types, strict=False)
    }
    values = [*values, *(m.evaluate_at(d[1], d[0]) for d in callee.defaults[len(values) :] if d)]
    shared = _references(m, definition.members, site)
    outer_chain = m.chain
    if holds_manager(values):
        if not callee.is_certain:
            m.gap(
                site,
                f"several definitions of {definition.name} fit this call; that at {callee.found.location} is shown",
            )
        m.chain = (*m.chain, HelperCall(definition.qualified, m.location(site), site.start))
    with m.inside(frame):
        _bind(m, definition.members, values, site, shared)
        for initialiser in definition.bases if this else ():
            _initialise(m, initialiser)
        result = _run_body(m, m.definitions.runnable_body(callee.found))
        if isinstance(result, InitializerList):
            held = type_of(m, definition.type)
            result = m.construct(held.node, held.place, result.items, site)
        result = converted(result, definition.type.text)
    m.chain = outer_chain
    return result if callee.has_body else UNKNOWN


def call_closure(m: Machine, closure: Closure, values: list[Value], site: BodyNode) -> Value:
    closure.was_called = True
    parameters, body, _ = closure.node.children
    shared = _references(m, parameters.children, site)
    with m.inside(closure.new_frame()):
        defaults = (
            m.evaluate(p.children[1]) if p.children[1:] else UNKNOWN for p in parameters.children[len(values) :]
        )
        _bind(m, parameters.children, [*values, *defaults], site, shared)
        return _run_body(m, body)


def store(m: Machine, cell: Cell, value: Value, site: BodyNode, name: str = "") -> None:
    """An assignment."""
    old = cell.value
    if isinstance(value, InitializerList) and isinstance(old, ObjectValue):
        named = name_node(f"::{old.struct.definition.qualified}" if old.struct else old.type_name)
        value = m.construct(named, m.frame.place, value.items, site)
    elif isinstance(value, InitializerList) and all(is_term(item) for _, item in value.items):
        is_scalar = len(value.items) == 1 and isinstance(old, str | int | float)
        value = value.items[0][1] if is_scalar else as_term(value)
    elif isinstance(value, ObjectValue):
        value = records.copy(m, value)
    elif isinstance(value, Manager):
        value.is_used = True
        if isinstance(old, Manager) and not cell.is_pointer:
            if m.guard == cell.guard:
                old.entries, old.anchor = list(value.entries), value.anchor
                return
            if old.entries:
                m.gap(site, "a pass manager is replaced under a condition, which is not followed")
    if isinstance(old, Manager | ForeignManager) and isinstance(value, terms.Unknown):
        return
    if cell.variable and is_term(value) and (reads := m.settings_of(value, terms.without(m.guard, cell.guard))):
        m.assignments.append(Assignment(cell.variable, m.location(site), reads))
    m.assign(cell, converted(value, cell.type_name), name or last_name(cell.variable))


def take_options(m: Machine, made: ObjectValue, values: list[Value]) -> None:
    """What the constructor of a pass's generated base class does."""
    for value in values[:1]:
        if isinstance(value, ObjectValue) and made.known:
            for spec in made.known.options:
                source = (
                    records.field(m, value, spec.field) if value.origin != "default" else value.fields.get(spec.field)
                )
                if (
                    source
                    and (source.is_assigned or value.origin != "default")
                    and (cell := records.field(m, made, spec.field))
                ):
                    m.assign(cell, source.value, spec.field)


def _references(m: Machine, parameters: Sequence[BodyNode], site: BodyNode) -> dict[str, Cell]:
    """The caller's variables that reference parameters stand for."""
    pairs = zip(parameters, sources(site), strict=False)
    cells = ((p.text, effects.cell_at(m, argument)) for p, argument in pairs if is_reference(p))
    # One that is not known gets a cell of its own, which may turn out to hold a pass manager.
    return {name: cell for name, cell in cells if cell and not isinstance(cell.value, terms.Unknown)}


def sources(site: BodyNode) -> Sequence[BodyNode]:
    """The arguments of a call, as written."""
    return (
        site.children[1:] if site.kind == "method" else site.children if site.kind in ("call", "braces", "list") else ()
    )


def _bind(
    m: Machine, parameters: Sequence[BodyNode], values: list[Value], site: BodyNode, shared: dict[str, Cell]
) -> None:
    written = sources(site)
    for position, (parameter, value) in enumerate(zip(parameters, values, strict=False)):
        source = written[position] if position < len(written) else NOTHING
        held = type_of(m, parameter.children[0])
        bind(m, parameter, shared.get(parameter.text) or new_variable(m, value, parameter, held, source))


def _initialise(m: Machine, initialiser: BodyNode) -> None:
    name, brackets = initialiser.children
    this, arguments = m.frame.this, records.arguments_of(m, brackets)
    if this is None or not arguments:
        return
    if name.text.endswith("Base") and this.known:
        take_options(m, this, [value for _, value in arguments])
    elif cell := records.field(m, this, name.text):
        store(m, cell, arguments[0][1] if len(arguments) == 1 else InitializerList(arguments), initialiser)
        member = next((f for f in this.struct.definition.members if f.text == name.text), None) if this.struct else None
        if member and is_reference(member) and (shared := effects.cell_at(m, brackets.children[0])):
            this.fields[name.text] = shared
    elif (base := type_of(m, name).found) and base.definition.kind == "struct":
        values = [value for _, value in arguments]
        if constructor := overload(m, m.definitions.members(base, base.definition.name), values):
            invoke(m, constructor, values, brackets, this)


def run_to_end(m: Machine, body: BodyNode) -> None:
    m.run(body)
    for guard, jump in m.frame.jumps:
        m.guard = guard
        effects.not_followed(m, jump, "a jump into a block is not followed, so passes may be missing", always=True)
        m.frame.returns.append((m.guard, m.unknown(jump.text)))


def _run_body(m: Machine, body: BodyNode) -> Value:
    entry = m.guard
    run_to_end(m, body)
    return merged([(terms.without(guard, entry), value) for guard, value in m.frame.returns])
