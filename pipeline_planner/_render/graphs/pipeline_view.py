"""A pipeline's steps as a graph."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from pipeline_planner._pipelines.steps import Evaluation, Step
from pipeline_planner._pipelines.terms import describe
from pipeline_planner._render.graphs.graph import Edge, Graph, Node


def pipeline_graph(symbolic: Evaluation, settled: Evaluation) -> Graph:
    """Guards are worded as in `symbolic`; whether they hold is taken from `settled`, which has the same steps."""
    nodes = tuple(
        Node(f"step{n}", step.name, step.kind, location=step.location, nests=nests, guard=guard, runs=step.runs)
        for n, (step, nests, guard) in enumerate(_steps(symbolic.steps, settled.steps, ()), 1)
    )
    edges = tuple(Edge(earlier.id, later.id, "next") for earlier, later in pairwise(nodes))
    name = symbolic.pipeline.name
    return Graph("pipeline", f"{name} on {symbolic.anchor}", name, nodes, edges)


def _steps(
    symbolic: Iterable[Step], settled: Iterable[Step], nests: tuple[str, ...]
) -> Iterator[tuple[Step, tuple[str, ...], str]]:
    for worded, step in zip(symbolic, settled, strict=True):
        if step.kind != "nest":
            yield step, nests, "" if worded.guard is True else describe(worded.guard)
        around = " | ".join(step.ops) or "any op" if step.kind == "nest" else f"body of {step.name}"
        yield from _steps(worded.children, step.children, (*nests, around))
