"""Queries: functions of a project whose answers are kept for as long as their declared inputs are unchanged."""

import functools
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, TypeVar, cast

from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.inputs import Arguments, Files, Input
from pipeline_planner._source.facts import Facts, Reader, code_version, digest

Function = TypeVar("Function", bound=Callable[..., Any])
Entry = TypeVar("Entry", bound=tuple[Any, ...])


def query(compute: Function) -> Function:
    """Runs `compute(project, *arguments)` once for each project and arguments. It may read anything."""

    @functools.wraps(compute)
    def answer(project: Project, *arguments: Hashable) -> Any:
        key = (compute, arguments)
        if key not in project.answers:
            project.answers[key] = compute(project, *arguments)
        return project.answers[key]

    return cast(Function, answer)


def query_of(*inputs: Input, stored: bool = False) -> Callable[[Function], Function]:
    """Makes a query that reads only `inputs`. An overlay that changes none of them has its base's answer, and one
    that changes them as the last overlay did has that one's: a draft is read anew after each edit.

    A `stored` answer is also kept on disk, with its warnings. It must be plain data, and its arguments must have the
    same `repr` in every run.
    """

    def decorate(compute: Function) -> Function:
        @query
        @functools.wraps(compute)
        def answer(project: Project, *arguments: Hashable) -> Any:
            if (base := project.base) is None:
                return _stored(project, compute, arguments, inputs) if stored else compute(project, *arguments)
            changes = [each.change(project, base, arguments) for each in inputs]
            if not any(changes):
                return answer(base, *arguments)
            latest = (compute, arguments, "latest overlay")
            if latest not in base.answers or base.answers[latest][0] != changes:
                base.answers[latest] = changes, compute(project, *arguments)
            return base.answers[latest][1]

        return cast(Function, answer)

    return decorate


def file_index(project: Project, reader: Reader[Facts], files: Files, *settings: Hashable) -> Mapping[str, Facts]:
    """What a quick reader makes of each of many files, in the order of their paths.

    On disk it is one snapshot, and the files that have changed since. An overlay reads only those that it changes.
    """
    index: Mapping[str, Facts] = _file_index(project, reader, files, settings)
    return index


@query
def _file_index(project: Project, reader: Reader[Any], files: Files, settings: Arguments) -> Mapping[str, Any]:
    if project.base is None:
        return project.facts_of(reader, files.paths(project), *settings, snapshot=repr(files))
    known, changed = _file_index(project.base, reader, files, settings), files.among(project, project.changed)
    if not changed:
        return known
    index = {**known, **project.facts_of(reader, (path for path in changed if path in project), *settings)}
    is_listed_alike = project.added_or_removed.isdisjoint(changed)
    return index if is_listed_alike else {path: index[path] for path in files.paths(project)}


@query
def files_containing(project: Project, reader: Reader[Container[Any]], files: Files, wanted: Hashable) -> list[str]:
    """The files of an index whose facts hold `wanted`, in no order."""
    index = file_index(project, reader, files)
    if project.base is None:
        return [path for path, facts in index.items() if wanted in facts]
    kept = (path for path in files_containing(project.base, reader, files, wanted) if path not in project.changed)
    return [*kept, *(path for path in project.changed if path in index and wanted in index[path])]


def inverted(
    project: Project,
    index: Callable[[Project], Mapping[str, Facts]],
    entries: Callable[[str, Facts], Iterable[tuple[str, Entry]]],
) -> Mapping[str, Sequence[Entry]]:
    """Groups by key the `entries(path, facts)` of the files of an index, in the order of their paths.

    Each entry is a tuple that starts with its file's path, so an overlay redoes only the keys of the files it changes.
    """
    found: Mapping[str, Sequence[Entry]] = _inverted(project, index, entries)
    return found


@query
def _inverted(project: Project, index: Callable[..., Any], entries: Callable[..., Any]) -> Mapping[str, list[Any]]:
    def grouped(files: Mapping[str, Any], paths: Iterable[str]) -> dict[str, list[Any]]:
        found = defaultdict(list)
        for path in paths:
            for key, entry in entries(path, files[path]) if path in files else ():
                found[key].append(entry)
        return dict(found)

    if project.base is None:
        return grouped(index(project), index(project))
    found = dict(_inverted(project.base, index, entries))
    old, new = (grouped(index(side), project.changed) for side in (project.base, project))
    for key in sorted(old.keys() | new.keys()):
        kept = (entry for entry in found.get(key, ()) if entry[0] not in project.changed)
        found[key] = sorted([*kept, *new.get(key, ())], key=itemgetter(0))
        if not found[key]:
            del found[key]
    return found


def _stored(project: Project, compute: Callable[..., Any], arguments: Arguments, inputs: tuple[Input, ...]) -> Any:
    fingerprints = [each.fingerprint(project, arguments) for each in inputs]
    name = compute.__module__, compute.__qualname__, code_version(), project.profile.fingerprint
    key = digest(name, [getattr(each, "__qualname__", each) for each in arguments], fingerprints)
    if (found := project.store.cache.get(key)) is None:
        value = compute(project, *arguments)
        # Warnings raised inside may have been raised before too, so all that concern these files are kept.
        paths = {path for each in inputs for path in each.paths(project, arguments)} if project.warnings else set()
        found = value, [warning for warning in project.warnings if warning[0].path in paths]
        project.store.cache.put(key, found)
    for warning in found[1]:
        project.warn(*warning)
    return found[0]
