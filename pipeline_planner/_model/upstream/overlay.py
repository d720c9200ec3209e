"""The targets of llvm-project's Bazel overlay that export a header."""

from pathlib import Path
from typing import NamedTuple

from pipeline_planner._model.build.packages import glob_matches
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._model.upstream.directories import PROJECTS
from pipeline_planner._model.upstream.files import UpstreamFiles
from pipeline_planner._profiles.upstream import UpstreamSettings
from pipeline_planner._syntax.bazel.evaluation import Glob
from pipeline_planner._syntax.bazel.reader import read_build_file

# The rules that export headers, with what they append to `name` for each target that they define.
_LIBRARIES = {"cc_library": ("",), "mlir_c_api_cc_library": ("", "Headers")}


class OverlayLibrary(NamedTuple):
    name: str
    headers: frozenset[str]
    globs: tuple[Glob, ...]


def overlay_labels(project: Project, spelled: str) -> list[str]:
    """The public targets that list the header. Empty without the overlay."""
    package, overlay = spelled.partition("/")[0].removesuffix("-c"), project.upstream.overlay
    if overlay is None or package not in PROJECTS:
        return []
    files = _files(project, overlay)
    path, repository = f"include/{spelled}", project.profile.table(UpstreamSettings).repository
    return [
        f"@{repository}//{package}:{library.name}"
        for libraries in files.facts(read_libraries, [f"{package}/BUILD.bazel"]).values()
        for library in libraries
        if path in library.headers or any(glob_matches(glob, path) for glob in library.globs)
    ]


def overlay_version(project: Project) -> list[str]:
    """Changes whenever `overlay_labels` may."""
    overlay, names = project.upstream.overlay, (f"{package}/BUILD.bazel" for package in sorted(PROJECTS))
    return [str(item) for item in _files(project, overlay).blob_ids(names).items()] if overlay else []


@query_of(REAL_TREE)
def _files(project: Project, overlay: Path) -> UpstreamFiles:
    return UpstreamFiles(project.store, [overlay])


def read_libraries(data: bytes) -> tuple[OverlayLibrary, ...]:
    found = []
    for rule in read_build_file(data).rules:
        visibility = rule.strings("visibility").texts
        if rule.name and (not visibility or "//visibility:public" in visibility):
            lists = [rule.strings("hdrs"), rule.strings("textual_hdrs")]
            headers = frozenset(text for strings in lists for text in strings.texts)
            globs = tuple(glob for strings in lists for glob in strings.globs)
            found += [OverlayLibrary(rule.name + end, headers, globs) for end in _LIBRARIES.get(rule.function, ())]
    return tuple(found)
