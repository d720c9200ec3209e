"""Finds the CMake targets that need a pass's new library, although none of their own includes shows it."""

import posixpath
from collections.abc import Iterator

from pipeline_planner._model.build.needs import compilers_of
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.passes.convention import registry_of
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import register_function
from pipeline_planner._refactor.engine.draft import Draft

_MAX_WRAPPERS = 3


def links_for_moved_passes(draft: Draft) -> Iterator[tuple[Target, Target, str]]:
    """Each target that makes or registers passes from a new source, with that source's library and the reason."""
    graph = build_graph(draft.project)
    for source in (path for path in draft.changes().written if path not in draft.base):
        for library in _cmake_compilers(graph, source):
            for path, why in _reasons(draft.project, source):
                users = (user for user in _cmake_compilers(graph, path) if _must_name(graph, user, library))
                yield from ((user, library, f"{posixpath.basename(path)} {why}") for user in users)


def _reasons(project: Project, source: str) -> Iterator[tuple[str, str]]:
    for pass_ in pass_index(project).in_source(source):
        yield from ((path, f"{verb} {pass_.name}") for path, verb in _users(project, pass_).items())
    headers = [include.header for include in include_graph(project).of(source) if include.header]
    for found in outline(project, source).declarations:
        if found.kind == "function" and found.name.startswith("register") and not found.internal:
            callers = _callers(project, [(found.name, header) for header in headers])
            yield from ((path, f"calls {found.name}") for path in callers)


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
    function = register_function(project, pass_.definition.path)
    return found | dict.fromkeys(_callers(project, [(function, registry)]), "registers")


def _callers(project: Project, functions: list[tuple[str, str]]) -> Iterator[str]:
    """The files that call one of these functions, each of a header, directly or through inline functions."""
    for _ in range(_MAX_WRAPPERS):
        calls = [call for function in functions for call in _calls(project, *function)]
        yield from (path for path, _ in calls)
        functions = [(caller, path) for path, caller in calls if path.endswith(HEADER_SUFFIXES)]


def _calls(project: Project, name: str, header: str) -> Iterator[tuple[str, str]]:
    """Each file that uses a function of this header, with the declaration in which it does."""
    for path in files_mentioning(project, name) if name else ():
        for use in symbols(project).bindings(path) if header in include_graph(project).reached(path) else ():
            if use.owner and use.role == "use" and any((s.name, s.path) == (name, header) for s in use.symbols):
                yield path, use.owner.name
