"""Makes objects: pass managers, nests, flags, options structs and passes."""

from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.catalog import MODULE_OP, KnownPass
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.evaluator import adding, effects, functions, records, settings
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import ANY_OP, ForeignManager, Manager, NestPart
from pipeline_planner._pipelines.evaluator.types import Type, struct_and_bases
from pipeline_planner._pipelines.evaluator.unseen import opaque
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    InitializerList,
    ObjectValue,
    PassValue,
    Value,
    as_term,
    is_term,
)
from pipeline_planner._pipelines.evaluator.variables import converted, is_reference, type_of
from pipeline_planner._pipelines.steps import OptionSetting
from pipeline_planner._pipelines.terms import Apply, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name

Arguments = list[tuple[str, Value]]


def construct(m: Machine, held: Type, arguments: Arguments, site: BodyNode, brackets: BodyNode | None = None) -> Value:
    """Evaluates the construction of an object. `site` is the type's name, or the declaration of a variable, which ends
    with the brackets."""
    brackets = brackets or (site.children[-1] if site.kind == "declare" else site)
    values = [value for _, value in arguments]
    match held.sort:
        case "manager":
            return _manager(m, held, values)
        case "foreign":
            return ForeignManager()
        case "nest" if values:
            return adding.new_nest(m, held, values[0], site)
        case "flag":
            flag = settings.declared(m, "flag", held, values, m.location(site))
            # Each value of an enum without a name is a flag of its own; here the variable names them all.
            is_nameless = flag.choices and not flag.ref.name
            return settings.register(m, flag._replace(ref=terms.Ref("flag", site.text)) if is_nameless else flag)
        case "struct" | "pass-options":
            return _record(m, held, arguments, site, brackets)
        case "builtin" if literals.kind_of_type(held.node.text) == "list":
            return _list(values, is_braced=site.kind == "name" or (site.children or (site,))[-1].kind != "call")
        case "holder" if held.node.children and len(values) != 1 and values:
            return construct(m, type_of(m, held.node.children[0], held.place), arguments, site)
        case "builtin" | "enum" | "holder" | "callable":
            return converted(values[0], held.node.text) if values else settings.zero_of(m, held)
    if held.node.text == "auto":
        return InitializerList(arguments)
    return UNKNOWN if "Registration" in held.name else opaque(m, held.node.text, values, brackets)


def pass_of_class(m: Machine, struct: Found) -> KnownPass | None:
    for owner in struct_and_bases(m.definitions, m.catalog, struct):
        generated = (last_name(base.text) for base in owner.definition.bases)
        for name in (*(base for base in generated if base.endswith("Base")), owner.definition.name):
            candidates = [known for _, known in m.catalog.named(name)]
            if len(candidates) > 1:
                candidates = [known] if (known := m.catalog.in_tree(name, owner.place)) else []
            if candidates and (name.endswith("Base") or candidates[0].definition == owner.path):
                return candidates[0]
    return None


def make_unique(m: Machine, type_node: BodyNode, place: LookupContext, values: list[Value], site: BodyNode) -> Value:
    held = type_of(m, type_node, place)
    made = construct(m, held, [("", value) for value in values], site)
    if isinstance(made, ObjectValue) and made.known and made.struct:
        return new_pass(made.known, made, values)
    return made


def from_factory(m: Machine, known: KnownPass, values: list[Value], site: BodyNode) -> PassValue:
    """A pass whose factory's body is not at hand. It takes an options struct, or else arguments of unknown meaning."""
    options = values[0] if len(values) == 1 else None
    if isinstance(options, InitializerList):
        options = _fill(m, ObjectValue("", known=known, guard=m.guard, repeats=m.repeats), options.items, site)
    if isinstance(options, ObjectValue):
        return new_pass(known, options, values)
    others = (value for value in values if not isinstance(value, Manager))
    unnamed = tuple(OptionSetting("", f"argument {i}", as_term(value), None) for i, value in enumerate(others, 1))
    made = new_pass(known, ObjectValue(""), values)
    made.options = unnamed
    return made


