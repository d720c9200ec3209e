"""Finds the CMake targets that need a pass's new library, although none of their own includes shows it."""

import posixpath
from collections.abc import Iterator

from pipeline_planner._model.build.needs import compilers_of
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.passes.convention import registry_of
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import register_function
from pipeline_planner._refactor.engine.draft import Draft

_MAX_WRAPPERS = 3


def links_for_moved_passes(draft: Draft) -> Iterator[tuple[Target, Target, str]]:
    """Each target that makes or registers a pass whose source is new, with the pass's library and the reason."""
    project, graph = draft.project, build_graph(draft.project)
    for pass_ in pass_index(project).all:
        if pass_.source and pass_.source not in draft.base:
            for library in _cmake_compilers(graph, pass_.source):
                for path, verb in _users(project, pass_).items():
                    why = f"{posixpath.basename(path)} {verb} {pass_.name}"
                    yield from (
                        (user, library, why)
                        for user in _cmake_compilers(graph, path)
                        if _must_name(graph, user, library)
                    )


def _must_name(graph: BuildGraph, user: Target, library: Target) -> bool:
    """False where a list that is not known, such as that of all dialect libraries, seems to supply the library."""
    alike = [target.label for target in graph.targets.values() if target.rule == library.rule]
    named = {dep.label for dep in user.deps}.intersection(alike)
    return user is not library and (user.complete or 2 * len(named) >= len(alike))


def _cmake_compilers(graph: BuildGraph, path: str) -> list[Target]:
    return [target for target in compilers_of(graph, path) if target.lists_no_headers and path in target.sources]


def _users(project: Project, pass_: Pass) -> dict[str, str]:
    """The sources that call the pass's factory, or the inline code that registers it."""
    factory = pass_.factory.rpartition("::")[2]
    found = dict.fromkeys((path for path, _ in _calls(project, factory, pass_.header or "")), "makes")
    if pass_.hand_written or not (registry := registry_of(project, pass_.definition.path)):
        return found
    if not registry.endswith(HEADER_SUFFIXES):
        return found | {registry: "registers"}
    functions = [(register_function(project, pass_.definition.path), registry)]
    for _ in range(_MAX_WRAPPERS):
        calls = [call for function in functions for call in _calls(project, *function)]
        found |= dict.fromkeys((path for path, _ in calls), "registers")
        functions = [(caller, path) for path, caller in calls if path.endswith(HEADER_SUFFIXES)]
    return found


def _calls(project: Project, name: str, header: str) -> Iterator[tuple[str, str]]:
    """Each file that uses a function of this header, with the declaration in which it does."""
    for path in files_mentioning(project, name) if name else ():
        for use in symbols(project).bindings(path) if header in include_graph(project).reached(path) else ():
            if use.owner and use.role == "use" and any((s.name, s.path) == (name, header) for s in use.symbols):
                yield path, use.owner.name
