"""What an expression can evaluate to, besides a term or a pass manager."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeGuard

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import KnownPass
from pipeline_planner._pipelines.evaluator.managers import ForeignManager, MultiNest, Target
from pipeline_planner._pipelines.library import Found, Place
from pipeline_planner._pipelines.steps import PassOption, Step
from pipeline_planner._pipelines.terms import Term, Unknown
from pipeline_planner._syntax.cpp_bodies.conditionals import Conditional
from pipeline_planner._syntax.cpp_bodies.nodes import Node, spell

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


@dataclass(eq=False)
class Record:
    """An object. Its fields get their first values when they are first used, according to `origin`:
    `default` from their initialisers, `flags` from the flags that they are bound to, and `parameter` from the settings
    of the pipeline, whose names start with `prefix`. `this` is the same without defaults, as a constructor has run."""

    type_name: str
    struct: Found | None = None
    known: KnownPass | None = None  # the pass that it is, or whose options it holds
    origin: Literal["default", "flags", "parameter", "this"] = "default"
    prefix: str = ""
    guard: Term = True
    repeats: str = ""
    fields: dict[str, Cell] = field(default_factory=dict)


@dataclass(eq=False)
class Frame:
    """One call of a function or a lambda."""

    place: Place
    function: str = ""  # the qualified function whose text this is
    this: Record | None = None
    scopes: list[dict[str, Cell]] = field(default_factory=lambda: [{}])
    types: dict[str, tuple[Node, Place]] = field(default_factory=dict)  # template arguments
    conditionals: tuple[Conditional, ...] = ()
    returns: "list[tuple[Term, Value]]" = field(default_factory=list)
    nests: list[MultiNest] = field(default_factory=list)  # named ones, which end with their block

    def cell(self, name: str) -> Cell | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return None


@dataclass(eq=False)
class Closure:
    node: Node
    frame: Frame
    scopes: list[dict[str, Cell]]
    was_called: bool = False


@dataclass(eq=False)
class FunctionName:
    """A function that is named and not called: `addPass(createCSEPass)`."""

    node: Node
    frame: Frame


@dataclass(eq=False)
class Braces:
    """`{a, .b = c}`, until the type that it initialises is known."""

    items: "list[tuple[str, Value]]"


@dataclass(eq=False)
class Modifier:
    """An argument of a flag's declaration, such as `cl::init(true)`."""

    name: str
    arguments: "list[Value]"


@dataclass(eq=False)
class PassValue:
    known: KnownPass
    options: tuple[PassOption, ...] = ()
    body: tuple[Step, ...] = ()
    body_anchor: str = ""


@dataclass(eq=False)
class Either:
    """One of two values that are not terms."""

    condition: Term
    then: "Value"
    otherwise: "Value"
    count: int  # of the values that it may be


Value: TypeAlias = (
    Term | Target | ForeignManager | Record | Closure | FunctionName | Braces | Modifier | PassValue | Either
)


def is_term(value: Value) -> TypeGuard[Term]:
    return value is None or isinstance(value, tuple | str | int | float)


def text_of(node: Node) -> str:
    text = spell(node)
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."


def as_term(value: Value) -> Term:
    if is_term(value):
        return value
    if isinstance(value, Braces):
        return terms.apply("list", *(as_term(item) for _, item in value.items))
    if isinstance(value, Either):
        return terms.choice(value.condition, as_term(value.then), as_term(value.otherwise))
    if isinstance(value, Record):
        is_wrapper = value.struct and len(value.struct.definition.members) <= len(value.fields) == 1
        return as_term(next(iter(value.fields.values())).value) if is_wrapper else Unknown(value.type_name)
    return Unknown("a function" if isinstance(value, Closure | FunctionName) else "an object")


def as_condition(value: Value) -> Term:
    """An object stands for a pointer or an optional that holds it."""
    if isinstance(value, Either):
        return terms.choice(value.condition, as_condition(value.then), as_condition(value.otherwise))
    if isinstance(value, Record):
        return True if isinstance(term := as_term(value), Unknown) else term
    if isinstance(value, terms.Apply) and value.operator == "?:":
        return terms.choice(value.operands[0], *map(as_condition, value.operands[1:]))
    if not is_term(value):
        return True
    return value if (known := terms.truth(value)) is None else known


def merge(condition: Term, then: Value, otherwise: Value) -> Value:
    """`then` where `condition` holds, and `otherwise` elsewhere."""
    if (known := terms.truth(condition)) is not None:
        return then if known else otherwise
    if then is otherwise:
        return then
    if is_term(then) and is_term(otherwise):
        return terms.choice(condition, then, otherwise)
    count = sum(value.count if isinstance(value, Either) else 1 for value in (then, otherwise))
    return Either(condition, then, otherwise, count) if count <= _MOST_ALTERNATIVES else Unknown("one of many values")


def alternatives(value: Value, guard: Term = True) -> Iterator[tuple[Term, Value]]:
    """Each value that `value` may be, with its condition."""
    if not isinstance(value, Either):
        yield guard, value
        return
    for condition, branch in ((value.condition, value.then), (terms.negation(value.condition), value.otherwise)):
        if (narrowed := terms.all_of([guard, condition])) is not False:
            yield from alternatives(branch, narrowed)
