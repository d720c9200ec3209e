"""A TableGen file together with the files of the tree that it includes."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from pipeline_planner._base.graphs import postorder
from pipeline_planner._base.locations import Location
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query_of
from pipeline_planner._model.queries.inputs import Answer, Files, NamedFiles
from pipeline_planner._model.tablegen.records import Records
from pipeline_planner._syntax.tablegen.reader import read_tablegen
from pipeline_planner._syntax.tablegen.scan import TableGenScan, scan_tablegen
from pipeline_planner._syntax.tablegen.tree import TableGenFile

T = TypeVar("T")


class TableGenIncludes:
    def __init__(self, scans: Mapping[str, TableGenScan]) -> None:
        self.scans = scans
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = {}
        self._closures: dict[str, tuple[str, ...]] = {}
        for path in scans:
            self._by_name[posixpath.basename(path)].append(path)

    def resolve(self, includer: str, spelled: str) -> str | None:
        """The file of the tree that an include names. Of several that end that way, the nearest."""
        if spelled not in self._by_ending:
            named = self._by_name.get(posixpath.basename(spelled), ())
            self._by_ending[spelled] = [path for path in named if f"/{path}".endswith(f"/{spelled}")]
        found = self._by_ending[spelled]
        if len(found) < 2 and "./" not in spelled and "//" not in spelled:
            return found[0] if found else None
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelled))
        if beside in self.scans:
            return beside
        return max(found, key=lambda path: len(posixpath.commonprefix([path, includer])), default=None)

    def closure(self, path: str) -> tuple[str, ...]:
        """Each file after those it includes, and so `path` last."""
        if path not in self._closures:
            self._closures[path] = tuple(postorder([path], self._included) if path in self.scans else ())
        return self._closures[path]

    def _included(self, path: str) -> list[str]:
        found = (self.resolve(path, spelled) for spelled in self.scans[path].includes)
        return [included for included in found if included and included in self.scans]


def _scans(project: Project) -> Mapping[str, TableGenScan]:
    return file_index(project, scan_tablegen, Files((".td",)))


@query_of(Answer(_scans))
def tablegen_includes(project: Project) -> TableGenIncludes:
    return TableGenIncludes(_scans(project))


def _closure(project: Project, path: str, _: object) -> tuple[str, ...]:
    return tablegen_includes(project).closure(path)


@query_of(NamedFiles(_closure), stored=True)
def derived_from(project: Project, path: str, derive: Callable[[Records, str], T]) -> T:
    """Calls `derive(records, path)` on the records that the file sees."""
    files = project.facts_of(read_tablegen, tablegen_includes(project).closure(path))
    records = Records(_in_reading_order(tablegen_includes(project), files, path))
    value = derive(records, path)
    if records.is_exhausted:
        project.warn(Location(path, 1), "its loops or classes expand too far, so some records were not read")
    return value


def _in_reading_order(
    includes: TableGenIncludes, files: Mapping[str, TableGenFile], path: str
) -> Iterator[tuple[str, TableGenFile]]:
    """The files in pieces, as tblgen reads them: an include below a class can use that class."""
    seen, pending = {path}, [(path, 0)] if path in files else []
    while pending:
        current, start = pending.pop()
        later = (each for each in files[current].includes if each.span.start >= start)
        targets = ((each, includes.resolve(current, each.spelled)) for each in later)
        include, target = next(((each, to) for each, to in targets if to in files and to not in seen), (None, None))
        end = include.span.start if include else sys.maxsize
        yield (
            current,
            files[current]._replace(records=tuple(r for r in files[current].records if start <= r.span.start < end)),
        )
        if include and target:
            seen.add(target)
            pending += [(current, include.span.end), (target, 0)]
