"""Variables: declaring them, finding them by name, and the difference between a reference and a copy."""

from dataclasses import replace

from pipeline_planner._pipelines import literals
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.evaluator import records, settings, writes
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import Manager, ManagerCopy, MultiNest, NestPart
from pipeline_planner._pipelines.evaluator.preprocessor import compiled_definitions
from pipeline_planner._pipelines.evaluator.types import Type, resolve
from pipeline_planner._pipelines.evaluator.values import (
    Address,
    Cell,
    Closure,
    Frame,
    FunctionName,
    InitializerList,
    ObjectValue,
    Value,
    as_term,
    is_term,
)
from pipeline_planner._pipelines.terms import Enumerator, Ref, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, last_name, name_node


def type_of(m: Machine, node: BodyNode, place: LookupContext | None = None) -> Type:
    node, place = m.frame.types.get(node.text) or (node, place or m.frame.place)
    return resolve(m.definitions, m.catalog, node, place)


def bind(m: Machine, variable: BodyNode, cell: Cell) -> None:
    """Makes `cell` the variable or parameter of the innermost scope."""
    m.frame.scopes[-1][variable.text] = cell
    (m.read_only.add if "const" in variable.traits else m.read_only.discard)((cell, variable.text))


def new_variable(m: Machine, value: Value, variable: BodyNode, held: Type, source: BodyNode) -> Cell:
    cell = m.new_cell(stored(m, value, variable, held, source))
    cell.type_name, cell.is_pointer = held.node.text, variable.kind == "bind" and "pointer" in variable.traits
    if cell.type_name == "auto" and source.kind == "unary" and source.text == "&":
        cell.is_pointer = True
    return cell


def is_reference(variable: BodyNode) -> bool:
    return variable.kind == "bind" and "pointer" not in variable.traits


def converted(value: Value, type_name: str) -> Value:
    """Converts `value` to what a variable of this type would hold."""
    # Whatever it holds, an optional that holds something is true.
    is_falsy = value in (False, 0) or (isinstance(value, Ref) and value.kind == "flag")
    if is_falsy and last_name(type_name) in ("optional", "Optional"):
        return Address(Cell(value))
    return literals.converted(value, type_name) if is_term(value) else value


def stored(m: Machine, value: Value, variable: BodyNode, held: Type, source: BodyNode) -> Value:
    """Converts `value` to what a variable or parameter holds when `source` initialises it."""
    if isinstance(value, InitializerList):
        if "array" in variable.traits:
            return as_term(value) if all(is_term(item) for _, item in value.items) else value
        return m.construct(held.node, held.place, value.items, variable)
    if isinstance(value, Ref) and value.kind == "flag" and not m.settings[value].variable:
        m.settings[value] = m.settings[value]._replace(variable=variable.text)
    if isinstance(value, Unknown) or (value is None and held.sort == "holder"):
        inner = type_of(m, held.node.children[0], held.place) if held.sort == "holder" and held.node.children else held
        if inner.sort in ("manager", "foreign"):
            made = m.construct(inner.node, inner.place, [], variable)
            if isinstance(made, Manager) and variable.kind == "bind" and source.kind != "group":
                made.unseen_at = m.location(variable)
            return made
    if value == Unknown(""):
        return m.unknown(variable.text)
    if variable.kind == "bind":
        return value
    if isinstance(value, Closure) and source.kind == "name" and value.scopes[-1]:
        value.was_called = True
        return replace(value, scopes=[*value.scopes[:-1], {n: replace(c) for n, c in value.scopes[-1].items()}])
    if isinstance(value, MultiNest) and value.is_pending:
        m.frame.nests.append(value)
    if isinstance(value, Manager | NestPart) and held.sort != "holder" and _is_lvalue(m, value, source):
        return copy_manager(m, value, variable)
    return records.copy(m, value) if isinstance(value, ObjectValue) else converted(value, held.node.text)


def copy_manager(m: Machine, original: Manager | NestPart, variable: BodyNode) -> Manager:
    copied = Manager(path=original.path)
    if isinstance(original, Manager):
        copied.anchor, copied.entries = original.anchor, list(original.steps())
        original.is_used = True
        m.spend(len(copied.entries))
    m.copies.append(ManagerCopy(copied, variable.text, m.location(variable), len(copied.entries)))
    m.managers.append(copied)
    return copied


def _is_lvalue(m: Machine, manager: Manager | NestPart, source: BodyNode) -> bool:
    """Whether `source` names a pass manager that stays alive elsewhere, and not a new or a moved one."""
    if source.kind == "chain" and last_name(source.children[0].text) == "move":
        return False
    pointer = m.frame.cell(source.text) if source.kind == "name" else None
    if (pointer and pointer.is_pointer) or (source.kind == "unary" and source.text == "&"):
        return False
    return source.kind in ("name", "unary") or isinstance(manager, NestPart) or manager.header is not None


