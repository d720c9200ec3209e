"""A pipeline's steps as a graph."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from pipeline_planner._base.errors import InputError
from pipeline_planner._pipelines.index import Pipelines
from pipeline_planner._pipelines.steps import Evaluation, Pipeline, PipelineStep, flatten
from pipeline_planner._pipelines.terms import Term, describe_guard, without
from pipeline_planner._render.graphs.graph import Edge, Graph, Node


def longest_pipeline(index: Pipelines) -> Pipeline:
    """The one that best stands for the whole compiler: a registered one, if there is any."""
    candidates = [pipeline for pipeline in index.all if pipeline.kind == "registered"] or index.all
    if not candidates:
        raise InputError("this tree has no pipeline to draw")
    return max(candidates, key=lambda pipeline: len(list(flatten(index.symbolic(pipeline).steps))))


def pipeline_graph(evaluation: Evaluation) -> Graph:
    nodes = tuple(
        Node(f"step{n}", step.name, step.kind, location=step.location, nests=nests, guard=guard, runs=step.runs)
        for n, (step, nests, guard) in enumerate(_steps(evaluation.steps, (), True), 1)
    )
    edges = tuple(Edge(earlier.id, later.id, "next") for earlier, later in pairwise(nodes))
    name = evaluation.pipeline.name
    return Graph("pipeline", f"{name} on {evaluation.anchor}", name, nodes, edges)


def _steps(
    steps: Iterable[PipelineStep], nests: tuple[str, ...], granted: Term
) -> Iterator[tuple[PipelineStep, tuple[str, ...], str]]:
    """Each with what surrounds it, and the part of its guard that the pass around it does not already show."""
    for step in steps:
        if step.kind == "nest":
            yield from _steps(step.children, (*nests, " | ".join(step.ops) or "any op"), granted)
            continue
        yield step, nests, describe_guard(without(step.condition, granted))
        yield from _steps(step.children, (*nests, f"body of {step.name}"), step.condition)
