"""A TableGen file together with the files of the tree that it includes."""

import posixpath
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from pipeline_planner._base.graphs import postorder
from pipeline_planner._base.locations import Location
from pipeline_planner._model.project import Project, per_project_of
from pipeline_planner._model.tablegen.records import Records
from pipeline_planner._syntax.tablegen.reader import read_tablegen
from pipeline_planner._syntax.tablegen.scan import TableGenScan, scan_tablegen

T = TypeVar("T")


class TableGenIncludes:
    def __init__(self, scans: dict[str, TableGenScan]) -> None:
        self.scans = scans
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._closures: dict[str, tuple[str, ...]] = {}
        for path in scans:
            self._by_name[posixpath.basename(path)].append(path)

    def resolve(self, includer: str, spelled: str) -> str | None:
        """The file of the tree that an include names. Of several that end that way, the nearest."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelled))
        if beside in self.scans:
            return beside
        found = (
            path for path in self._by_name.get(posixpath.basename(spelled), ()) if f"/{path}".endswith(f"/{spelled}")
        )
        return max(found, key=lambda path: len(posixpath.commonprefix([path, includer])), default=None)

    def closure(self, path: str) -> tuple[str, ...]:
        """Each file after those it includes, and so `path` last."""
        if path not in self._closures:
            self._closures[path] = tuple(postorder([path], self._included) if path in self.scans else ())
        return self._closures[path]

    def _included(self, path: str) -> list[str]:
        found = (self.resolve(path, spelled) for spelled in self.scans[path].includes)
        return [included for included in found if included and included in self.scans]


@per_project_of(".td")
def tablegen_includes(project: Project) -> TableGenIncludes:
    includes = TableGenIncludes(project.facts_of(scan_tablegen, project.files(".td")))
    if project.base and includes.scans == tablegen_includes(project.base).scans:
        return tablegen_includes(project.base)
    return includes


def derived_from(project: Project, path: str, derive: Callable[[Records, str], T]) -> T:
    """Calls `derive(records, path)` on the records that the file sees, and caches the result until the file or a file
    that it includes changes."""
    closure = tablegen_includes(project).closure(path)
    base = project.base
    if base and tablegen_includes(base).closure(path) == closure and not any(p in project.changed for p in closure):
        return derived_from(base, path, derive)

    def compute() -> T:
        files = project.facts_of(read_tablegen, closure)
        records = Records((included, files[included]) for included in closure)
        value = derive(records, path)
        if records.is_exhausted:
            project.warn(Location(path, 1), "its loops or classes expand too far, so some records were not read")
        return value

    name = f"{derive.__module__}.{derive.__name__} {path}"
    return project.memo(name, lambda: project.remember(name, closure, compute))
