"""`layering`: an include or a dep that the profile's layer rules forbid."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._model.build.labels import split_label
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import BUILD_GRAPH, build_graph
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.includes import INCLUDES, include_graph
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.layering.layers import Violation, forbidden, is_constrained
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._model.tablegen.units import tablegen_includes
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope, stored_for_whole_tree
from pipeline_planner._syntax.tablegen.reader import read_tablegen

RULE = "layering"


class _Include(NamedTuple):
    path: str
    line: int
    spelled: str
    header: str


@stored_for_whole_tree(*INCLUDES, *BUILD_GRAPH, Files((".td",)))
def find(project: Project, scope: Scope) -> Iterator[Finding]:
    for path in project.files(*CPP_SUFFIXES, ".td"):
        if scope.covers(path) and is_constrained(project, path):
            yield from _forbidden_includes(project, path)
    for target in build_graph(project).targets.values():
        if scope.covers(target.build_file) and not target.is_test and is_constrained(project, target.directory):
            yield from _forbidden_deps(project, target)


def _forbidden_includes(project: Project, path: str) -> Iterator[Finding]:
    for include in _includes(project, path):
        if (violation := forbidden(project, path, include.header)) and not _is_test(project, path):
            yield Finding(
                RULE,
                violation.rule.severity,
                path,
                include.line,
                include.spelled,
                _message(violation, f"this file includes {include.spelled}"),
                identity=(path, include.header),
            )


def _forbidden_deps(project: Project, target: Target) -> Iterator[Finding]:
    for dep in target.deps:
        if not dep.label.startswith("//"):
            continue
        if violation := forbidden(project, target.directory, split_label(dep.label)[0], as_dep=True):
            served = _includes_served(project, target, dep.label)
            yield Finding(
                RULE,
                violation.rule.severity,
                target.build_file,
                dep.line,
                dep.written,
                _message(violation, f"{target.name} has the dep {dep.written}"),
                evidence=tuple(Evidence(i.path, i.line, f"includes {i.spelled}") for i in served),
                identity=(target.label, dep.label),
                serves=tuple((include.path, include.header) for include in served),
            )


def _includes_served(project: Project, target: Target, label: str) -> list[_Include]:
    graph = build_graph(project)
    return [
        include
        for path in target.files
        for include in _includes(project, path)
        if any(provider.label == label for provider in graph.providers(include.header))
    ]


def _includes(project: Project, path: str) -> list[_Include]:
    """Lists the includes that name a file of the tree. Of TableGen's, whose lines take a parse, only the forbidden
    ones."""
    if not path.endswith(".td"):
        return [_Include(path, i.line, i.spelled, i.header) for i in include_graph(project).of(path) if i.header]
    tablegen = tablegen_includes(project)
    spellings = tablegen.scans[path].includes if path in tablegen.scans else ()
    resolved = ((spelled, tablegen.resolve(path, spelled)) for spelled in spellings)
    return [
        _Include(path, _tablegen_include_line(project, path, spelled), spelled, header)
        for spelled, header in resolved
        if header and forbidden(project, path, header)
    ]


def _tablegen_include_line(project: Project, path: str, spelled: str) -> int:
    return next((i.line for i in project.facts(read_tablegen, path).includes if i.spelled == spelled), 1)


def _is_test(project: Project, path: str) -> bool:
    owners = build_graph(project).owners(path)
    return all(owner.is_test for owner in owners) if owners else components(project).is_test(path)


def _message(violation: Violation, fact: str) -> str:
    return f"{violation}, but {fact}. {violation.rule.reason}"
