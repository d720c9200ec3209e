"""`unlisted-file`: a source, header or lit test that no build target lists."""

import posixpath
import re
from collections.abc import Iterator

from pipeline_planner._base.locations import encode
from pipeline_planner._model.build.cmake_mirror import cmake_file_beside
from pipeline_planner._model.build.packages import CODE_KINDS, Package, Target, glob_matches
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._rules.finding import Evidence, Finding, Severity
from pipeline_planner._rules.scope import Scope
from pipeline_planner._syntax.lit.run_lines import read_lit

_Verdict = tuple[Severity, Target | None, str]
"""How grave it is, the target that would list the file, and what comes of it."""


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    graph = build_graph(project)
    listed = {listing.path for target in graph.targets.values() for listing in target.listings}
    for path in project.files(*SOURCE_SUFFIXES, *HEADER_SUFFIXES, TEST_SUFFIX, ".td"):
        if path in listed or not (package := graph.package_of(path)):
            continue
        if not (scope.covers(path) or scope.covers(package.build_file)) or not package.understood:
            continue
        if verdict := _verdict(project, graph, package, path):
            severity, target, consequence = verdict
            name = posixpath.basename(path)
            yield Finding(
                "unlisted-file",
                severity,
                path,
                1,
                name,
                f"No target lists {name}, so {consequence}.",
                (Evidence(target.build_file, target.line, f"{target.name} lists the files beside it"),)
                if target
                else (),
                identity=(path,),
            )


def _verdict(project: Project, graph: BuildGraph, package: Package, path: str) -> _Verdict | None:
    """Says what is wrong with how a file is listed; None if nothing is."""
    relative = path.removeprefix(posixpath.join(posixpath.dirname(package.build_file), ""))
    for target in package.targets:
        for _, glob in target.globs:
            if glob.enforced and glob_matches(glob, relative):
                return "error", target, "Bazel rejects the list that is checked against a glob"
            if glob_matches(glob._replace(exclude=()), relative):
                return None
    kinds = ("lit",) if path.endswith(TEST_SUFFIX) else () if path.endswith(".td") else CODE_KINDS
    targets = [graph.targets[target.label] for target in package.targets if target.kind in kinds]
    if not targets and kinds == ("lit",) and _lacks_suite(project, graph, package, path):
        return "warning", None, "it is never run: its directory has no test suite"
    if not targets or not all(target.complete for target in targets) or _is_named(project, package, path):
        return None
    target = max(targets, key=lambda target: len(target.listings))
    if "/" in relative and not any(posixpath.dirname(f) == posixpath.dirname(path) for t in targets for f in t.files):
        return None
    if path.endswith(TEST_SUFFIX):
        return ("warning", target, "it is never run") if project.facts(read_lit, path).commands else None
    included = bool(include_graph(project).includers(path))
    if path.endswith(SOURCE_SUFFIXES):
        return None if included else ("warning" if target.is_cmake else "error", target, "it is never compiled")
    return None if target.is_cmake else ("error" if included else "warning", target, "Bazel cannot include it")


def _lacks_suite(project: Project, graph: BuildGraph, package: Package, path: str) -> bool:
    """Whether a test needs a lit suite and has none. In a tree without any suite, lit finds the tests by itself. So may
    a rule that is not known."""
    directory = posixpath.dirname(path)
    return (
        posixpath.basename(directory) in project.profile.table(Passes).test_directories
        and not any(target.directory == directory for target in package.targets)
        and bool(project.facts(read_lit, path).commands)
        and any(target.kind == "lit" for target in graph.targets.values())
        and not _is_named(project, package, path)
    )


def _is_named(project: Project, package: Package, path: str) -> bool:
    """Whether a build file there has the name anywhere: in a rule that is not understood, or a comment on why not."""
    name = re.escape(encode(posixpath.basename(path)))
    files = {package.build_file, cmake_file_beside(package.build_file)}
    return any(re.search(rb"(?<![\w.-])%s(?![\w.])" % name, project.read(file)) for file in files if file in project)
