"""Every include and build dep between two parts of the tree, with the layer rule that it breaks, if any."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from pipeline_planner._model.components import components
from pipeline_planner._model.file_kinds import BUILD_INPUTS, CPP_SUFFIXES, GENERATED_SUFFIX
from pipeline_planner._model.layering.layers import Violation, forbidden, is_constrained
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query, query_of
from pipeline_planner._model.queries.inputs import Files

_INPUTS = (*CPP_SUFFIXES, GENERATED_SUFFIX, ".td")


class Use(NamedTuple):
    """One `#include` or one entry of `deps`. Those of tests are left out."""

    kind: Literal["include", "dep"]
    source: str  # a file or a label
    target: str
    path: str  # where it is written
    line: int
    written: str
    source_component: str
    target_component: str
    severity: str = ""  # of the layer rule that it breaks
    reason: str = ""


@query
def uses(project: Project) -> list[Use]:
    return list(map(Use._make, _rows(project)))


@query_of(Files(_INPUTS), Files(BUILD_INPUTS, everywhere=True), stored=True)
def _rows(project: Project) -> list[tuple[object, ...]]:
    """Plain tuples load several times faster than named ones."""
    return [tuple(use) for use in (*_includes(project), *_deps(project))]


def grouped(found: Iterable[Use], ends: Callable[[Use], tuple[str, str]]) -> dict[tuple[str, str], list[Use]]:
    """The uses between each pair of different ends, sorted."""
    groups = defaultdict(list)
    for use in found:
        groups[ends(use)].append(use)
    return {pair: group for pair, group in sorted(groups.items()) if pair[0] != pair[1]}


def _includes(project: Project) -> Iterator[Use]:
    from pipeline_planner._model.build.targets import build_graph
    from pipeline_planner._model.cpp.includes import include_graph
    from pipeline_planner._model.cpp.sources import cpp_files

    graph, directory, builds = include_graph(project), components(project), build_graph(project)
    home = cache(lambda path: directory.of(path).name)
    for path in cpp_files(project):
        owners = builds.owners(path)
        if directory.is_test(path) or (owners and all(target.is_test for target in owners)):
            continue
        has_rules = is_constrained(project, path)
        for include in graph.of(path):
            if header := include.header:
                verdict = _verdict(forbidden(project, path, header) if has_rules else None)
                yield Use(
                    "include", path, header, path, include.line, include.spelled, home(path), home(header), *verdict
                )


def _deps(project: Project) -> Iterator[Use]:
    from pipeline_planner._model.build.targets import build_graph

    targets, directory = build_graph(project).targets, components(project)
    home = cache(lambda path: directory.of(path).name)
    for target in targets.values():
        if target.is_test or directory.is_test(target.build_file):
            continue
        for dep in target.deps:
            if other := targets.get(dep.label):
                verdict = _verdict(forbidden(project, target.directory, other.directory, as_dep=True))
                homes = home(target.build_file), home(other.build_file)
                yield Use("dep", target.label, other.label, target.build_file, dep.line, dep.written, *homes, *verdict)


def _verdict(violation: Violation | None) -> tuple[str, str]:
    return (violation.rule.severity, f"{violation}. {violation.rule.reason}") if violation else ("", "")
