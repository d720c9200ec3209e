"""The fields of objects, and copies of them."""

from dataclasses import replace

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.evaluator import settings
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.types import Type, resolve, struct_and_bases
from pipeline_planner._pipelines.evaluator.values import (
    Cell,
    Frame,
    InitializerList,
    ObjectValue,
    Value,
    as_term,
    is_term,
)
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Ref, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, name_node


def field_names(m: Machine, record: ObjectValue) -> list[str]:
    """Lists a record's fields in the order that `{a, b}` fills them."""
    if record.struct:
        return [member.text for member in record.struct.definition.members]
    return [option.field for option in record.known.options] if record.known else []


def field(m: Machine, record: ObjectValue, name: str) -> Cell | None:
    """Returns a field's cell, or None if there is no such field. A record whose struct is not known has any."""
    if name not in record.fields:
        cell = _new_field(m, record, name)
        if cell is None:
            return None
        record.fields[name] = cell
    return record.fields[name]


def methods(m: Machine, struct: Found, name: str) -> list[Found]:
    for owner in struct_and_bases(m.definitions, m.catalog, struct):
        if found := m.definitions.members(owner, name):
            return found
    return []


def copy(m: Machine, record: ObjectValue) -> ObjectValue:
    m.spend(4 * len(record.fields))
    members = record.struct.definition.members if record.struct else ()
    references = {member.text for member in members if member.kind == "bind" and "pointer" not in member.traits}

    def copied(cell: Cell) -> Cell:
        value = copy(m, cell.value) if isinstance(cell.value, ObjectValue) and not cell.is_pointer else cell.value
        return replace(cell, value=value, guard=m.guard, repeats=m.repeats)

    fields = {name: cell if name in references else copied(cell) for name, cell in record.fields.items()}
    return replace(record, guard=m.guard, repeats=m.repeats, fields=fields)


def initial_value(m: Machine, declaration: BodyNode, held: Type) -> Value:
    """What a variable or a field holds after its declaration, which is read in the current frame."""
    written, *initialiser = declaration.children
    if initialiser and initialiser[0].kind not in ("call", "braces"):
        return m.evaluate(initialiser[0])
    arguments = arguments_of(m, initialiser[0]) if initialiser else []
    if "array" in declaration.traits:
        return InitializerList(arguments) if arguments else m.unknown(declaration.text)
    if declaration.kind == "bind" or written.text == "auto":
        return arguments[0][1] if arguments else None
    return m.construct(held.node, held.place, arguments, declaration)


def arguments_of(m: Machine, brackets: BodyNode) -> list[tuple[str, Value]]:
    """The values in `(a, b)` or `{a, .b = c}`, each with its designator or an empty one."""
    return [
        (item.text, m.evaluate(item.children[0])) if item.kind == "designated" else ("", m.evaluate(item))
        for item in brackets.children
    ]


def _new_field(m: Machine, record: ObjectValue, name: str) -> Cell | None:
    spec = next((option for option in record.known.options if option.field == name), None) if record.known else None
    for owner in struct_and_bases(m.definitions, m.catalog, record.struct) if record.struct else ():
        for member in owner.definition.members:
            if member.text == name:
                variable = f"{owner.definition.qualified}::{name}"
                with m.inside(Frame(owner.inside, types=_template_arguments(record, owner))):
                    m.guard = record.guard
                    value = _declared_field(m, record, member, variable)
                cell = Cell(value, record.guard, record.repeats, variable=variable, type_name=member.children[0].text)
                cell.is_pointer = member.kind == "bind"
                return cell
    if not spec and record.struct:
        return None
    if spec and record.origin == "this" and (bound := _flags_struct(m, record, spec.default)):
        return Cell(bound, record.guard, record.repeats)
    if record.origin == "unknown":
        return Cell(m.unknown(name), record.guard, record.repeats)
    value = spec.default if spec else Unknown(f"{record.prefix or record.type_name + '::'}{name}")
    if spec and record.origin in ("parameter", "this"):
        ref = Ref("option", spec.name) if record.struct else Ref("parameter", record.prefix + name)
        location = record.struct.location if record.struct else m.location(m.statement)
        value = settings.register(
            m, Setting(ref, spec.default, spec.kind or "string", location, name, "", spec.choices)
        )
    return Cell(value, record.guard, record.repeats)


