"""The names by which CMake targets depend on each other, and on those that Bazel files describe."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pipeline_planner._base.paths import directories_above
from pipeline_planner._model.build.labels import CMakeNames
from pipeline_planner._model.build.packages import Package, Target


class CMakeResolver:
    """Finds the target that a CMake name stands for."""

    def __init__(self, by_directory: Mapping[str, Package], targets: Iterable[Target], names: CMakeNames) -> None:
        self._packages = by_directory
        self._names = names
        self._by_name: dict[str, list[Target]] = defaultdict(list)
        for target in targets:
            self._by_name[target.name].append(target)

    def resolved(self, target: Target) -> Target:
        return replace(target, deps=tuple(dep._replace(label=self._label(dep.written, target)) for dep in target.deps))

    def spelling(self, target: Target, user: Target) -> str:
        """How a CMake target names another as its dep."""
        is_beside = target.directory == user.directory and not self._is_global(target)
        return f"::{target.name}" if is_beside else self.full_name(target)

    def full_name(self, target: Target) -> str:
        """How a CMake target of another directory names it."""
        if self._is_global(target):
            return target.name
        scope = self._scope(target.directory)
        return scope if scope and scope.endswith(f"::{target.name}") else f"{scope}::{target.name}"

    def _label(self, written: str, user: Target) -> str:
        scope, separator, name = written.rpartition("::")
        if separator and not scope:
            return f"//{user.directory}:{name}"
        for target in self._by_name.get(name, ()):
            # A library that is named after its directory is also known by the directory's name alone.
            if self._is_called(target, (scope, written)) if separator else self._is_global(target):
                return target.label
        return written

    def _is_called(self, target: Target, scopes: tuple[str, str]) -> bool:
        if known := self._scope(target.directory):
            return known in scopes
        return f"/{target.directory}".endswith(tuple(f"/{scope.replace('::', '/')}" for scope in scopes))

    def _is_global(self, target: Target) -> bool:
        return target.lists_no_headers or (target.is_cmake and not self._scope(target.directory))

    def _scope(self, directory: str) -> str | None:
        for above in directories_above(f"{directory}/"):
            if above in self._packages and (prefix := self._packages[above].cmake_prefix) is not None:
                return "::".join(filter(None, [prefix, *directory[len(above) :].split("/")]))
        return next(iter(self._names.of(f"//{directory}") or ()), None)
