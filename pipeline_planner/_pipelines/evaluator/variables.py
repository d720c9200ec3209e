"""Variables: declaring them, finding them by name, and the difference between a reference and a copy."""

from pipeline_planner._pipelines.evaluator import records, settings
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import Copy, Manager, MultiNest, NestPart
from pipeline_planner._pipelines.evaluator.types import Type, resolve
from pipeline_planner._pipelines.evaluator.values import (
    Braces,
    Cell,
    Frame,
    FunctionName,
    Record,
    Value,
    is_term,
)
from pipeline_planner._pipelines.library import Found, Place
from pipeline_planner._pipelines.terms import Enumerator, Ref, Unknown
from pipeline_planner._syntax.cpp_bodies.nodes import NOTHING, Node, last_name, name_node


def type_of(m: Machine, node: Node, place: Place | None = None) -> Type:
    node, place = m.frame.types.get(node.text) or (node, place or m.frame.place)
    return resolve(m.library, m.catalog, node, place)


def declare(m: Machine, node: Node) -> None:
    held = type_of(m, node.children[0])
    source = node.children[-1]
    is_alias = node.kind == "bind" and source.kind == "name" and len(node.children) > 1
    if is_alias and (cell := m.frame.cell(source.text)):
        m.frame.scopes[-1][node.text] = cell
        return
    value = records.initial_value(m, node, held)
    if len(node.children) == 1 and isinstance(value, int | float):
        value = Unknown(node.text)
    if source.kind in ("call", "braces") and len(source.children) == 1:
        source = source.children[0]
    m.frame.scopes[-1][node.text] = m.new_cell(stored(m, value, node, held, source))


def stored(m: Machine, value: Value, variable: Node, held: Type, source: Node) -> Value:
    """`value` as the variable or parameter holds it, which `source` initialises."""
    if isinstance(value, Braces):
        return m.construct(held.node, held.place, value.items, variable)
    if isinstance(value, Ref) and value.kind == "flag" and not m.settings[value].variable:
        m.settings[value] = m.settings[value]._replace(variable=variable.text)
    if isinstance(value, Unknown) or (value is None and held.sort == "holder"):
        inner = type_of(m, held.node.children[0], held.place) if held.sort == "holder" and held.node.children else held
        if inner.sort in ("manager", "foreign"):
            return m.construct(inner.node, inner.place, [], variable)
    if value == Unknown(""):
        return Unknown(variable.text)
    if variable.kind == "bind":
        return value
    if isinstance(value, MultiNest) and value.is_pending:
        m.frame.nests.append(value)
    if isinstance(value, Manager | NestPart) and held.sort != "holder" and _is_lvalue(value, source):
        return copy_manager(m, value, variable)
    return records.copy(m, value) if isinstance(value, Record) else value


def copy_manager(m: Machine, original: Manager | NestPart, variable: Node) -> Manager:
    copied = Manager(path=original.path)
    if isinstance(original, Manager):
        copied.anchor, copied.entries = original.anchor, list(original.steps())
        original.is_used = True
        m.spend(len(copied.entries))
    m.copies.append(Copy(copied, variable.text, m.location(variable), len(copied.entries)))
    m.managers.append(copied)
    return copied


def _is_lvalue(manager: Manager | NestPart, source: Node) -> bool:
    """Whether `source` names a pass manager that goes on living elsewhere, and not a new or a moved one."""
    if source.kind == "chain" and last_name(source.children[0].text) == "move":
        return False
    return source.kind in ("name", "unary") or isinstance(manager, NestPart) or manager.header is not None


def cell_of(m: Machine, spelled: str) -> Cell | None:
    """The local variable, or the field of `this`."""
    if cell := m.frame.cell(spelled):
        return cell
    this = m.frame.this
    return records.field(m, this, spelled) if this and "::" not in spelled else None


def value_of_name(m: Machine, node: Node) -> Value:
    if cell := cell_of(m, node.text):
        return cell.value
    qualifier, _, name = node.text.rpartition("::")
    if name in ("nullopt", "None") and qualifier in ("std", "llvm"):
        return None
    if name == "npos":
        return -1
    found = m.library.lookup(node.text, m.frame.place)
    if variables := [each for each in found if each.definition.kind == "variable"]:
        return global_cell(m, variables).value
    if (enumerator := _enumerator(m, qualifier, name)) is not None:
        return enumerator
    if found or name.startswith("create") or name.endswith("Pass"):
        return FunctionName(node, m.frame)
    # An enum that TableGen generates, or one of upstream's.
    return Enumerator(name) if last_name(qualifier)[:1].isupper() else Unknown(node.text)


def global_cell(m: Machine, declarations: list[Found]) -> Cell:
    found = max(declarations, key=lambda each: len((each.definition.value or NOTHING).children))
    key = (found.path, found.definition.start)
    if key not in m.globals:
        cell = m.globals[key] = Cell(Unknown(found.definition.name))
        with m.inside(Frame(found.place)):
            m.guard, outer, m.repeats = True, m.repeats, ""
            cell.value = _global_value(m, found)
            m.repeats = outer
    return m.globals[key]


def _global_value(m: Machine, found: Found) -> Value:
    declaration = found.definition.value or NOTHING
    held = type_of(m, declaration.children[0])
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
    enum = type_of(m, name_node(qualifier)).found if qualifier else None
    return settings.enumerators(m, enum).get(name) if enum and enum.definition.kind == "enum" else None