def cell_of(m: Machine, spelled: str) -> Cell | None:
    """The local variable, or the field of `this`."""
    if cell := m.frame.cell(spelled):
        return cell
    this = m.frame.this
    return records.field(m, this, spelled) if this and "::" not in spelled else None


def any_cell_of(m: Machine, spelled: str) -> Cell | None:
    """The same, or else the global variable."""
    if cell := cell_of(m, spelled):
        return cell
    variables = [each for each in m.definitions.lookup(spelled, m.frame.place) if each.definition.kind == "variable"]
    return global_cell(m, variables) if variables else None


def value_of_name(m: Machine, node: BodyNode) -> Value:
    if cell := cell_of(m, node.text):
        return cell.value
    if (argument := m.frame.types.get(node.text)) and argument[0].kind in ("boolean", "number"):
        return m.evaluate(argument[0])
    qualifier, _, name = node.text.rpartition("::")
    if name in ("nullopt", "None") and qualifier in ("std", "llvm"):
        return None
    if name == "npos":
        return -1
    found = m.definitions.lookup(node.text, m.frame.place)
    if variables := [each for each in found if each.definition.kind == "variable"]:
        return global_cell(m, variables).value
    if (qualifier or not found) and (enumerator := _enumerator(m, qualifier, name)) is not None:
        return enumerator
    if found or name.startswith("create") or name.endswith("Pass"):
        return FunctionName(node, m.frame, bool(found) or name.startswith("create"))
    # An enum that TableGen generates, or one of upstream's.
    return Enumerator(name) if last_name(qualifier)[:1].isupper() else Unknown(node.text)


def global_cell(m: Machine, declarations: list[Found]) -> Cell:
    declarations = compiled_definitions(m.definitions, declarations)
    found = max(declarations, key=lambda each: len((each.definition.value or NOTHING).children))
    key, declaration = (found.path, found.definition.start), found.definition.value or NOTHING
    if key not in m.globals:
        cell = m.globals[key] = Cell(Unknown(found.definition.name), type_name=declaration.children[0].text)
        cell.is_pointer = "pointer" in declaration.traits
        with m.inside(Frame(found.place)):
            m.guard, outer, m.repeats = True, m.repeats, ""
            cell.value = _global_value(m, found)
            m.repeats = outer
        is_constant = "const" in declaration.traits and not cell.is_pointer
        if isinstance(cell.value, Ref):
            return cell
        if sum(len((each.definition.value or NOTHING).children) > 1 for each in declarations) > 1:
            cell.value = m.unknown(found.definition.name)  # an `#if` chooses among its definitions
        elif is_constant:
            m.read_only.add((cell, found.definition.name))
        elif writes.is_written(m.definitions, found):
            expose(m, cell, found.definition.name)
    return m.globals[key]


def expose(m: Machine, cell: Cell, name: str) -> None:
    """Says that code which is not evaluated may have changed a variable that outlives the call, and may do so again."""
    m.exposed[cell] = name
    if isinstance(cell.value, ObjectValue):
        cell.value.origin, cell.value.fields = "unknown", {}
    elif not isinstance(cell.value, Manager):
        cell.value = m.unknown(name)


def _global_value(m: Machine, found: Found) -> Value:
    declaration = found.definition.value or NOTHING
    held = type_of(m, declaration.children[0])
    if held.name == "ManagedStatic" and held.node.children:
        return m.construct(held.node.children[0], held.place, [], declaration)
    value = stored(m, records.initial_value(m, declaration, held), declaration, held, NOTHING)
    if held.sort == "flag" or not is_term(value):
        return value
    owner = type_of(m, name_node(f"::{found.definition.scope}"))
    if owner.found and owner.sort == "struct":
        return settings.bound_flag(m, owner.found, found.definition.name, value, held) or value
    if (flag := settings.flag_stored_in(m, found)) and isinstance(ref := global_cell(m, [flag]).value, Ref):
        if len(declaration.children) > 1:
            m.settings[ref] = m.settings[ref]._replace(default=value)
        return ref
    # A function pointer that starts out null is set when the compiler starts.
    return Unknown(declaration.text) if value is None else value


def _enumerator(m: Machine, qualifier: str, name: str) -> Enumerator | None:
    path = m.frame.place.path

    def enums_by_member() -> dict[str, Found]:
        enums = (found for found in m.definitions.in_file(path) if found.definition.kind == "enum")
        return {member.text: found for found in enums for member in found.definition.members}

    if qualifier:
        enum = type_of(m, name_node(qualifier)).found
    else:
        enum = m.definitions.remembered(("enums", path), enums_by_member).get(name)
    return settings.enumerators(m, enum).get(name) if enum and enum.definition.kind == "enum" else None