def _template_arguments(record: ObjectValue, base: Found) -> dict[str, tuple[BodyNode, LookupContext]]:
    """What the record's own class gives the template parameters of a direct base."""
    if not record.struct:
        return {}
    named = (node for node in record.struct.definition.bases if last_name(node.text) == base.definition.name)
    pairs = (pair for node in named for pair in zip(base.definition.templates, node.children, strict=False))
    return {name: (argument, record.struct.place) for name, argument in pairs}


def _flags_struct(m: Machine, record: ObjectValue, default: Term) -> ObjectValue | None:
    """The value of a pass's option whose default is the struct that is bound to flags."""
    getter = f"::{m.conventions.flag_getter}()"
    if not (record.struct and isinstance(default, Unknown) and default.text.endswith(getter)):
        return None
    held = resolve(m.definitions, m.catalog, name_node(default.text.removesuffix(getter)), record.struct.place)
    return ObjectValue(held.name, held.found, origin="flags") if held.sort == "struct" else None


def _declared_field(m: Machine, record: ObjectValue, member: BodyNode, variable: str) -> Value:
    written = member.children[0]
    held = resolve(m.definitions, m.catalog, *m.frame.types.get(written.text, (written, m.frame.place)))
    location = m.location(member)
    if record.origin == "unknown":
        return m.unknown(member.text)
    if held.sort == "option":
        arguments = [value for brackets in member.children[1:] for _, value in arguments_of(m, brackets)]
        option = settings.declared(m, "option", held, arguments, location)._replace(variable=variable)
        return settings.register(m, option) if record.origin in ("parameter", "this") else option.default
    if record.origin == "this":
        is_options = held.name.endswith("Options")
        return symbolic(m, member.text, held, Unknown(member.text), location) if is_options else Unknown(member.text)
    value = initial_value(m, member, held)
    if isinstance(value, InitializerList) and held.sort == "struct":
        value = m.construct(held.node, held.place, value.items, member)
    if isinstance(value, ObjectValue) and record.origin == "parameter":
        return replace(value, origin="parameter", prefix=f"{record.prefix}{member.text}.", fields={})
    if not is_term(value):
        return value
    bound = record.struct if record.origin == "flags" else None
    if bound and (flag := settings.bound_flag(m, bound, member.text, value, held)):
        return flag
    is_hook = value is None and (held.sort == "callable" or member.kind == "bind")
    if record.origin == "parameter" or is_hook:
        name = f"{record.prefix or record.type_name + '.'}{member.text}"
        return settings.parameter(m, name, held, value, location, variable)
    return value


def filled_from_flags(m: Machine, held: Type) -> ObjectValue | None:
    """An options struct as its default constructor leaves it, if that copies flags into it."""
    if not (held.found and held.sort == "struct" and held.name.endswith("Options")):
        return None
    constructors = (found.definition for found in m.definitions.members(held.found, held.name))
    if not any(each.value is not None and not each.members for each in constructors):
        return None
    made = m.construct(held.node, held.place, [], held.node)
    fields = made.fields.values() if isinstance(made, ObjectValue) else ()
    reads_flags = any(ref.kind == "flag" for cell in fields for ref in terms.refs(as_term(cell.value)))
    return made if reads_flags and isinstance(made, ObjectValue) else None


def symbolic(m: Machine, name: str, held: Type, default: Value, location: Location) -> Value:
    """A parameter of the evaluated function, which may be given any value."""
    if filled := filled_from_flags(m, held):
        return filled
    if held.sort in ("struct", "pass-options"):
        is_bound = held.found is not None and settings.has_flags(m, held.found)
        return ObjectValue(held.name, held.found, held.known, "flags" if is_bound else "parameter", f"{name}.")
    if held.sort == "" and not terms.is_constant(as_term(default)):
        return Unknown(name)
    return settings.parameter(m, name, held, as_term(default), location)
