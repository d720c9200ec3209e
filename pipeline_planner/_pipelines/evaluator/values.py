"""What an expression can evaluate to, besides a term or a pass manager."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeGuard

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import KnownPass
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.evaluator.managers import ForeignManager, MultiNest, Target
from pipeline_planner._pipelines.steps import OptionSetting, PipelineStep
from pipeline_planner._pipelines.terms import Term, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, spell
from pipeline_planner._syntax.cpp.conditionals import Conditional

UNKNOWN = Unknown("")

_LONGEST_TEXT = 100
_MOST_ALTERNATIVES = 64


@dataclass(eq=False, slots=True)
class Cell:
    """A variable or a field, with the guard and the loop under which it came to be."""

    value: "Value"
    guard: Term = True
    repeats: str = ""
    is_assigned: bool = False
    variable: str = ""  # `Struct::field`, for a field of one of the tree's structs
    type_name: str = ""  # where it is known
    is_pointer: bool = False


@dataclass(eq=False)
class ObjectValue:
    """An object. Its fields get their first values when they are first used, according to `origin`:
    `default` from their initialisers, `flags` from the flags that they are bound to, and `parameter` from the settings
    of the pipeline, whose names start with `prefix`. `this` is the same without defaults, as a constructor has run.
    Those of an `unknown` one are not known, as unseen code has had it."""

    type_name: str
    struct: Found | None = None
    known: KnownPass | None = None  # the pass that it is, or whose options it holds
    origin: Literal["default", "flags", "parameter", "this", "unknown"] = "default"
    prefix: str = ""
    guard: Term = True
    repeats: str = ""
    fields: dict[str, Cell] = field(default_factory=dict)


@dataclass(eq=False)
class Frame:
    """One call of a function or a lambda."""

    place: LookupContext
    function: str = ""  # the qualified function whose text this is
    this: ObjectValue | None = None
    scopes: list[dict[str, Cell]] = field(default_factory=lambda: [{}])
    types: dict[str, tuple[BodyNode, LookupContext]] = field(default_factory=dict)  # template arguments
    conditionals: tuple[Conditional, ...] = ()
    returns: "list[tuple[Term, Value]]" = field(default_factory=list)
    jumps: list[tuple[Term, BodyNode]] = field(default_factory=list)  # each `goto` whose label is still to come
    labels: set[str] = field(default_factory=set)  # those that were passed
    nests: list[MultiNest] = field(default_factory=list)  # named ones, which end with their block

    def cell(self, name: str) -> Cell | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return None


@dataclass(eq=False)
class Closure:
    node: BodyNode
    frame: Frame
    scopes: list[dict[str, Cell]]  # the last one holds what it captured by value
    was_called: bool = False

    def new_frame(self) -> Frame:
        made_in = self.frame
        return Frame(
            made_in.place, made_in.function, made_in.this, [*self.scopes, {}], made_in.types, made_in.conditionals
        )


@dataclass(eq=False)
class Address:
    """A pointer to a variable, or an optional that holds a value. A pointer to an object is the object itself."""

    cell: Cell
    name: str = "a value"


@dataclass(eq=False)
class FunctionName:
    """A function that is named and not called: `addPass(createCSEPass)`."""

    node: BodyNode
    frame: Frame
    is_certain: bool = True  # otherwise the name may as well be a variable's


@dataclass(eq=False)
class InitializerList:
    """A braced list, `{a, .b = c}`, until the type that it initialises is known."""

    items: "list[tuple[str, Value]]"


@dataclass(eq=False)
class Modifier:
    """An argument of a flag's declaration, such as `cl::init(true)`."""

    name: str
    arguments: "list[Value]"


@dataclass(eq=False)
class PassValue:
    known: KnownPass
    options: tuple[OptionSetting, ...] = ()
    body: tuple[PipelineStep, ...] = ()
    body_anchor: str = ""


@dataclass(eq=False)
class Either:
    """One of two values that are not terms."""

    condition: Term
    then: "Value"
    otherwise: "Value"
    count: int  # of the values that it may be


Value: TypeAlias = (
    Term
    | Target
    | ForeignManager
    | ObjectValue
    | Closure
    | FunctionName
    | InitializerList
    | Modifier
    | PassValue
    | Either
    | Address
)


def is_term(value: Value) -> TypeGuard[Term]:
    return value is None or isinstance(value, tuple | str | int | float)


def text_of(node: BodyNode) -> str:
    text = spell(node)
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."


def as_term(value: Value) -> Term:
    if is_term(value):
        return value
    if isinstance(value, InitializerList):
        return terms.apply("list", *(as_term(item) for _, item in value.items))
    if isinstance(value, Address):
        return as_term(value.cell.value)
    if isinstance(value, Either):
        return terms.choice(value.condition, as_term(value.then), as_term(value.otherwise))
    if isinstance(value, ObjectValue):
        is_wrapper = value.struct and len(value.struct.definition.members) <= len(value.fields) == 1
        return as_term(next(iter(value.fields.values())).value) if is_wrapper else Unknown(value.type_name)
    return Unknown("a function" if isinstance(value, Closure | FunctionName) else "an object")


def as_condition(value: Value) -> Term:
    """An object stands for a pointer or an optional that holds it."""
    if isinstance(value, Either):
        return terms.choice(value.condition, as_condition(value.then), as_condition(value.otherwise))
    if isinstance(value, ObjectValue):
        return True if isinstance(term := as_term(value), Unknown) else term
    if isinstance(value, FunctionName) and not value.is_certain:
        return Unknown(value.node.text)
    if isinstance(value, terms.Enumerator) and value.number is None:
        return Unknown(str(value))
    if isinstance(value, terms.Apply) and value.operator == "?:":
        return terms.choice(value.operands[0], *map(as_condition, value.operands[1:]))
    if not is_term(value):
        return True
    return value if (known := terms.truth(value)) is None else known


def merge(condition: Term, then: Value, otherwise: Value) -> Value:
    """Makes the value that is `then` where `condition` holds, and `otherwise` elsewhere."""
    if (known := terms.truth(condition)) is not None:
        return then if known else otherwise
    if then is otherwise:
        return then
    if is_term(then) and is_term(otherwise):
        return terms.choice(condition, then, otherwise)
    count = sum(value.count if isinstance(value, Either) else 1 for value in (then, otherwise))
    return Either(condition, then, otherwise, count) if count <= _MOST_ALTERNATIVES else Unknown("one of many values")


def reachable(values: Iterable[Value]) -> Iterator[Value]:
    """Yields `values` and all that they hold or point to."""
    pending, seen = list(values)[::-1], set()
    while pending:
        value = pending.pop()
        if is_term(value) or id(value) in seen:
            continue
        seen.add(id(value))
        yield value
        if isinstance(value, Either):
            pending += (value.otherwise, value.then)
        elif isinstance(value, InitializerList):
            pending += (item for _, item in value.items)
        elif isinstance(value, ObjectValue):
            pending += (cell.value for cell in value.fields.values())
        elif isinstance(value, Address):
            pending.append(value.cell.value)


def holds_manager(values: Iterable[Value]) -> bool:
    return any(isinstance(value, Target) for value in reachable(values))


def alternatives(value: Value, guard: Term = True) -> Iterator[tuple[Term, Value]]:
    """Each value that `value` may be, with its condition."""
    if not isinstance(value, Either):
        yield guard, value
        return
    for condition, branch in ((value.condition, value.then), (terms.negation(value.condition), value.otherwise)):
        if (narrowed := terms.all_of([guard, condition])) is not False:
            yield from alternatives(branch, narrowed)
