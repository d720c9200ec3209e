"""What each target needs of the others, going by the includes of its files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._model.includes import Include, include_graph
from pipeline_planner._model.packages import CODE_KINDS, Target
from pipeline_planner._model.project import Project
from pipeline_planner._model.targets import BuildGraph, build_graph


class Need(NamedTuple):
    """An include of a header of the tree, and the targets through which that header can be had."""

    path: str
    include: Include
    header: str
    providers: tuple[Target, ...]


def compilers_of(graph: BuildGraph, path: str) -> list[Target]:
    return [target for target in graph.owners(path) if target.kind in CODE_KINDS]


def needs_of(project: Project, paths: Iterable[str]) -> Iterator[Need]:
    graph, includes = build_graph(project), include_graph(project)
    for path in paths:
        for include in includes.of(path):
            header = include.header or graph.header_spelled(include.spelled)
            if header and (providers := graph.providers(header)):
                yield Need(path, include, header, providers)


def available_to(graph: BuildGraph, targets: Sequence[Target]) -> set[str]:
    """The labels whose headers these targets may include: their own, their deps', and what aliases stand for."""
    labels = {target.label for target in targets}
    todo = list(targets)
    while todo:
        for dep in todo.pop().deps:
            if dep.label not in labels:
                labels.add(dep.label)
                if (named := graph.targets.get(dep.label)) and named.rule == "alias":
                    todo.append(named)
    return labels


def implementers(graph: BuildGraph, providers: Sequence[Target]) -> list[Target]:
    """The libraries that hold the code behind a header, likeliest first.

    A header-only target, such as one for Passes.h, leaves that to a library beside it.
    """
    compiled = [target for target in providers if target.kind == "library" and target.sources]
    if compiled:
        return compiled
    headers_only = {target.label for target in providers if target.kind == "library"}
    beside = graph.targets_in(providers[0].directory) if headers_only else []
    return [
        target
        for target in beside
        if target.kind == "library" and any(dep.label in headers_only for dep in target.deps) and target.sources
    ]


def best_provider(graph: BuildGraph, need: Need, user: Target) -> Target:
    """The target to depend on for a header: the one with its code, unless that one depends on the user."""

    def rank(target: Target) -> tuple[bool, bool, bool, bool]:
        loops = user.label in graph.reached([target.label]) if len(need.providers) > 1 else False
        exported = any(listing.path == need.header and listing.attribute != "srcs" for listing in target.listings)
        return loops, target.kind == "library" and not exported, target.kind != "library", not target.sources

    return min(need.providers, key=rank)
