"""Finds the files that may define a name, parses them on demand, and records each query."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.cpp.sources import CPP_FILES, cpp_settings
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, inverted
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

    def files_declaring(self, name: str) -> Sequence[tuple[str, str]]:
        """Each file that seems to, with the qualifier that it writes before the name."""
        self.queries.add(("name", name))
        return self._files_by_name.get(name, [])

    def of_file(self, path: str) -> Definitions:
        self.queries.add(("file", path))
        return self.unrecorded(path)

    def unrecorded(self, path: str) -> Definitions:
        """The same as `of_file`, for a caller that notes a narrower query itself."""
        if path not in self._parsed:
            self._parsed[path] = self.project.facts(read_definitions, path, cpp_settings(self.project), _READ_AT_ONCE)
        return self._parsed[path]

    @cached_property
    def scans(self) -> Mapping[str, NameScan]:
        if self._paths:
            return self.project.facts_of(read_name_scan, self._paths, BUILDS_PIPELINES)
        return _name_scans(self.project)

    @cached_property
    def _files_by_name(self) -> Mapping[str, Sequence[tuple[str, str]]]:
        return inverted(self.project, (lambda _: self.scans) if self._paths else _name_scans, _declared_names)


def _name_scans(project: Project) -> Mapping[str, NameScan]:
    return file_index(project, read_name_scan, CPP_FILES, BUILDS_PIPELINES)


def _declared_names(path: str, scan: NameScan) -> Iterator[tuple[str, tuple[str, str]]]:
    for spelled in scan.names.split():
        owner, _, name = spelled.rpartition("::")
        yield name, (path, owner)
