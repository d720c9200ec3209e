"""Quick tests of whether code could stand somewhere else, which spare planning moves that are sure to be refused."""

import posixpath
from collections.abc import Collection, Iterable

from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.declared import Symbol, is_forward
from pipeline_planner._model.cpp.symbols import NameUse, needed_files
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.project import Project


def needed_symbols(project: Project, use: NameUse) -> list[Symbol]:
    """What a use means: as a header declares it if one does, and without forward declarations of upstream's classes."""
    files = needed_files(use)
    needed = [symbol for symbol in use.symbols if symbol.path in files and not _is_upstream(project, symbol)]
    return [symbol for symbol in needed if symbol.path.endswith(HEADER_SUFFIXES)] or needed


def may_depend_on(project: Project, path: str, headers: Collection[str], used_by: Iterable[str] = ()) -> bool:
    """Whether a file, which need not exist, could include `headers` and be included by `used_by`."""
    if any(forbidden(project, path, header) for header in headers):
        return False
    graph, own = build_graph(project), _labels(project, path)
    needed = {label for header in headers for label in _labels(project, header)} - own
    users = {label for user in used_by for label in _labels(project, user)} - own
    return own.isdisjoint(graph.reached(needed)) and users.isdisjoint(graph.reached(own | needed))


def _labels(project: Project, path: str) -> set[str]:
    """The targets that list a file. A new one would join the library that is named after its directory."""
    directory = posixpath.dirname(path)
    owners = {target.label for target in build_graph(project).owners(path)}
    return owners or {f"//{directory}:{posixpath.basename(directory)}"}


def _is_upstream(project: Project, symbol: Symbol) -> bool:
    root = root_namespace(project)
    return is_forward(symbol) and not (root and symbol.qualified.startswith(f"{root}::"))
