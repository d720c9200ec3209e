"""The state of one evaluation, and its limits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import Catalog, KnownPass
from pipeline_planner._pipelines.definition_files import LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.evaluator.managers import Manager, ManagerCopy
from pipeline_planner._pipelines.evaluator.preprocessor import compiled_when
from pipeline_planner._pipelines.evaluator.values import (
    Cell,
    Closure,
    Frame,
    ObjectValue,
    Value,
    alternatives,
    is_term,
    merge,
)
from pipeline_planner._pipelines.steps import Assignment, CallSite, Gap, HelperCall, PipelineStep, Setting, StepKind
from pipeline_planner._pipelines.terms import Ref, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode

MAX_CALL_DEPTH = 32
MAX_STEPS = 10_000
MAX_OPERATIONS = 200_000


class LimitExceeded(Exception):
    """The message completes "evaluation stopped: "."""


class Machine(ABC):
    """The state of one evaluation. Both branches of an undecided `if` are run, one after the other, each under its own
    `guard`."""

    def __init__(
        self, definitions: DefinitionIndex, catalog: Catalog, root: Frame, given: Mapping[Ref, Term] | None
    ) -> None:
        self.definitions = definitions
        self.catalog = catalog
        self.conventions = definitions.conventions
        self.root_function = root.function
        self.given = given  # the settings, when loops over them are to be unrolled
        self.frame = root
        self.guard: Term = True
        self.repeats = ""
        self.chain: tuple[HelperCall, ...] = ()
        self.statement = NOTHING
        self.breaks: list[Term] = []
        self.continues: list[Term] = []
        self.globals: dict[tuple[str, int], Cell] = {}
        self.exposed: dict[Cell, str] = {}  # the variables that any code may change at any time, with their names
        self.static_objects: list[
            tuple[ObjectValue, ObjectValue, Gap]
        ] = []  # as they are, as they began, and a warning
        self.read_only: set[tuple[Cell, str]] = set()  # the variables that are const under these names
        self.settings: dict[Ref, Setting] = {}
        self.passes: dict[str, KnownPass] = {}
        self.managers: list[Manager] = []  # those that the code made itself
        self.runs: list[tuple[Manager, Term]] = []
        self.copies: list[ManagerCopy] = []
        self.closures: list[Closure] = []
        self.gaps: list[Gap] = []
        self.sites: list[CallSite] = []
        self.assignments: list[Assignment] = []
        self.understood: set[tuple[str, int]] = set()  # the places that add a pass, by path and offset
        self.foreign: set[tuple[str, int]] = set()  # the same, for LLVM's own pass managers
        self._depth = self._operations = self._steps = self._serial = 0

    @abstractmethod
    def evaluate(self, expression: BodyNode) -> Value: ...

    @abstractmethod
    def run(self, statement: BodyNode) -> None: ...

    @abstractmethod
    def call(self, callee: Value, arguments: list[Value], site: BodyNode) -> Value: ...

    @abstractmethod
    def construct(
        self, type_node: BodyNode, place: LookupContext, arguments: list[tuple[str, Value]], site: BodyNode
    ) -> Value: ...

    def spend(self, operations: int = 1) -> None:
        self._operations += operations
        if self._operations > MAX_OPERATIONS:
            raise LimitExceeded(f"it takes more than {MAX_OPERATIONS:,} operations")

    def location(self, node: BodyNode) -> Location:
        return Location(self.frame.place.path, node.line)

    def gap(self, node: BodyNode, message: str) -> None:
        self.gaps.append(Gap(self.location(node), message))

    def new_step(self, kind: StepKind, name: str, site: BodyNode) -> PipelineStep:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise LimitExceeded(f"it has more than {MAX_STEPS:,} steps")
        return PipelineStep(
            kind, name, self.location(site), self.guard, chain=self.chain, repeats=self.repeats, offset=site.start
        )

    def unknown(self, text: str) -> Unknown:
        """A value that need not be equal to any other."""
        self._serial += 1
        return Unknown(text, self._serial)

    def new_cell(self, value: Value) -> Cell:
        return Cell(value, self.guard, self.repeats)

    def assign(self, cell: Cell, value: Value, name: str) -> None:
        if cell.repeats != self.repeats and is_term(value):
            value = self.unknown(name)
        cell.value = merge(terms.without(self.guard, cell.guard), value, cell.value)
        cell.is_assigned = True

    def settings_of(self, *depending: Term) -> tuple[Setting, ...]:
        return tuple(self.settings[ref] for ref in dict.fromkeys(r for term in depending for r in terms.refs(term)))

    def decided(self, term: Term) -> Term:
        """Folds `term` under the given settings and the defaults; unchanged when settings are left symbolic."""
        if self.given is None:
            return term
        return terms.substitute(term, {s.ref: self.given.get(s.ref, s.default) for s in self.settings_of(term)})

    def is_compiled(self, node: BodyNode) -> Term:
        """The condition of the `#if`s around `node`."""
        if not self.frame.conditionals:
            return True
        self.spend(len(self.frame.conditionals) // 8)
        return compiled_when(node.start, self.frame.conditionals, self.conventions.macros)

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Calls `action` on each value that `value` may be, under that value's condition."""
        outer, results = self.guard, []
        for condition, one in alternatives(value):
            self.spend()
            self.guard = outer if condition is True else terms.all_of([outer, condition])
            if self.guard is not False:
                results.append((condition, action(one)))
        self.guard = outer
        return merged(results)

    @contextmanager
    def under(self, condition: Term) -> Iterator[None]:
        outer = self.guard
        self.guard = outer if condition is True else terms.all_of([outer, condition])
        yield
        self.guard = outer

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        """Runs code of another function. When a limit is hit the state stays as it is, to tell where."""
        if self._depth >= MAX_CALL_DEPTH:
            raise LimitExceeded(f"its calls nest more than {MAX_CALL_DEPTH} deep")
        outer = self.frame, self.guard, self.statement, self.breaks, self.continues
        self.frame, self.breaks, self.continues = frame, [], []
        self._depth += 1
        yield
        self._depth -= 1
        self.frame, self.guard, self.statement, self.breaks, self.continues = outer

    def evaluate_at(self, place: LookupContext, expression: BodyNode) -> Value:
        """An expression outside any function, such as a default argument."""
        with self.inside(Frame(place)):
            return self.evaluate(expression)


def merged(results: list[tuple[Term, Value]]) -> Value:
    """The first value whose condition holds; the last one needs none."""
    value = results[-1][1] if results else None
    for condition, earlier in reversed(results[:-1]):
        value = merge(condition, earlier, value)
    return value
