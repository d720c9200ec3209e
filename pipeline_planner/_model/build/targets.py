"""The build graph: Bazel's targets, and CMake's in the directories that have no BUILD file."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property

from pipeline_planner._base.graphs import reachable
from pipeline_planner._base.paths import directories_above, is_within
from pipeline_planner._model.build.bazel_packages import BazelPackages
from pipeline_planner._model.build.cmake_packages import cmake_package
from pipeline_planner._model.build.cmake_resolver import CMakeResolver
from pipeline_planner._model.build.labels import cmake_names
from pipeline_planner._model.build.packages import (
    CODE_KINDS,
    Dep,
    Listing,
    Package,
    TablegenOutput,
    Target,
    glob_matches,
)
from pipeline_planner._model.file_kinds import (
    BAZEL_FILES,
    BUILD_FILES,
    BUILD_INPUTS,
    CMAKE_FILE,
    CPP_SUFFIXES,
    HEADER_SUFFIXES,
    SHARED_BUILD_INPUTS,
    library_paths,
)
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query, query_of
from pipeline_planner._model.queries.inputs import LISTING, Files, NamedFiles
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._syntax.bazel.reader import BuildFile, read_build_file
from pipeline_planner._syntax.cmake.reader import read_cmake_file


class BuildGraph:
    def __init__(self, packages: Mapping[str, Package], targets: Iterable[Target]) -> None:
        self.packages = packages
        """The packages, by directory."""
        self.targets = {target.label: target for target in targets}
        self._reached: dict[str, frozenset[str]] = {}

    def owners(self, path: str) -> tuple[Target, ...]:
        """The targets that list a file, or else the one that generates it, or else that keeps its headers there."""
        return tuple(self._listers.get(path) or self._generators.get(path) or self._unlisted_header_owners(path))

    def providers(self, header: str) -> tuple[Target, ...]:
        """Every target through which a header can be had: those that list it, and the one that generates it."""
        owners = self.owners(header)
        others = self._generators.get(header, [])
        # Bazel may list from far above a header that the CMake file beside it leaves unlisted.
        if owners and not any(o.is_cmake for o in owners) and (near := self.package_of(header)):
            others = (
                [*others, *self._unlisted_header_owners(header)] if near.build_file.endswith(CMAKE_FILE) else others
            )
        return owners + tuple(other for other in others if other not in owners)

    def listings_of(self, path: str) -> list[tuple[Target, Listing]]:
        """Where build files write out a file's name, as data too: once for each list."""
        return list(self._written.get(path, {}).values())

    def excluders(self, path: str) -> list[Target]:
        """The targets whose globs leave out this very file."""
        package = self.package_of(path)
        return [
            target
            for target in (package.targets if package else ())
            if any(target.relative(path) in glob.exclude for _, glob in target.globs)
        ]

    def header_spelled(self, spelled: str) -> str | None:
        """The one listed header whose path ends this way: a generated one, or one behind a target's `includes`."""
        named = self._headers.get(spelled.rpartition("/")[2])
        found = [path for path in named if f"/{path}".endswith(f"/{spelled}")] if named and "/" in spelled else ()
        return found[0] if len(found) == 1 else None

    def package_of(self, path: str) -> Package | None:
        """The nearest directory at or above a file that has a build file."""
        return next((self.packages[d] for d in directories_above(path) if d in self.packages), None)

    def package_with(self, target: Target) -> Package:
        return self.packages[posixpath.dirname(target.build_file)]

    def targets_in(self, directory: str) -> list[Target]:
        package = self.packages.get(directory)
        return [self.targets[target.label] for target in package.targets] if package else []

    def dependents(self, label: str) -> tuple[Target, ...]:
        return tuple(self._dependents.get(label, ()))

    def path_between(self, start: str, goal: str) -> list[tuple[Target, Dep]] | None:
        """A shortest chain of deps from one label to another, or round to itself: each target, with its dep."""
        came_by: dict[str, tuple[Target, Dep]] = {}
        queue = deque([start])
        while queue and goal not in came_by:
            if target := self.targets.get(queue.popleft()):
                for dep in target.deps:
                    if dep.label not in came_by:
                        came_by[dep.label] = (target, dep)
                        queue.append(dep.label)
        if goal not in came_by:
            return None
        chain = [came_by[goal]]
        while chain[-1][0].label != start:
            chain.append(came_by[chain[-1][0].label])
        return chain[::-1]

    def reached(self, labels: Iterable[str]) -> set[str]:
        """Returns these labels and all that they depend on."""
        found: set[str] = set()
        for label in labels:
            if label not in found:
                if label not in self._reached:
                    self._reached[label] = frozenset(reachable([label], lambda each: self._deps.get(each, ())))
                found |= self._reached[label]
        return found

    @cached_property
    def _deps(self) -> dict[str, list[str]]:
        return {label: [dep.label for dep in target.deps] for label, target in self.targets.items()}

    @cached_property
    def _listers(self) -> dict[str, list[Target]]:
        return self._index(lambda target: target.files)

    @cached_property
    def _written(self) -> dict[str, dict[tuple[str, str], tuple[Target, Listing]]]:
        found: dict[str, dict[tuple[str, str], tuple[Target, Listing]]] = defaultdict(dict)
        for package in self.packages.values():
            for target in package.targets:
                for listing in target.listings:
                    found[listing.path][target.label, listing.attribute] = (self.targets[target.label], listing)
        return found

    @cached_property
    def _generators(self) -> dict[str, list[Target]]:
        return self._index(lambda target: target.outputs)

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._listers:
            if path.endswith(HEADER_SUFFIXES):
                by_name[path.rpartition("/")[2]].append(path)
        return by_name

    @cached_property
    def _dependents(self) -> dict[str, list[Target]]:
        return self._index(lambda target: [dep.label for dep in target.deps])

    @cached_property
    def _header_owners(self) -> dict[str, list[Target]]:
        """Maps each directory to the CMake libraries that own its headers. CMake needs no list of headers: a library
        has those of its directory, and of the ones that it names."""
        return self._index(
            lambda t: (t.directory, *t.header_directories) if t.is_cmake and t.kind in CODE_KINDS else ()
        )

    def _index(self, keys: Callable[[Target], Iterable[str]]) -> dict[str, list[Target]]:
        index: dict[str, list[Target]] = {}
        for target in self.targets.values():
            for key in dict.fromkeys(keys(target)):
                index.setdefault(key, []).append(target)
        return index

    def _unlisted_header_owners(self, path: str) -> Sequence[Target]:
        directory, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        if not name.endswith(HEADER_SUFFIXES):
            return ()
        homes = [directory, *library_paths(directory)]
        own = (target for home in library_paths(f"{directory}/{stem}") for target in self._header_owners.get(home, ()))
        near = list(own) or next(filter(None, map(self._header_owners.get, homes)), [])
        if stem.endswith("Passes") and (libraries := self._pass_libraries(directory, homes)):
            return libraries
        # A dialect may keep its headers in one directory, and its library in `IR` below that directory's mirror.
        below = [target for home in homes[1:] for target in self._header_owners.get(f"{home}/IR", ())]
        implementing = (t for t in dict.fromkeys((*near, *below)) if any(f.endswith(f"/{stem}.cpp") for f in t.files))
        return list(implementing) or near or below

    def _pass_libraries(self, directory: str, homes: Sequence[str]) -> list[Target]:
        """The CMake libraries in or below `homes` that implement the passes of `directory`, the largest first."""
        package = self.packages.get(directory)
        makers = {made.label for made in package.tablegen_outputs.values() if made.declares_passes} if package else ()
        users = dict.fromkeys(user for label in sorted(makers) for user in self.dependents(label))
        found = [u for u in users if u.lists_no_headers and u.sources and any(is_within(u.directory, h) for h in homes)]
        return sorted(found, key=lambda target: -len(target.sources))


