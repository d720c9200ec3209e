"""Flags and options: their declarations, and the fields that are bound to them."""

from collections.abc import Iterator

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.types import Type, resolve, struct_and_bases
from pipeline_planner._pipelines.evaluator.values import Modifier, Value, as_term
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Enumerator, Ref, SettingKind, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, spell, walk

MODIFIERS = ("init", "list_init", "desc", "values", "clEnumValN", "clEnumVal", "location")


def register(m: Machine, setting: Setting) -> Ref:
    m.settings.setdefault(setting.ref, setting)
    return setting.ref


def declared(m: Machine, kind: SettingKind, wrapper: Type, arguments: list[Value], location: Location) -> Setting:
    """What `cl::opt<T>(arguments)` or `Option<T>{arguments}` declares."""
    name = next((argument for argument in arguments if isinstance(argument, str)), "")
    modifiers = {argument.name: argument.arguments for argument in arguments if isinstance(argument, Modifier)}
    choices = tuple(_choices(modifiers.get("values", [])))
    held = (
        resolve(m.definitions, m.catalog, wrapper.node.children[0], wrapper.place) if wrapper.node.children else wrapper
    )
    is_list = wrapper.name in ("list", "ListOption")
    initial = modifiers.get("init") or modifiers.get("list_init")
    default = as_term(initial[0]) if initial else literals.EMPTY_LIST if is_list else zero_of(m, held, choices)
    description = next((text for text in modifiers.get("desc", []) if isinstance(text, str)), "")
    type_name = "list" if is_list else "enum" if choices else kind_of(held)
    return Setting(Ref(kind, name), default, type_name, location, "", " ".join(description.split()), choices)


def kind_of(held: Type) -> literals.TypeKind:
    return "enum" if held.sort == "enum" else literals.kind_of_type(held.node.text) or "string"


def zero_of(m: Machine, held: Type, choices: tuple[tuple[str, Term], ...] = ()) -> Term:
    """The value of a `held` that is given none."""
    if held.sort == "builtin":
        return literals.zero_of(literals.kind_of_type(held.node.text))
    if held.found and held.sort == "enum":
        return next((value for value in enumerators(m, held.found).values() if value.number == 0), 0)
    if held.sort in ("holder", "callable"):
        return None
    return choices[0][1] if choices else Unknown(f"{held.name}()")


def enumerators(m: Machine, enum: Found) -> dict[str, Enumerator]:
    def number_all() -> dict[str, Enumerator]:
        values: dict[str, Enumerator] = {}
        following: Term = 0
        for member in enum.definition.members:
            if (written := member.children[0]).kind != "group":
                following = values[written.text].number if written.text in values else literals.number(written.text)
            values[member.text] = value = Enumerator(member.text)
            value.number = following if isinstance(following, int) else None
            following = terms.apply("+", following, 1) if isinstance(following, int) else None
        return values

    return m.definitions.remembered(("enumerators", enum.path, enum.definition.start), number_all)


def bound_flag(m: Machine, struct: Found, field: str, default: Term, held: Type) -> Ref | None:
    """The flag that the struct's binder method stores in `field`."""
    for binder in _binders(m, struct):
        if calls := [call for call in binding_calls(m, binder) if bound_field(call) == field]:
            current = min(calls, key=lambda call: _deprecation(m, call) is not None)
            return register(m, binding(m, binder, current, default, held))
    return None


def has_flags(m: Machine, struct: Found) -> bool:
    return any(_binders(m, struct))


def binding_calls(m: Machine, binder: Found) -> Iterator[BodyNode]:
    """Each `binder.opt<T>("flag", field, ...)`."""
    for node in walk(m.definitions.body(binder)):
        if node.kind == "method" and len(node.children) > 2 and node.children[1].kind == "string":
            yield node


def bound_field(call: BodyNode) -> str:
    target = call.children[2]
    return last_name(target.children[-1].text if target.kind == "chain" else target.text)


def binding(m: Machine, binder: Found, call: BodyNode, default: Term, held: Type) -> Setting:
    _, flag, _, *rest = call.children
    arguments = [flag.text, *(m.evaluate_at(binder.place, node) for node in rest if node.kind == "chain")]
    setting = declared(m, "flag", held, arguments, Location(binder.path, flag.line))
    has_own_default = any(isinstance(a, Modifier) and a.name == "init" for a in arguments)
    field = spell(call.children[2])
    aliases = (other.children[1].text for other in binding_calls(m, binder) if spell(other.children[2]) == field)
    return _with_levels(m, binder, call, setting)._replace(
        aliases=tuple(alias for alias in aliases if alias != flag.text),
        deprecation=_deprecation(m, call),
        default=setting.default if has_own_default else default,
        type="list" if call.text == "list" else "enum" if setting.choices else kind_of(held),
        variable=f"{binder.definition.scope}::{bound_field(call)}",
    )


def _deprecation(m: Machine, call: BodyNode) -> str | None:
    for modifier in call.children[3:]:
        if modifier.kind == "chain" and last_name(modifier.children[0].text) == m.conventions.deprecation:
            return "".join(node.text for node in walk(modifier) if node.kind == "string")
    return None


def _with_levels(m: Machine, binder: Found, call: BodyNode, setting: Setting) -> Setting:
    """Adds the defaults of `{at(O0, false), at(O2, true)}`, where `auto at = binder.level("flag", field)`."""
    items = (item for argument in call.children[3:4] if argument.kind == "list" for item in argument.children)
    pairs = [item.children for item in items if item.kind == "chain" and len(item.children[1].children) == 2]
    if not pairs:
        return setting
    levels = {
        last_name(level.text): as_term(m.evaluate_at(binder.place, value))
        for level, value in (brackets.children for _, brackets, *_ in pairs)
    }
    scopes = (n for n in walk(m.definitions.body(binder)) if n.kind == "declare" and n.text == pairs[0][0].text)
    own = [node.text for scope in scopes for node in walk(scope) if node.kind == "string"][:1]
    flags = tuple(filter(None, (*own, m.conventions.level_flag)))
    return setting._replace(levels=tuple(sorted(levels.items())), level_flags=flags)


def flag_stored_in(m: Machine, variable: Found) -> Found | None:
    """The flag of the same file that names this variable in `cl::location`."""
    for other in m.definitions.in_file(variable.path):
        if other.definition.kind == "variable" and other.definition.value:
            for node in walk(other.definition.value):
                is_location = node.kind == "chain" and node.children[0].text.endswith("cl::location")
                if is_location and [a.text for a in node.children[1].children] == [variable.definition.name]:
                    return other
    return None


def parameter(m: Machine, name: str, held: Type, default: Term, location: Location, variable: str = "") -> Ref:
    choices = tuple(enumerators(m, held.found).items()) if held.found and held.sort == "enum" else ()
    type_name = "bool" if held.sort == "callable" else kind_of(held)
    return register(m, Setting(Ref("parameter", name), default, type_name, location, variable or name, "", choices))


def _binders(m: Machine, struct: Found) -> Iterator[Found]:
    for owner in struct_and_bases(m.definitions, m.catalog, struct) if m.conventions.flag_binder else ():
        yield from (
            found for found in m.definitions.members(owner, m.conventions.flag_binder) if found.definition.value
        )


def _choices(values: list[Value]) -> Iterator[tuple[str, Term]]:
    for value in values:
        if isinstance(value, Modifier) and len(value.arguments) > 1:
            constant, text = as_term(value.arguments[0]), value.arguments[1]
            yield str(text if value.name == "clEnumValN" else constant), constant
