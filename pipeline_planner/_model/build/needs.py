"""What each target needs of the others, going by the includes of its files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from pipeline_planner._base.graphs import reachable
from pipeline_planner._model.build.packages import CODE_KINDS, Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query


class DepNeed(NamedTuple):
    """An include of a header of the tree, and the targets through which that header can be had."""

    path: str
    include: Include
    header: str
    providers: tuple[Target, ...]

    def seen_by(self, user: Target) -> "DepNeed":
        """With only the providers of the user's build system, where both systems have some."""
        own = tuple(provider for provider in self.providers if provider.is_cmake == user.is_cmake)
        return self._replace(providers=own) if own and len(own) < len(self.providers) else self


def compilers_of(graph: BuildGraph, path: str, like: Target | None = None) -> list[Target]:
    """The targets that compile a file; with `like`, only those of the same build system as that one."""
    found = (target for target in graph.owners(path) if target.kind in CODE_KINDS)
    return [target for target in found if like is None or target.is_cmake == like.is_cmake]


def needs_of(project: Project, paths: Iterable[str]) -> Iterator[DepNeed]:
    return chain.from_iterable(map(_index(project).needs, paths))


def needs_of_target(project: Project, target: Target, paths: Iterable[str]) -> Iterator[DepNeed]:
    """The needs of some of a target's files that a dep of that target could meet."""
    needs = (need.seen_by(target) for need in needs_of(project, paths))
    return (need for need in needs if target.is_cmake or not need.providers[0].is_cmake)


def suppliers_of(project: Project, paths: Iterable[str]) -> set[str]:
    """The labels of the targets whose headers these files include, and of those with the code behind the headers."""
    return set().union(*map(_index(project).suppliers, paths))


class _Index:
    """A cache of what each include needs. Each answer is worked out once: a header is included by hundreds of files,
    and reached by more."""

    def __init__(self, project: Project) -> None:
        self._graph = build_graph(project)
        self._includes = include_graph(project)
        self._providers = cache(self._graph.providers)
        self._header_spelled = cache(self._graph.header_spelled)
        self._header_suppliers = cache(self._find_header_suppliers)
        self.needs = cache(self._find_needs)
        self.suppliers = cache(self._find_suppliers)

    def _find_needs(self, path: str) -> list[DepNeed]:
        return [
            DepNeed(path, include, header, providers)
            for include in self._includes.of(path)
            if (header := include.header or self._header_spelled(include.spelled))
            and (providers := self._providers(header))
        ]

    def _find_suppliers(self, path: str) -> set[str]:
        return {label for need in self.needs(path) for label in self._header_suppliers(need.header)}

    def _find_header_suppliers(self, header: str) -> list[str]:
        providers = self._providers(header)
        return [target.label for target in (*providers, *implementers(self._graph, providers))]


@query
def _index(project: Project) -> _Index:
    return _Index(project)


def available_to(graph: BuildGraph, targets: Sequence[Target]) -> set[str]:
    """The labels whose headers these targets may include: their own, their deps', and what aliases stand for."""
    own = {target.label for target in targets}

    def aliased(label: str) -> list[str]:
        named = None if label in own else graph.targets.get(label)
        return [dep.label for dep in named.deps] if named and named.rule == "alias" else []

    return own.union(reachable((dep.label for target in targets for dep in target.deps), aliased))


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


def best_provider(graph: BuildGraph, need: DepNeed, user: Target) -> Target:
    """The target to depend on for a header: the one with its code, unless that one depends on the user."""

    def rank(target: Target) -> tuple[bool, bool, bool, bool]:
        loops = user.label in graph.reached([target.label]) if len(need.providers) > 1 else False
        exported = any(listing.path == need.header and listing.attribute != "srcs" for listing in target.listings)
        return loops, target.kind == "library" and not exported, target.kind != "library", not target.sources

    return min(need.providers, key=rank)
