"""Finds the files that may define a name, parses them on demand, and records each query."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.cpp.sources import CPP_FILES, cpp_settings
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query
from pipeline_planner._syntax.cpp.bodies.definitions import Definition, Definitions, read_definitions
from pipeline_planner._syntax.cpp.bodies.name_scan import NameScan, read_name_scan

# A question about the tree, whose answer an evaluation used: ("file", path), ("name", name), ("pass", name), ...
Query = tuple[str, str]

BUILDS_PIPELINES = ("Pass(?:Manager|PipelineRegistration)", r"add\w*Pass\w*[<(]", "runPipeline")
_READ_AT_ONCE = "|".join((*BUILDS_PIPELINES, "cl::"))


class LookupContext(NamedTuple):
    """Where a name is written."""

    path: str
    scope: str


class Found(NamedTuple):
    path: str
    definition: Definition

    @property
    def place(self) -> LookupContext:
        return self.inside if self.definition.has_local_names else LookupContext(self.path, self.definition.scope)

    @property
    def inside(self) -> LookupContext:
        """The place of a struct's members."""
        return LookupContext(self.path, self.definition.qualified)

    @property
    def location(self) -> Location:
        return Location(self.path, self.definition.line)


class DefinitionFiles:
    def __init__(self, project: Project, paths: list[str] | None = None) -> None:
        """Covers the whole tree, or only `paths` if they are given."""
        self._paths = paths
        self.project = project
        self.queries: set[Query] = set()  # those asked since the caller last cleared it
        self._parsed: dict[str, Definitions] = {}

    def files_declaring(self, name: str) -> list[tuple[str, str]]:
        """Each file that seems to, with the qualifier that it writes before the name."""
        self.queries.add(("name", name))
        if self._paths:
            return self._names_of_paths.get(name, [])
        return _files_declaring(self.project, name)

    def of_file(self, path: str) -> Definitions:
        self.queries.add(("file", path))
        return self.unrecorded(path)

    def unrecorded(self, path: str) -> Definitions:
        """The same as `of_file`, for a caller that notes a narrower query itself."""
        if path not in self._parsed:
            self._parsed[path] = self.project.facts(read_definitions, path, cpp_settings(self.project), _READ_AT_ONCE)
        return self._parsed[path]

    @cached_property
    def _names_of_paths(self) -> dict[str, list[tuple[str, str]]]:
        return _by_name(self.scans)

    @cached_property
    def scans(self) -> Mapping[str, NameScan]:
        if self._paths:
            return self.project.facts_of(read_name_scan, self._paths, BUILDS_PIPELINES)
        return file_index(self.project, read_name_scan, CPP_FILES, BUILDS_PIPELINES)


def _files_declaring(project: Project, name: str) -> list[tuple[str, str]]:
    own = _own_names(project).get(name, [])
    if project.base is None:
        return own
    kept = (found for found in _files_declaring(project.base, name) if found[0] not in project.changed)
    return sorted([*kept, *own], key=itemgetter(0))


@query
def _own_names(project: Project) -> dict[str, list[tuple[str, str]]]:
    """Of an overlay, only those of the files that it changes."""
    scans = file_index(project, read_name_scan, CPP_FILES, BUILDS_PIPELINES)
    return _by_name({path: scans[path] for path in project.changed if path in scans} if project.base else scans)


def _by_name(scans: Mapping[str, NameScan]) -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for path, scan in scans.items():
        for spelled in scan.names.split():
            owner, _, name = spelled.rpartition("::")
            found[name].append((path, owner))
    return found