def new_pass(known: KnownPass, options: ObjectValue, arguments: list[Value]) -> PassValue:
    given = {
        name: as_term(cell.value)
        for name, cell in options.fields.items()
        if cell.is_assigned or options.origin != "default"
    }
    listed = [
        OptionSetting(spec.name, spec.field, given.pop(spec.field), spec.default, spec.choices)
        for spec in known.options
        if spec.field in given
    ]
    if not options.struct:
        listed += (OptionSetting("", name, value, None) for name, value in given.items())
    made = PassValue(known, tuple(listed))
    give_body(made, arguments)
    return made


def give_body(made: PassValue, arguments: list[Value]) -> None:
    """A pass manager that is handed to a factory is the pass's body, however the factory passes it on."""
    for body in arguments:
        if isinstance(body, Manager) and not made.body_anchor:
            body.is_used = True
            made.body, made.body_anchor = body.steps(), body.anchor


def _manager(m: Machine, held: Type, values: list[Value]) -> Value:
    if values and isinstance(values[0], Manager | NestPart):
        return values[0]
    is_implied = held.name == "PassManager" and len(values) < 2
    named = (value for value in values if type(value) is str and value)
    manager = Manager(next(named, MODULE_OP if is_implied else ANY_OP))
    m.managers.append(manager)
    return manager


def _list(values: list[Value], is_braced: bool) -> Value:
    first = values[0] if values else None
    is_range = isinstance(first, terms.Ref | InitializerList) or (
        isinstance(first, Apply) and first.operator in ("list", "?:")
    )
    if is_range and (len(values) == 1 or values == [first, first]):
        return first
    if values and (not is_braced or any(isinstance(value, Unknown) for value in values)):
        return UNKNOWN
    return (
        terms.apply("list", *map(as_term, values))
        if all(map(is_term, values))
        else InitializerList([("", v) for v in values])
    )


def _record(m: Machine, held: Type, arguments: Arguments, site: BodyNode, brackets: BodyNode) -> Value:
    first = arguments[0][1] if len(arguments) == 1 else None
    if isinstance(first, ObjectValue) and first.type_name == held.name:
        return records.copy(m, first)
    known = pass_of_class(m, held.found) if held.found else held.known
    values = [value for _, value in arguments]
    # An analysis or a rewriter over the IR, whose state cannot be followed.
    if not known and not held.name.endswith("Options") and any(isinstance(value, Unknown) for value in values):
        return opaque(m, held.node.text, values, brackets)
    if held.found and records.methods(m, held.found, f"~{held.name}") and not known:
        # Its destructor is not followed.
        opaque(m, f"~{held.name}", values, brackets)
    record = ObjectValue(held.name, held.found, known, guard=m.guard, repeats=m.repeats)
    # A struct without constructors may inherit them with `using`.
    owners = struct_and_bases(m.definitions, m.catalog, held.found) if held.found else ()
    members = next(filter(None, (m.definitions.members(owner, owner.definition.name) for owner in owners)), [])
    if constructor := functions.overload(
        m, [found for found in members if found.definition.kind == "function"], values
    ):
        functions.invoke(m, constructor, values, brackets, this=record)
    elif known and held.found:
        functions.take_options(m, record, values)
    else:
        _fill(m, record, arguments, site)
        fields = held.found.definition.members if held.found else ()
        for member, argument in zip(fields, functions.sources(brackets), strict=False):
            if is_reference(member) and (shared := effects.cell_at(m, argument)):
                record.fields[member.text] = shared
    return record


def _fill(m: Machine, record: ObjectValue, arguments: Arguments, site: BodyNode) -> ObjectValue:
    names = records.field_names(m, record)
    for position, (designator, value) in enumerate(arguments):
        name = designator or (names[position] if position < len(names) else f"field {position + 1}")
        if cell := records.field(m, record, name):
            functions.store(m, cell, value, site)
    return record
