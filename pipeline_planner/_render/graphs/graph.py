"""The graph that every view produces and every format prints."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_planner._base.graphs import reachable, transitive_edges
from pipeline_planner._base.locations import Location
from pipeline_planner._model.layering.dependencies import Use
from pipeline_planner._render.documents.encoding import document

View = Literal["components", "targets", "passes", "pipeline"]

ROWS = {"driver": 0, "stage": 1, "backend": 2, "dialect": 3, "library": 3, "other": 3}
"""Where the overview puts each role, from the top."""


@dataclass(frozen=True)
class Node:
    id: str
    label: str
    role: str
    """An area's role (`stage`, `driver`, `backend`, `dialect`, `library`, `other`), or a step's kind."""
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


@dataclass(frozen=True)
class Edge:
    from_: str
    to: str
    kind: Literal["uses", "next"] = "uses"
    includes: int = 0
    deps: int = 0
    severity: str | None = None
    """The severity of the gravest layer rule that it breaks."""
    violations: tuple[Use, ...] = ()
    implied: bool = False
    """Whether pictures leave it out, because a longer path says the same or, in the overview, it is a driver's."""

    @property
    def weight(self) -> int:
        return self.includes + self.deps


@document("graph")
@dataclass(frozen=True)
class Graph:
    view: View
    title: str
    focus: str | None
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]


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
