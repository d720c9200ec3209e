"""`cmake-drift`: a CMakeLists.txt that disagrees with the BUILD file beside it."""

import posixpath
from collections.abc import Iterable, Iterator

from pipeline_planner._model.build.cmake_mirror import Drift, cmake_file_beside, drift
from pipeline_planner._model.build.labels import missing_mapping_files
from pipeline_planner._model.build.targets import BUILD_GRAPH, bazel_facts, build_graph
from pipeline_planner._model.file_kinds import BUILD_INPUTS
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._rules.build_scope import touched_packages
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope, stored_for_whole_tree
from pipeline_planner._syntax.cmake.reader import read_cmake_file


def find(project: Project, scope: Scope) -> Iterable[Finding]:
    return () if missing_mapping_files(project) else _compared(project, scope)


def _mapping_files(project: Project) -> tuple[str, ...]:
    return project.profile.table(BuildSettings).cmake_mapping_files


@stored_for_whole_tree(Files(BUILD_INPUTS, everywhere=True), *BUILD_GRAPH)
def _compared(project: Project, scope: Scope) -> Iterator[Finding]:
    if scope.is_whole:
        bazel_facts(project)  # together is quicker than one by one
    packages = touched_packages(build_graph(project), scope, *_mapping_files(project))
    paths = {cmake_file_beside(package.build_file): package for package in packages}
    for path, cmake in project.facts_of(read_cmake_file, [path for path in paths if path in project]).items():
        build_file = paths[path].build_file
        for found in drift(project, paths[path]):
            yield Finding(
                "cmake-drift",
                "error" if cmake.generator else "warning",
                path,
                found.cmake_line,
                found.word,
                _message(found, posixpath.basename(build_file)),
                (Evidence(build_file, found.bazel_line, f"{found.target} as Bazel has it"),)
                if found.bazel_line > 1
                else (),
                identity=drift_identity(path, found),
            )


def drift_identity(path: str, found: Drift) -> tuple[str, ...]:
    return path, found.target, found.attribute, found.word


def _message(found: Drift, bazel_name: str) -> str:
    what = f"{found.attribute.upper()} of {found.target}" if found.attribute else "This file"
    word = found.word if found.attribute else f"the target {found.word}"
    if found.only_in_cmake:
        return f"{what} has {word}, which {bazel_name} does not."
    return f"{what} lacks {word}, which {bazel_name} has."