@query_of(LISTING)
def _read_by_packages(project: Project) -> list[str]:
    """Macros may be loaded from outside the profile's roots, too."""
    mappings = project.profile.table(BuildSettings).cmake_mapping_files
    shared = (path for path in project.source.paths if path.endswith(SHARED_BUILD_INPUTS))
    return [*_build_files(project).values(), *shared, *mappings]


BUILD_GRAPH = (NamedFiles(lambda project, *_: _read_by_packages(project)), LISTING)
"""The inputs of a query that reads the build graph."""


@query_of(LISTING)
def _build_files(project: Project) -> dict[str, str]:
    """The build file that is read for each directory, in sorted order."""
    chosen: dict[str, str] = {}
    for name in reversed(BUILD_FILES):
        for path in project.files(name):
            directory, _, base_name = path.rpartition("/")
            if base_name == name:
                chosen[directory] = path
    return dict(sorted((chosen | {posixpath.dirname(path): path for path in _overlay_files(project)}).items()))


@query_of(Files(BUILD_INPUTS))
def packages(project: Project) -> dict[str, Package]:
    """Each directory's build file, read on its own. An overlay reads only those that it changes."""
    return {directory: _package(project, path) for directory, path in _build_files(project).items()}


@query_of(NamedFiles(lambda _, path: [path]), Files(SHARED_BUILD_INPUTS))
def _package(project: Project, path: str) -> Package:
    # An overlay that removes a Bazel file asks its base for the CMake file beside it, which the base has not stored.
    stored = {} if project.base else _stored_packages(project)
    return stored.get(path) or _read_package(project, path)


