"""Where a tree keeps things, and how it frames its files. What the profile does not say is learned from the tree."""

import posixpath
import re
from collections import Counter
from functools import cached_property
from itertools import product

from pipeline_planner._base.naming import most_common
from pipeline_planner._base.paths import is_within
from pipeline_planner._model.analogy import Analogy, closeness
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import cpp_files, outlines, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES, library_paths
from pipeline_planner._model.flags.lit_tests import lit_tests, tests_running
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query, query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name

_UPSTREAM_NAMESPACES = (("mlir",), ("llvm",), ("std",))
_OPT_TOOL = re.compile(r"[\w-]+-opt\b(?![-=])")
_SAMPLE = 40  # files, which are enough to show a habit


class Layout:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._tests: dict[Component, str] = {}

    @property
    def _real(self) -> "Layout":
        return _real_layout(self._project)

    @cached_property
    def root_namespace(self) -> str:
        """The namespace around the tree's own code. Names outside it are upstream's."""
        if named := self._project.profile.tree.root_namespace:
            return named
        if self._real is not self:
            return self._real.root_namespace
        scopes = [split_name(found.namespace) for found in pass_index(self._project).all] or self._header_scopes()
        return "::".join(most_common(map(_own_part, scopes)) or ())

    def source_of(self, header: str) -> str:
        """The source that defines what a header declares, or that would."""
        stem = posixpath.splitext(header)[0]
        mirrors = library_paths(stem)
        stems = [stem, *mirrors, *(f"{mirror}/{posixpath.basename(stem)}" for mirror in mirrors)]
        if found := next(
            (s + suffix for s in stems for suffix in SOURCE_SUFFIXES if s + suffix in self._project), None
        ):
            return found
        home = components(self._project).of(header).directory
        if mirrors and library_paths(f"{home}/"):  # no directory of sources is known for it yet
            home = next((d for d in map(posixpath.dirname, mirrors) if self._project.is_directory(d)), None) or home
        return f"{home}/{posixpath.basename(stem)}.cpp" if mirrors else f"{stem}.cpp"

    def headers_of(self, source: str) -> list[str]:
        """The paths that the header of a source may have, its own directory's first."""
        directory, name = posixpath.split(posixpath.splitext(source)[0])
        public = self.header_directory(components(self._project).at(directory))
        return list(dict.fromkeys(f"{each}/{name}.h" for each in (directory, public)))

    def header_directory(self, component: Component) -> str:
        """Where the headers go that other components may include."""
        own = self._public_directories.get(component.directory)
        header = pass_index(self._project).header(component)
        return own or (posixpath.dirname(header) if header and library_paths(header) else component.directory)

    def tests_directory(self, component: Component) -> str:
        if component not in self._tests:
            self._tests[component] = self._own_tests(component) or self._tests_by_analogy(component)
        return self._tests[component]

    def is_test_of(self, test: str, component: Component) -> bool:
        """Whether a test lies where the component keeps its own."""
        directory = self.tests_directory(component)
        if is_within(directory, component.directory):
            return components(self._project).of(test) == component
        return is_within(test, directory)

    def opt_tool(self, directory: str) -> str:
        """The program that a lit test in this directory runs."""
        if named := self._project.profile.table(Lifecycle).opt_tool:
            return named
        tests = lit_tests(self._project)
        near = [test for test in tests if is_within(test, directory)] or list(tests)
        found = (_OPT_TOOL.search(command.text) for test in near for command in tests[test].commands)
        return most_common(tool[0] for tool in found if tool) or "mlir-opt"

    def guard(self, header: str) -> str:
        """The include guard of a header, such as `A_B_PASSES_H_` for `a/b/Passes.h`."""
        return _guard(include_graph(self._project).spelling(header), *self._real._guard_style)

    @cached_property
    def nests_namespaces(self) -> bool:
        """Whether most code opens `namespace a { namespace b {`, and not `namespace a::b {`."""
        if self._real is not self:
            return self._real.nests_namespaces
        sources = [found.source for found in pass_index(self._project).all if found.source]
        texts = [self._project.read(path) for path in sources[:: len(sources) // _SAMPLE + 1]]
        nested = sum(bool(re.search(rb"(?m)^namespace \w+ \{\s*namespace \w+ \{", text)) for text in texts)
        return nested > sum(bool(re.search(rb"(?m)^namespace \w+::", text)) for text in texts)

    @cached_property
    def _guard_style(self) -> tuple[str, str]:
        spelling, found = include_graph(self._project).spelling, scans(self._project)
        guarded = [path for path in found if found[path].guard]
        votes = Counter(dict.fromkeys(product(("_", ""), ("_H_", "_H")), 0))
        for path in guarded[:: len(guarded) // _SAMPLE + 1]:
            votes.update(style for style in list(votes) if _guard(spelling(path), *style) == found[path].guard)
        return max(votes, key=votes.__getitem__)

    @cached_property
    def _public_directories(self) -> dict[str, str]:
        """Maps each directory of sources to its counterpart below `include`."""
        public = {posixpath.dirname(path) for path in self._project.files(*HEADER_SUFFIXES) if "include/" in path}
        return {mirror: directory for directory in sorted(public) for mirror in library_paths(directory)}

    def _header_scopes(self) -> list[Scope]:
        headers = [path for path in cpp_files(self._project) if path.endswith(HEADER_SUFFIXES)]
        found = outlines(self._project, headers[:: len(headers) // _SAMPLE + 1]).values()
        return [max((block.scope for block in each.namespaces), key=len, default=()) for each in found]

    def _own_tests(self, component: Component) -> str | None:
        """Of the directories whose tests run the component's passes, the one that is named most like it."""
        name = self._project.profile.table(Passes).test_directories[0]
        if self._project.is_directory(inside := f"{component.directory}/{name}") or self._keeps_tests_inside:
            return inside
        flags = (found.flag for found in pass_index(self._project).in_component(component))
        running = Counter(posixpath.dirname(test) for flag in flags for test in tests_running(self._project, flag))
        own = _names_in(component.directory)

        def likeness(directory: str) -> tuple[int, int, int]:
            return len(_names_in(directory) & own), -len(_names_in(directory) - own), running[directory]

        best = max(sorted(running), key=likeness, default=None)
        # Tests elsewhere that happen to run the passes say nothing of where their own would be.
        return best if best and _names_in(posixpath.basename(component.topic)) <= _names_in(best) else None

    def _tests_by_analogy(self, component: Component) -> str:
        others = {found.component for found in pass_index(self._project).all} - {component}
        for model in sorted(sorted(others), key=lambda m: closeness(m.directory, component.directory), reverse=True):
            if (tests := self._own_tests(model)) and (
                like := Analogy(model.directory, component.directory)(tests)
            ) != tests:
                return like
        usual = most_common(map(posixpath.dirname, lit_tests(self._project)))
        return usual or f"{component.directory}/{self._project.profile.table(Passes).test_directories[0]}"

    @cached_property
    def _keeps_tests_inside(self) -> bool:
        homes = {found.component.directory for found in pass_index(self._project).all}
        name = self._project.profile.table(Passes).test_directories[0]
        inside = sum(self._project.is_directory(f"{home}/{name}") for home in homes)
        return 2 * inside >= len(homes) or bool(self._project.profile.tree.marker) or not lit_tests(self._project)


@query
def layout(project: Project) -> Layout:
    return Layout(project)


@query_of(REAL_TREE)
def _real_layout(project: Project) -> Layout:
    """An overlay has the habits of the real tree."""
    return layout(project)


def root_namespace(project: Project) -> str:
    return project.profile.tree.root_namespace or layout(project).root_namespace


def _own_part(scope: Scope) -> Scope:
    """A namespace up to its first name that is not upstream's."""
    if scope[:1] not in _UPSTREAM_NAMESPACES:
        return scope[:1]
    return scope[:2] if scope[1:] else ()


def _guard(spelled: str, hyphen: str, ending: str) -> str:
    return re.sub(r"\W", "_", spelled.rpartition(".")[0].replace("-", hyphen)).upper() + ending


def _names_in(directory: str) -> set[str]:
    return {re.sub(r"[_-]", "", name).lower() for name in directory.split("/")}
