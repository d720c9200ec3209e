"""Finds the files that a change reaches only through their includes."""

import posixpath
from collections.abc import Iterator

from pipeline_planner._model.cpp.declared import Part, declared_in, is_forward
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.occurrences import files_using
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.cpp.unnamed_uses import is_found_by_type
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.tracing import Tracer


def seeing_otherwise(draft: Draft, tracer: Tracer) -> set[str]:
    """Finds the files that no longer see a header or something that needs no naming, or that name a changed macro."""
    before, after = include_graph(draft.base), include_graph(draft.project)
    headers = [path for path in draft.changes().written if path.endswith(HEADER_SUFFIXES) and draft.old_path(path)]
    found: set[str] = set()
    for header in headers:
        had, has = before.reached(draft.old_path(header) or ""), after.reached(header)
        lost = {path for path in map(draft.new_path, had) if path and path not in has}
        wanted = lost | set(_new_homes(draft, tracer, draft.old_path(header) or ""))
        names = _macros(draft.base, had) ^ _macros(draft.project, has)
        outside = before.upstream(draft.old_path(header) or "") - after.upstream(header)
        if wanted or names or outside:
            dependents = after.dependents(header) | before.dependents(draft.old_path(header) or "")
            found.update(
                path for path in dependents if not (wanted <= after.reached(path) and outside <= after.upstream(path))
            )
            found.update(dependents.intersection(files_using(draft.project, *{name for name, _ in names})))
    for gone in (path for path in draft.changes().removed if path in scans(draft.base) and not draft.new_path(path)):
        homes = set(_new_homes(draft, tracer, gone))
        found.update(path for path in before.dependents(gone) if not homes <= after.reached(path))
    return found


def broken_includes(draft: Draft) -> Iterator[tuple[str, Include, str]]:
    """Each include that no longer finds the file that it found, with the file that holds it and the one it found."""
    before, after, changes = include_graph(draft.base), include_graph(draft.project), draft.changes()
    includers = (draft.new_path(path) for gone in changes.removed for path in before.includers(gone))
    removed = {before.spelling(path): path for path in changes.removed}
    for path in sorted({*changes.written, *filter(None, includers)}):
        for include in after.of(path):
            origin = draft.text(path).origin_of(include.span.start)
            old = next((i for i in before.of(origin.path) if i.span.covers(origin.offset)), None) if origin else None
            is_same = old and (old.spelled == include.spelled or _is_lost_again(draft, old, include))
            header = old.header if old and is_same else removed.get(include.spelled)
            if header and (include.header is None or include.header != draft.new_path(header)):
                yield path, include, header


def _is_lost_again(draft: Draft, old: Include, include: Include) -> bool:
    """Whether an include was respelled when one of its two files moved, and finds nothing now that the other has."""
    if include.header or not old.header or old.header not in draft.base:
        return False
    names = {posixpath.basename(path) for path in (old.header, draft.new_path(old.header)) if path}
    return posixpath.basename(include.spelled) in names


def _new_homes(draft: Draft, tracer: Tracer, header: str) -> Iterator[str]:
    """Where those things of a header have gone that code can use without naming them."""
    base = draft.base
    for symbol in (symbol for symbol in tracer.displaced if symbol.path == header and symbol.part):
        if symbol.kind == "function":
            is_unnamed = is_found_by_type(base, symbol) and not set(symbols(base).own_types(symbol)) & set(
                tracer.displaced
            )
        else:
            is_unnamed = symbol.kind == "class" and any(map(is_forward, symbols(base).named(f"::{symbol.qualified}")))
        yield from (new.path for new in tracer.follow(symbol) if is_unnamed)
    for found in declared_in(base, [header])[header].unnamed:
        types = {symbol.name for symbol in tracer.displaced if symbol.kind in ("class", "enum")}
        if types.isdisjoint(found.interface.split()):
            yield from (copy.path for copy in tracer.copies(Part(header, found)) if copy.path != draft.new_path(header))


def _macros(project: Project, paths: frozenset[str]) -> set[tuple[str, str]]:
    found = (scans(project)[path] for path in paths if path in scans(project))
    return {(define.name, define.text) for scan in found for define in scan.defines if define.name != scan.guard}
