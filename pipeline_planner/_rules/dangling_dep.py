"""`dangling-dep`: a dep on a target of the tree that does not exist."""

from collections.abc import Iterator

from pipeline_planner._base.locations import encode
from pipeline_planner._model.build.labels import cmake_names, short_name, split_label
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.file_kinds import BUILD_INPUTS
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if not scope.touches(*BUILD_INPUTS):
        return
    graph = build_graph(project)
    for target in graph.targets.values():
        for dep in target.deps:
            if dep.label in graph.targets or target.from_macro:
                continue
            if why := (_why_not_in_cmake if target.is_cmake else _why_not_in_bazel)(project, graph, target, dep):
                yield Finding(
                    "dangling-dep",
                    # CMake may make a target by any command, and a branch may be one that nothing takes.
                    "warning" if target.is_cmake or dep.condition else "error",
                    target.build_file,
                    dep.line,
                    dep.written,
                    f"{short_name(project, target.label)} depends on {dep.written}, but {why}.",
                    identity=(target.label, dep.label),
                )


def _why_not_in_bazel(project: Project, graph: BuildGraph, _: Target, dep: Dep) -> str:
    """Empty if the target may exist."""
    directory, name = split_label(dep.label)
    if not dep.label.startswith("//") or not project.is_modelled(f"{directory}/"):
        return ""
    package = graph.packages.get(directory)
    if package is None or any(target.is_cmake for target in package.targets):
        return f"{project.profile.short(directory)} has no BUILD file"
    # A macro that could not be expanded makes targets whose names hold the one that it was given.
    macros = [target.name for target in package.targets if target.kind == "other" and target.rule != "alias"]
    is_file = f"{directory}/{name}" in project or graph.providers(f"{directory}/{name}")
    is_derived = any(name.startswith(target.name) for target in package.targets if target.kind == "tablegen")
    if not package.understood or is_file or is_derived or any(macro in name for macro in macros):
        return ""
    return "" if _is_called_otherwise(project, package.build_file, name) else _lacks(project, package.build_file, name)


def _is_called_otherwise(project: Project, build_file: str, name: str) -> bool:
    """Whether a call that the model holds no target for may make it: one without a plain `name`, or one in a loop."""
    from pipeline_planner._syntax.bazel.reader import read_build_file

    facts = project.facts(read_build_file, build_file)
    return any(not rule.name and (rule.function in facts.loads or "name" in rule.values) for rule in facts.rules)


def _why_not_in_cmake(project: Project, graph: BuildGraph, target: Target, dep: Dep) -> str:
    """Only a name that says where its target is can be checked: `::Name`, or one in the source root's scope."""
    scope, _, name = dep.written.rpartition("::")
    if "$" in dep.written or "::" not in dep.written:
        return ""
    if not scope:
        is_made_otherwise = project.read(target.build_file).replace(encode(dep.written), b"").count(encode(name))
        return "" if is_made_otherwise else _lacks(project, target.build_file, name)
    root = project.profile.tree.source_root
    prefix = next(iter(cmake_names(project).of(f"//{root}") or ()), None)
    if not root or not prefix or not scope.startswith(f"{prefix}::"):
        return ""
    directory = "/".join([root, *scope.removeprefix(f"{prefix}::").split("::")])
    # Other directories can set a prefix that puts their targets in the same scope.
    package = graph.packages.get(directory)
    if package is None or not package.understood or f"{directory}/{name}" in graph.packages:
        return ""
    build_files = (path for path in (package.build_file, f"{directory}/CMakeLists.txt") if path in project)
    is_named = any(encode(name) in project.read(path) for path in build_files)
    return "" if is_named else _lacks(project, package.build_file, name)


def _lacks(project: Project, build_file: str, name: str) -> str:
    return f"{project.profile.short(build_file)} has no target {name}"
