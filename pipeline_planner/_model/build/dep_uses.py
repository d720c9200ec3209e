"""The ways in which a target can need one of its deps, from the plain to the remote."""

from collections.abc import Iterable
from functools import cached_property

from pipeline_planner._model.build.header_labels import header_labels, outside_includes
from pipeline_planner._model.build.needs import available_to, compilers_of, needs_of, suppliers_of
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.project import Project


def behind_alias(graph: BuildGraph, target: Target) -> list[Target]:
    """The targets of the tree that an alias stands for, through any further aliases; none for another target."""
    labels = available_to(graph, [target]) if target.rule == "alias" else ()
    return [one for one in map(graph.targets.get, sorted(labels)) if one and one.rule != "alias"]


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
        return suppliers_of(self._project, self._reached)

    def may_need(self, library: Target) -> bool:
        """An alias is needed if what it stands for is."""
        return any(
            one.label in self.direct or one.label in self.indirect or self.is_only_way(one)
            for one in (library, *behind_alias(self._graph, library))
        )

    def may_need_outside(self, label: str) -> bool:
        """Whether a library from outside the tree may be needed. It may unless its headers are known."""
        learned = header_labels(self._project)
        return not learned.has_known_headers(label) or learned.is_ubiquitous(label) or label in self._outside

    @cached_property
    def _outside(self) -> set[str]:
        """The labels that may supply the outside headers of its files, and of the tree's headers that they reach."""
        learned, present = header_labels(self._project), {dep.label for dep in self._target.deps}

        def suppliers(paths: Iterable[str]) -> set[str]:
            headers = outside_includes(self._project, paths)
            return {label for spelled in headers for label in learned.possible(spelled, present)}

        # A header of the tree may bring an upstream one along without its own target linking that.
        passed_on = self._graph.reached(present & self._graph.targets.keys() & self.indirect)
        return suppliers(self._target.files) | (suppliers(self._reached) - passed_on)

    @cached_property
    def _reached(self) -> frozenset[str]:
        return frozenset().union(*map(include_graph(self._project).reached, self._target.files))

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
