"""The includes to keep for a name whose header is not known: all that are not shown to be needless."""

import posixpath
from collections.abc import Collection

from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.upstream.headers import FRAGMENTS
from pipeline_planner._model.upstream.known import is_standard
from pipeline_planner._syntax.cpp.namespaces import Scope


def candidate_headers(project: Project, use: NameUse, pool: Collection[str], present: Collection[str]) -> set[str]:
    """Finds the headers of `pool` that the name may come from, for code that reaches the headers `present`.

    `pool` holds includes from outside the tree that the file of `use` reaches.
    """
    namespace, name = _split(use.reference.parts)
    if namespace != "std" and (namespace or not name.islower()):
        pool = [header for header in pool if not is_standard(header) or header.endswith(".h")]
    if named := {header for header in pool if _is_named_after(namespace, name, header)}:
        return named
    sufficient = _sufficient_elsewhere(project, use, name, frozenset(pool), present)
    return set(pool if sufficient is None else sufficient)


def is_in_class(use: NameUse) -> bool:
    return use.owner is not None and bool(use.owner.qualifier or use.owner.kind == "class")


def _sufficient_elsewhere(
    project: Project, use: NameUse, name: str, pool: frozenset[str], present: Collection[str]
) -> set[str] | None:
    """The fewest of `pool` with which, besides those `present`, another source compiles the name."""
    graph, parts = include_graph(project), use.reference.parts
    sources = (path for path in files_mentioning(project, name) if not path.endswith(HEADER_SUFFIXES))
    lacking = {
        path: {header for header in graph.upstream(path) if header not in present and not header.endswith(FRAGMENTS)}
        for path in sources
        if path != use.path
    }
    for path in sorted((path for path in lacking if lacking[path] <= pool), key=lambda path: len(lacking[path])):
        for other in symbols(project).bindings_where(path, lambda reference: reference.parts == parts):
            may_be_member = len(parts) == 1 and is_in_class(other) and not is_in_class(use)
            if not (other.binding or other.by_argument or may_be_member):
                return lacking[path]
    return None


def _split(parts: Scope) -> tuple[str, str]:
    """The namespace below `mlir`, if one is written, and the name in it."""
    parts = parts[1:] if parts[0] == "mlir" and len(parts) > 1 else parts
    is_namespace = len(parts) > 1 and (parts[0].islower() or parts[0].isupper())
    return (parts[0], parts[1]) if is_namespace else ("", parts[0])


def _is_named_after(namespace: str, name: str, header: str) -> bool:
    """Whether a header is named after a symbol, as `a/Widget.h` is after `Widget` or `a::Widget`, and in a C library
    `a/widget.h` after `a_widget_t`."""
    directory, stem = posixpath.split(header.removesuffix(".h"))
    if stem == name:
        return not namespace or namespace.replace("_", "").lower() in directory.lower().split("/")
    return name == f"{directory.replace('/', '_')}_{stem}_t"
