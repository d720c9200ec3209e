"""Decides what a call means: a function of the tree, a pass's factory, a constructor, or code that cannot be seen."""

from collections.abc import Sequence

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import KnownPass
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.evaluator import adding, effects, functions, objects, records, settings
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import ForeignManager, Manager
from pipeline_planner._pipelines.evaluator.unseen import opaque
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    Closure,
    Frame,
    FunctionName,
    Modifier,
    ObjectValue,
    PassValue,
    Value,
    alternatives,
    as_term,
    holds_manager,
    is_term,
)
from pipeline_planner._pipelines.evaluator.variables import global_cell, type_of
from pipeline_planner._pipelines.terms import Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, last_name, walk
from pipeline_planner._syntax.cpp.passes import call_names

SETTERS = ("setValue", "assign", "push_back", "emplace_back", "clear", "append", "insert")

_TRANSPARENT = ("move", "forward", "ref", "cref", "make_optional", "to_vector", "to_underlying")
_RESULTS = ("success", "failure")
_MAKERS = ("make_unique", "make_shared")


def call_name(m: Machine, name: BodyNode, brackets: BodyNode, arguments: objects.Arguments | None = None) -> Value:
    """Evaluates `name(...)` or `name{...}`, where `name` is no local variable."""
    if name.text in m.conventions.silent_calls:
        return None
    if arguments is None:
        arguments = records.arguments_of(m, brackets)
    values = [value for _, value in arguments]
    place = m.frame.place
    if not values and (
        plain := m.definitions.remembered((name.text, place), lambda: _plain_factory(m, name.text, place))
    ):
        return PassValue(plain)
    if (known := _well_known(m, name, values, brackets)) is not NotImplemented:
        return known
    word = last_name(name.text)
    is_factory = call_names.is_factory(word)
    matters = is_factory or word.endswith("Options") or holds_manager([*values, m.frame.this])
    # Not even looked up, which would parse the files of every utility that a pass calls.
    has_unknown_argument = not matters and any(isinstance(value, Unknown | Closure) for value in values)
    if has_unknown_argument and not m.definitions.is_near(word, place.path):
        return opaque(m, name.text, values, brackets)
    if (held := type_of(m, name)).sort:
        return objects.construct(m, held, arguments, name, brackets)
    return _call_function(m, name, values, brackets, is_factory)


def call_value(m: Machine, callee: Value, values: list[Value], site: BodyNode, name: str = "") -> Value:
    if isinstance(callee, Closure):
        return functions.call_closure(m, callee, values, site)
    if isinstance(callee, FunctionName):
        written_in = callee.frame
        if written_in is m.frame:
            return call_name(m, callee.node, site._replace(kind="", children=()), [("", value) for value in values])
        with m.inside(Frame(written_in.place, written_in.function, types=written_in.types)):
            return call_name(m, callee.node, callee.node, [("", value) for value in values])
    if isinstance(callee, ObjectValue):
        return call_member(
            m, callee, site._replace(kind="method", text="operator()", children=(NOTHING, *site.children)), values, name
        )
    return opaque(m, name, values, site) if callee is not None else UNKNOWN


def call_member(m: Machine, record: ObjectValue, link: BodyNode, values: list[Value], name: str) -> Value:
    if record.struct and (cell := records.field(m, record, link.text)):
        return m.each(cell.value, lambda callee: call_value(m, callee, values, link, name))
    found = records.methods(m, record.struct, link.text) if record.struct else []
    callee = functions.overload(m, [each for each in found if each.definition.kind == "function"], values)
    # The object that a builder is handed may be of a derived class.
    is_open = record.origin in ("parameter", "this") and holds_manager(values)
    if callee and _is_worth_following(callee, values, record) and not is_open:
        return functions.invoke(m, callee, values, link, record, link.children[0].children)
    if link.text in ("get", "value", "getValue") and not values:
        return record
    if link.text == "isConstructed" and not found:
        return True  # A tool constructs the ManagedStatic that holds its flags before it parses them.
    if not call_names.is_reading_method(link.text) and record.origin == "default":
        effects.forget_inside(m, [record])
    return opaque(m, name, [*values, *([record] if holds_manager([record]) else [])], link, found)


def _plain_factory(m: Machine, spelled: str, place: LookupContext) -> KnownPass | None:
    """The usual case, kept quick: `createFooPass()`, which no C++ of the tree declares."""
    if not (last_name(spelled).startswith("create") and spelled.endswith("Pass")) or m.definitions.lookup(
        spelled, place
    ):
        return None
    return m.catalog.in_tree(spelled, place) or m.catalog.outside(spelled)


def _is_worth_following(callee: functions.Overload, values: list[Value], this: ObjectValue | None) -> bool:
    """Whether to evaluate the callee's body. With an argument that only the running compiler knows, most results are no
    better known for the effort."""
    gives = any(node.text.endswith(("Pass", "PassManager", "Options")) for node in walk(callee.found.definition.type))
    last = (callee.found.definition.value or NOTHING).children[-1:]
    gives = gives or any(value.kind == "lambda" for statement in last for value in statement.children)
    knows = not any(isinstance(value, Unknown) for value in values)
    return callee.has_body and (gives or (knows and callee.is_certain) or holds_manager([*values, this]))


