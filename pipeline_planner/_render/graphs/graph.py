"""The graph that every view produces and every format prints."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_planner._base.graphs import reachable, transitive_edges
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import counted
from pipeline_planner._model.layering.dependencies import Use
from pipeline_planner._render.documents.encoding import document

View = Literal["components", "targets", "passes", "pipeline"]
Change = Literal["", "added", "removed", "left", "arrived", "changed"]

ROWS = {"driver": 0, "stage": 1, "backend": 2, "dialect": 3, "library": 3, "other": 3}
"""Where the overview puts each role, from the top."""


@dataclass(frozen=True)
class Node:
    id: str
    label: str
    role: str
    """An area's role (`stage`, `driver`, `backend`, `dialect`, `library`, `other`), a step's kind, or in a plan
    `symbol` or `file`."""
    group: str = ""
    """The box that it is drawn in: the focus, or a pass's component."""
    passes: int = 0
    stage: int | None = None
    """Its place in the order of the stages, from 1."""
    components: tuple[str, ...] = ()
    location: Location | None = None
    nests: tuple[str, ...] = ()
    """The nests and passes around a pipeline's step, outermost first."""
    guard: str = ""
    runs: bool | None = True
    area: str = ""
    """The box of the overview that holds a component or a target."""
    pipeline: str = ""
    """The pipeline under which a pass is listed; empty if none runs it."""
    order: int | None = None
    """A pass's place among those listed under its pipeline, by its first call, from 1."""
    change: Change = ""
    """What a plan does to it. What moves has two nodes: one that has `left`, and one that has `arrived`."""
    note: str = ""
    passes_before: int | None = None
    """How many passes a component had before the plan."""


@dataclass(frozen=True)
class Edge:
    from_: str
    to: str
    kind: Literal["uses", "next", "moves"] = "uses"
    includes: int = 0
    deps: int = 0
    severity: str | None = None
    """The severity of the gravest layer rule that it breaks."""
    violations: tuple[Use, ...] = ()
    implied: bool = False
    """Whether pictures leave it out, because a longer path says the same or, in the overview, it is a driver's."""
    change: Literal["", "added", "removed", "changed"] = ""
    """What a plan does to it. A removed edge is described as it was; a changed one has other violations."""
    violations_before: int = 0

    @property
    def weight(self) -> int:
        return self.includes + self.deps


@document("graph")
@dataclass(frozen=True)
class Graph:
    view: Literal[View, "plan"]
    title: str
    focus: str | None
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    stages: tuple[str, ...] = ()
    """For a plan: the names of all stages, in running order."""
    notes: tuple[str, ...] = ()
    """For a plan: how pipelines change, a sentence each."""


def describe_passes(node: Node) -> str:
    """`5 passes`, or for a component that a plan changes, `6 → 5 passes`."""
    now = counted(node.passes, "pass", "passes")
    if node.change == "added" and not node.group:
        return f"new, {now}" if node.passes else "new"
    if node.passes_before not in (None, node.passes):
        return f"{node.passes_before} → {now}"
    return now if node.passes else ""


def describe_change(edge: Edge) -> str:
    """What a plan does to a dependency."""
    verdict = "forbidden" if edge.severity == "error" else "discouraged"
    if edge.change == "changed":
        return f"against the rules: {edge.violations_before} → {len(edge.violations)}"
    if edge.change == "removed":
        return f"gone, was {verdict}" if edge.severity else "gone"
    counts = [counted(count, kind) for count, kind in ((edge.includes, "include"), (edge.deps, "dep")) if count]
    return f"new{f' and {verdict}' if edge.severity else ''}: {', '.join(counts)}"


def edges_of(groups: Mapping[tuple[str, str], Sequence[Use]]) -> list[Edge]:
    edges = []
    for (source, target), found in groups.items():
        includes = sum(use.kind == "include" for use in found)
        violations = tuple(use for use in found if use.severity)
        severity = min((use.severity for use in violations), default=None)  # "error" sorts first
        edges.append(Edge(source, target, "uses", includes, len(found) - includes, severity, violations))
    return edges


def with_implied_marked(edges: Iterable[Edge], may_imply: Callable[[Edge], bool] = lambda _: True) -> tuple[Edge, ...]:
    """The transitive reduction, which is what keeps a picture readable. Forbidden edges always stay.

    Directories form cycles, in which everything would imply everything. So only the edges that form none, taken from
    the heaviest down, may imply another. One that fails `may_imply` can still be implied by a sibling that fails it.
    """
    edges = list(edges)
    backbone: dict[str, list[str]] = {end: [] for edge in edges for end in (edge.from_, edge.to)}
    for edge in sorted(edges, key=lambda edge: -edge.weight):
        if may_imply(edge) and not edge.severity and edge.from_ not in reachable([edge.to], backbone.__getitem__):
            backbone[edge.from_].append(edge.to)
    implied = transitive_edges(backbone)
    others = [edge for edge in edges if not (may_imply(edge) or edge.severity)]
    pairs = {(edge.from_, edge.to) for edge in others}
    for sibling in others:
        implied |= pairs & {(sibling.from_, end) for end in reachable(backbone[sibling.to], backbone.__getitem__)}
    return tuple(replace(edge, implied=(edge.from_, edge.to) in implied) for edge in edges)
