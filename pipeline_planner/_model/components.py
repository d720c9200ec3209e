"""Components: the directories that hold passes or a library."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from pipeline_planner._base.naming import choose
from pipeline_planner._model.file_kinds import CODE_SUFFIXES, library_paths
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import LISTING
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._profiles.profile import Profile


class Component(NamedTuple):
    name: str
    directory: str

    def __str__(self) -> str:
        return self.name

    @property
    def topic(self) -> str:
        """Its name without the `Transforms` under which MLIR keeps a dialect's passes."""
        return self.name.removesuffix("/Transforms")


class Components:
    def __init__(self, profile: Profile, directories: Collection[str]) -> None:
        self._profile = profile
        self._tests = frozenset(profile.table(Passes).test_directories)
        self._by_directory: dict[str, Component] = {}
        for directory in directories:
            home = _implementation_of(directory, directories)
            if self._above_tests(directory) == directory:
                self._by_directory[directory] = self.at(home)
        self.all = sorted(set(self._by_directory.values()))

    def find(self, name: str) -> Component:
        """The component that a user named by its path or an alias."""
        return choose("component", name.rstrip("/") or name, self.all, self.names, str)

    def names(self, component: Component) -> list[str]:
        aliases = (alias for alias, name in self._profile.tree.aliases.items() if name == component.name)
        return [component.name, *aliases, component.directory, component.name.removeprefix("lib/")]

    def of(self, path: str) -> Component:
        """The component that a file belongs to: the nearest at or above its directory."""
        directory = ancestor = path.rpartition("/")[0]
        if "include/" in path:  # include/name/Conversion/Foo.h declares what lib/Conversion/Foo defines
            own = (self._by_directory.get(mirror) for mirror in library_paths(path.rpartition(".")[0]))
            if found := next(filter(None, own), None):
                return found
        while ancestor and ancestor not in self._by_directory:
            ancestor = posixpath.dirname(ancestor)
        return self._by_directory.get(ancestor) or self.at(self._above_tests(directory) or directory)

    def at(self, directory: str) -> Component:
        """The component that a directory is, or would be."""
        return Component(self._profile.short(directory) or ".", directory)

    def is_test(self, path: str) -> bool:
        return not self._tests.isdisjoint(path.split("/")[:-1])

    def _above_tests(self, directory: str) -> str:
        parts = directory.split("/")
        return "/".join(parts[: next((i for i, part in enumerate(parts) if part in self._tests), None)])


@query_of(LISTING)
def components(project: Project) -> Components:
    return Components(project.profile, {path.rpartition("/")[0] for path in project.files(*CODE_SUFFIXES)})


def _implementation_of(directory: str, directories: Collection[str]) -> str:
    """Finds the directory that implements a directory of headers, which is one component with it."""
    return next((mirror for mirror in library_paths(directory) if mirror in directories), directory)