def _well_known(m: Machine, name: BodyNode, values: list[Value], site: BodyNode) -> Value:
    qualifier, _, word = name.text.rpartition("::")
    getter = m.conventions.flag_getter
    if word in _TRANSPARENT and len(values) == 1:
        return values[0]
    if word in _MAKERS and name.children:
        return objects.make_unique(m, name.children[0], m.frame.place, values, site)
    if word == "on" and last_name(qualifier) == "PassManager" and name.children:
        return m.construct(
            name._replace(text=qualifier), m.frame.place, [("", adding.op_name(m, name.children[0]))], site
        )
    if word in settings.MODIFIERS and (last_name(qualifier) == "cl" or word.startswith("clEnum")):
        return Modifier(word, values)
    if word == "getOperationName" and qualifier:
        return adding.op_name(m, name._replace(text=qualifier))
    if word == "runPipeline" and values:
        return m.each(values[0], lambda one: adding.mark_run(m, one) if isinstance(one, Manager) else None) or UNKNOWN
    if word in _RESULTS and qualifier in ("", "mlir", "llvm") and not values:
        return terms.Enumerator(word)
    if word in ("failed", "succeeded") and len(values) == 1 and _is_result(values[0]):
        return terms.apply("==" if word == "failed" else "!=", as_term(values[0]), terms.Enumerator("failure"))
    if word == "is_contained" and len(values) == 2:
        return terms.apply("contains", *map(as_term, values))
    if getter and name.text.endswith(f"::{getter}"):
        held = type_of(m, name._replace(text=name.text.removesuffix(f"::{getter}")))
        return ObjectValue(held.name, held.found, origin="flags") if held.sort == "struct" else UNKNOWN
    return NotImplemented  # type: ignore[no-any-return]


def _is_result(value: Value) -> bool:
    """Whether a value is `success()` or `failure()`, or a choice among those."""
    if isinstance(value, terms.Apply) and value.operator == "?:":
        return all(map(_is_result, value.operands[1:]))
    return isinstance(value, terms.Enumerator) and value in _RESULTS


def _call_function(m: Machine, name: BodyNode, values: list[Value], site: BodyNode, is_factory: bool) -> Value:
    place, this = m.frame.place, m.frame.this
    inherited = records.methods(m, this.struct, name.text) if this and this.struct else []
    found = inherited or m.definitions.lookup(name.text, place)
    if variables := [each for each in found if each.definition.kind == "variable"]:
        return call_value(m, global_cell(m, variables).value, values, site, name.text)
    if found and found[0].definition.kind == "alias":
        with m.inside(Frame(found[0].place)):
            return (
                call_name(m, found[0].definition.type, site, [("", value) for value in values])
                if _renames(found[0], name)
                else UNKNOWN
            )
    known = m.catalog.in_tree(name.text, place) if is_factory or found else None
    candidates = [each for each in found if each.definition.kind == "function"]
    if known and not _is_nearer(m, candidates, known.factory, name):
        candidates = [
            each for each in candidates if each.definition.qualified == known.factory or not known.is_generated
        ]
        if known.is_generated and _takes_options(values):
            candidates = []
    callee = functions.overload(m, candidates, values)
    if callee and _is_worth_following(callee, values, this if inherited else None):
        result = functions.invoke(m, callee, values, site, this if inherited else None, name.children)
        made = [one for _, one in alternatives(result) if isinstance(one, PassValue)]
        for each in made:
            objects.give_body(each, values)
        if made or not known:
            return _simplified(result)
    if known:
        return objects.from_factory(m, known, values, site)
    if is_factory and not candidates and _may_make_pass(m, name, values):
        return objects.from_factory(m, m.catalog.outside(name.text), values, site)
    if inherited and this and this.origin == "default" and not call_names.is_reading_method(name.text):
        effects.forget_inside(m, [this])
    return opaque(m, name.text, values, site, candidates)


def _renames(alias: Found, name: BodyNode) -> bool:
    return alias.definition.type.text != name.text


def _is_nearer(m: Machine, functions_found: Sequence[Found], factory: str, name: BodyNode) -> bool:
    """Whether a function of an inner scope hides the factory."""
    others = [found.definition.qualified for found in functions_found if found.definition.qualified != factory]
    return bool(others) and m.definitions.choose(name.text, m.frame.place, [factory, *others]) in others


def _takes_options(values: list[Value]) -> bool:
    """Whether these are the arguments of a factory that TableGen wrote."""
    return not values or (len(values) == 1 and isinstance(values[0], ObjectValue) and not values[0].struct)


def _may_make_pass(m: Machine, name: BodyNode, values: list[Value]) -> bool:
    """Whether a call may be that of a pass factory. `createFooPipeline(pm)` fills a pass manager; a factory takes one
    only as a temporary."""
    if any(isinstance(value, ForeignManager) for value in values):
        return False
    word = last_name(name.text)
    return not holds_manager(values) or word.endswith("Pass") or m.catalog.upstream(word) is not None


def _simplified(result: Value) -> Value:
    """A result that rests on what is not known reads better as the call itself."""
    is_opaque = is_term(result) and any(isinstance(leaf, Unknown) for leaf in terms.leaves(result))
    return UNKNOWN if is_opaque else result
