"""The targets that a change can affect."""

from pipeline_planner._model.build.labels import split_label
from pipeline_planner._model.build.packages import CODE_KINDS, Package, Target
from pipeline_planner._model.build.targets import BuildGraph
from pipeline_planner._rules.scope import Scope


def touched_packages(graph: BuildGraph, scope: Scope, *shared_files: str) -> list[Package]:
    """The packages at or above a changed file, as any of them may list it; all, if a macro or a shared file did."""
    everything = scope.touches(".bzl", *shared_files)
    return [
        package
        for directory, package in graph.packages.items()
        if package.understood and (everything or scope.touches_subtree(directory))
    ]


def touched_code_targets(graph: BuildGraph, scope: Scope, *, with_dependents: bool) -> list[Target]:
    """The targets of those packages that compile C++, and on request the ones that depend on such a package."""
    directories = {package.build_file.rpartition("/")[0] for package in touched_packages(graph, scope)}
    return [
        target
        for target in graph.targets.values()
        if target.kind in CODE_KINDS
        and target.complete
        and graph.package_with(target).understood
        and (
            target.directory in directories
            or (with_dependents and any(split_label(dep.label)[0] in directories for dep in target.deps))
        )
    ]
