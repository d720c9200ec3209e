"""Pass managers while they are being filled."""

from dataclasses import dataclass, field
from typing import TypeAlias

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines.steps import PipelineStep
from pipeline_planner._pipelines.terms import Term, all_of

ANY_OP = "any"


@dataclass(eq=False)
class Manager:
    """An `OpPassManager`. `header` is the step that a nested one becomes."""

    anchor: str = ANY_OP
    path: tuple[tuple[str, ...], ...] = ()  # the nests that lead to it
    header: PipelineStep | None = None
    entries: "list[PipelineStep | Manager | MultiNest]" = field(default_factory=list)
    is_used: bool = False  # it was run, or handed to something that may run it
    unseen_at: Location | None = None  # where it was first used, when its making was not seen

    def append(self, entry: "PipelineStep | Manager | MultiNest") -> None:
        self.entries.append(entry)

    def keep_only_if(self, condition: Term) -> None:
        """Makes the steps so far depend on `condition` too."""
        self.entries = [] if condition is False else list(_narrowed(self.steps(), condition))

    def steps(self) -> tuple[PipelineStep, ...]:
        found: list[PipelineStep] = []
        for entry in self.entries:
            if isinstance(entry, PipelineStep):
                found.append(entry)
                continue
            nests = entry.parts if isinstance(entry, MultiNest) else [entry]
            found += (n.header._replace(children=children) for n in nests if n.header and (children := n.steps()))
        return tuple(found)


def _narrowed(steps: tuple[PipelineStep, ...], condition: Term) -> tuple[PipelineStep, ...]:
    return tuple(
        step._replace(guard=all_of([step.guard, condition]), children=_narrowed(step.children, condition))
        for step in steps
    )


@dataclass(eq=False)
class ManagerCopy:
    """A pass manager that was copied from another, whose first `inherited` entries it has."""

    manager: Manager
    variable: str
    location: Location
    inherited: int


@dataclass(eq=False)
class MultiNest:
    """A wrapper that nests on several ops at once. `parts` are the runs of passes that run on the same ops."""

    parent: "Target"
    header: PipelineStep
    ops: tuple[str, ...]
    is_pending: bool  # it takes its place in the parent only when it is committed or destroyed
    parts: list[Manager] = field(default_factory=list)

    @property
    def path(self) -> tuple[tuple[str, ...], ...]:
        return (*self.parent.path, self.ops)

    def append(self, entry: "PipelineStep | Manager | MultiNest", ops: tuple[str, ...] = ()) -> None:
        ops = ops or self.ops
        if not self.parts or self.parts[-1].path[-1] != ops:
            header = self.header._replace(name="|".join(ops), ops=ops)
            self.parts.append(Manager(ops[0] if ops else ANY_OP, (*self.parent.path, ops), header))
        self.parts[-1].append(entry)

    def commit(self) -> None:
        if self.is_pending and isinstance(self.parent, Manager) and self.parent.entries[-1:] != [self]:
            self.parent.entries = [*(entry for entry in self.parent.entries if entry is not self), self]
        self.is_pending = False


@dataclass(eq=False)
class NestPart:
    """The pass manager of one op of a `MultiNest`."""

    nest: MultiNest
    op: str

    @property
    def path(self) -> tuple[tuple[str, ...], ...]:
        return (*self.nest.parent.path, (self.op,))

    def append(self, entry: "PipelineStep | Manager | MultiNest") -> None:
        self.nest.append(entry, (self.op,))


class ForeignManager:
    """One of LLVM's own pass managers, whose passes are not MLIR's."""


Target: TypeAlias = Manager | MultiNest | NestPart