@query_of(BUILD_GRAPH[0], stored=True)
def _stored_packages(project: Project) -> dict[str, Package]:
    paths = _build_files(project).values()
    # Reading them together is quicker than one by one.
    bazel_facts(project)
    project.facts_of(read_cmake_file, [path for path in paths if path.endswith(CMAKE_FILE)])
    return {path: _read_package(project, path) for path in paths}


def bazel_facts(project: Project) -> Mapping[str, BuildFile]:
    """The rules of every Bazel file."""
    return file_index(project, read_build_file, Files(BAZEL_FILES))


def _read_package(project: Project, path: str) -> Package:
    if path.endswith(CMAKE_FILE):
        return cmake_package(path, project.facts(read_cmake_file, path), project.profile.table(BuildSettings))
    directory = "" if path in _overlay_files(project) else posixpath.dirname(path)
    return _bazel_packages(project).package(path, project.facts(read_build_file, path), directory)


@query
def _bazel_packages(project: Project) -> BazelPackages:
    return BazelPackages(project)


@query_of(LISTING)
def _overlay_files(project: Project) -> list[str]:
    patterns = [
        f"{directory}/{name}" for directory in project.profile.table(BuildSettings).overlays for name in BAZEL_FILES
    ]
    paths = [path for path in project.source.paths if path.endswith(BAZEL_FILES)] if patterns else []
    return [path for path in paths if any(p.count("/") == path.count("/") and fnmatchcase(path, p) for p in patterns)]


@query_of(Files(BUILD_INPUTS))
def tablegen_outputs(project: Project) -> dict[str, TablegenOutput]:
    """How each generated file is made, by the path that it would have in the source tree."""
    return {path: made for package in packages(project).values() for path, made in package.tablegen_outputs.items()}


@query_of(Files(BUILD_INPUTS), LISTING)
def build_graph(project: Project) -> BuildGraph:
    by_directory = packages(project)
    targets = [with_globbed(project, target) for package in by_directory.values() for target in package.targets]
    groups = {f"{t.directory}/{t.name}".lstrip("/"): t for t in targets if t.rule == "filegroup"}
    targets = [_with_grouped(target, groups) for target in targets] if groups else targets
    if any(target.is_cmake and target.deps for target in targets):
        resolver = CMakeResolver(by_directory, targets, cmake_names(project))
        targets = [resolver.resolved(target) if target.is_cmake else target for target in targets]
    return BuildGraph(by_directory, targets)


def needs_listing(project: Project, path: str) -> bool:
    """Whether the build around a file has to name it. CMake in LLVM's manner names no header, and a tree without lit
    suites lets lit find its tests."""
    graph = build_graph(project)
    if not path.endswith(CPP_SUFFIXES):
        return any(target.kind == "lit" for target in graph.targets.values())
    package = graph.package_of(path)
    if not path.endswith(HEADER_SUFFIXES) or not package or not package.build_file.endswith(CMAKE_FILE):
        return True
    libraries = [target for target in package.targets if target.kind in CODE_KINDS]
    libraries = libraries or [t for t in graph.targets.values() if t.kind == "library" and t.is_cmake]
    return not libraries or 2 * sum(target.lists_no_headers for target in libraries) <= len(libraries)


def with_globbed(project: Project, target: Target) -> Target:
    """The target with a listing for each file that its globs match. Bazel's stop at the next package."""
    globs = [(attribute, glob) for attribute, glob in target.globs if not glob.enforced]
    if not globs:
        return target
    prefix = posixpath.join(target.directory, "")
    below = [path[len(prefix) :] for path in project.files_below(target.directory)]
    if not target.is_cmake:
        inner = tuple(name.rpartition("/")[0] + "/" for name in below if posixpath.basename(name) in BAZEL_FILES)
        below = [name for name in below if not name.startswith(inner)]
    matched = (
        Listing(prefix + name, name, target.line, attribute, glob.condition)
        for attribute, glob in globs
        for name in below
        if glob_matches(glob, name)
    )
    return replace(target, listings=(*target.listings, *matched))


def _with_grouped(target: Target, groups: Mapping[str, Target]) -> Target:
    """The target with the files of each `filegroup` that it lists in place of the group."""
    if target.kind not in (*CODE_KINDS, "lit") or not any(listing.path in groups for listing in target.listings):
        return target
    listings, seen, complete = [], set(), target.complete
    todo = list(reversed(target.listings))
    while todo:
        listing = todo.pop()
        if not (group := groups.get(listing.path)):
            listings.append(listing)
        elif (listing.path, listing.attribute) not in seen:
            seen.add((listing.path, listing.attribute))
            complete = complete and group.complete
            todo += [
                listing._replace(path=inner.path, condition=listing.condition + inner.condition)
                for inner in reversed(group.listings)
            ]
    return replace(target, listings=tuple(listings), complete=complete)
