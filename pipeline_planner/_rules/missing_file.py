"""`missing-file`: a build file that lists a file that does not exist."""

import posixpath
from collections.abc import Iterator

from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.packages import Listing, Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, GENERATED_SUFFIX
from pipeline_planner._model.project import Project
from pipeline_planner._rules.build_scope import touched_packages
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.scope import Scope

_SOURCES = (*CPP_SUFFIXES, ".inc", ".td", ".mlir")


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    graph = build_graph(project)
    for package in touched_packages(graph, scope):
        for target in package.targets:
            for listing in target.listings:
                if listing.path not in project and _should_exist(project, graph, target, listing):
                    yield Finding(
                        "missing-file",
                        "error",
                        target.build_file,
                        listing.line,
                        listing.written,
                        f"{short_name(project, target.label)} lists {listing.written}, which does not exist.",
                        identity=(target.label, listing.path),
                    )


def _should_exist(project: Project, graph: BuildGraph, target: Target, listing: Listing) -> bool:
    """Whether the entry is certainly a source file: not a target, and not something that the build may make."""
    directory, name = posixpath.split(listing.path)
    if target.kind == "other" or target.from_macro or not name.endswith(_SOURCES):
        return False
    if not project.is_modelled(listing.path):
        return False
    if f"//{directory}:{name}" in graph.targets or any(
        listing.path in t.outputs for t in graph.providers(listing.path)
    ):
        return False
    if target.is_cmake:
        # Any custom command can make a file, and would name it a second time.
        named_once = project.read(target.build_file).count(name.encode(errors="surrogateescape")) == 1
        return (
            named_once
            and directory == target.directory
            and "$" not in listing.written
            and not name.endswith(GENERATED_SUFFIX)
        )
    package = graph.package_of(listing.path)
    makers = [other for other in package.targets if other.kind == "other"] if package else []
    return not any(name.startswith(maker.name) or not maker.complete for maker in makers)
