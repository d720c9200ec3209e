"""The ways in which a target can need one of its deps, from the plain to the remote."""

from functools import cached_property

from pipeline_planner._model.build.needs import available_to, compilers_of, needs_of, suppliers_of
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.project import Project


class DepUses:
    def __init__(self, project: Project, target: Target) -> None:
        self._project = project
        self._graph = build_graph(project)
        self._target = target

    @cached_property
    def direct(self) -> set[str]:
        """The targets of the headers that its own files include, and those with the code behind them."""
        return suppliers_of(self._project, self._target.files)

    @cached_property
    def indirect(self) -> set[str]:
        """The labels that provide any header that the target's files reach. Generated code has no includes, and may use
        any of them."""
        includes = include_graph(self._project)
        reached = frozenset().union(*(includes.reached(path) for path in self._target.files))
        return suppliers_of(self._project, reached)

    def may_need(self, library: Target) -> bool:
        return library.label in self.direct or library.label in self.indirect or self.is_only_way(library)

    def is_only_way(self, library: Target) -> bool:
        """Whether the build could break without this dep, although no file of the target includes its headers."""
        behind = self._graph.reached([library.label])
        others = self._graph.reached(
            dep.label for dep in self._target.deps if dep.label != library.label and dep.label in self.indirect
        )
        only = behind - others - {self._target.label}
        if not only.isdisjoint(self.indirect):
            return True
        return library.label in only and (self._may_implement(library) or self._dependents_rely_on(library))

    def _may_implement(self, library: Target) -> bool:
        """An API whose headers are a target of their own is implemented by some library that includes them too."""
        bare = {
            need.header
            for need in needs_of(self._project, self._target.files)
            if all(provider.kind == "library" and not provider.sources for provider in need.providers)
        }
        return any(need.header in bare for need in needs_of(self._project, library.sources))

    def _dependents_rely_on(self, library: Target) -> bool:
        return any(
            library in need.providers
            and library.label not in available_to(self._graph, compilers_of(self._graph, need.path))
            for dependent in self._graph.dependents(self._target.label)
            if all(dep.label != library.label for dep in dependent.deps)
            for need in needs_of(self._project, dependent.files)
        )
