"""The includes to keep for a name whose header is not known."""

import posixpath
from collections.abc import Collection

from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import files_mentioning, references
from pipeline_planner._model.upstream.known import is_standard
from pipeline_planner._syntax.cpp.namespaces import Scope


def candidate_headers(
    project: Project, origin: str, parts: Scope, pool: Collection[str], present: Collection[str]
) -> set[str]:
    """Those of `pool`, outside includes that `origin` reached, through which it may have got the name.

    None are needed if a source uses the name and includes nothing from outside but what is `present`.
    """
    graph = include_graph(project)
    namespace, name = _split(parts)
    sources = (path for path in files_mentioning(project, name) if not path.endswith(HEADER_SUFFIXES))
    others = {path: graph.upstream(path) for path in sources if path != origin}
    covered = (path for path, reached in others.items() if all(header in present for header in reached))
    if any(reference.parts == parts for path in covered for reference in references(project, path)):
        return set()
    if namespace == "std":
        return set(filter(is_standard, pool))
    if namespace or not name.islower():
        pool = [header for header in pool if not is_standard(header)]
    if named := {header for header in pool if _is_named_after(name, header)}:
        return named
    of_namespace = {header for header in pool if _is_of(namespace, header)}
    shared = frozenset.intersection(*others.values()) if others else frozenset()
    # If every other user has a header of the namespace that `origin` lacks, `origin` may get it through any include.
    if of_namespace and namespace != "llvm" and all(h in pool for h in shared if _is_of(namespace, h)):
        return of_namespace
    own_header = f"{posixpath.splitext(origin)[0]}.h"
    asked_for = {include.spelled for path in (origin, own_header) for include in graph.of(path)}
    return {header for header in pool if not others or header in shared or header in asked_for} | of_namespace


def _split(parts: Scope) -> tuple[str, str]:
    """The namespace below `mlir`, if one is written, and the name in it."""
    parts = parts[1:] if parts[0] == "mlir" and len(parts) > 1 else parts
    is_namespace = len(parts) > 1 and (parts[0].islower() or parts[0].isupper())
    return (parts[0], parts[1]) if is_namespace else ("", parts[0])


def _is_named_after(name: str, header: str) -> bool:
    """As `a/Widget.h` is after `Widget`, and in a C library `a/widget.h` after `a_widget_t`."""
    stem = header.removesuffix(".h")
    return name in (posixpath.basename(stem), f"{stem.replace('/', '_')}_t")


def _is_of(namespace: str, header: str) -> bool:
    """Whether a directory or the file is named after the namespace."""
    return bool(namespace) and f"/{namespace.replace('_', '').lower()}" in f"/{header.lower()}"
