"""Runs the tree's own bazel_to_cmake, which must find nothing to change where the plan changed a build file."""

import posixpath
import sys
from collections.abc import Callable, Iterator
from difflib import unified_diff

from pipeline_planner._base.locations import decode
from pipeline_planner._model.file_kinds import BAZEL_FILES, BUILD_FILES, CMAKE_FILE
from pipeline_planner._profiles.verify import VerifySettings
from pipeline_planner._verify.outcome import Check, Status
from pipeline_planner._verify.toolchain import run_tool
from pipeline_planner._verify.views import View


def convert(after: View, unplanned: Callable[[], View]) -> Iterator[Check]:
    """Checks the CMake files with the tree's own Bazel-to-CMake script. `unplanned` gives a mirror of the tree as it
    is, in which the script may write."""
    project = after.project
    script = project.profile.table(VerifySettings).bazel_to_cmake
    changed = {posixpath.dirname(path) for path in project.changed if posixpath.basename(path) in BUILD_FILES}
    for directory in sorted(changed):
        subject = posixpath.join(directory, CMAKE_FILE)
        if not script or not _has_bazel_file(after, directory):
            continue
        if script not in project:
            yield Check("bazel_to_cmake", subject, Status.NOT_RUN, f"the tree has no {script}")
        elif not (complaint := _complaint(after, script, directory)):
            yield Check("bazel_to_cmake", subject, Status.PASSED)
        else:
            earlier = _complaint(unplanned(), script, directory) if _has_bazel_file(unplanned(), directory) else ""
            status = (
                Status.ALREADY_FAILING
                if _lines_without_positions(complaint) <= _lines_without_positions(earlier)
                else Status.FAILED
            )
            yield Check("bazel_to_cmake", subject, status, complaint)


def _has_bazel_file(view: View, directory: str) -> bool:
    return any(posixpath.join(directory, name) in view.project for name in BAZEL_FILES)


def _complaint(view: View, script: str, directory: str) -> str:
    """The script's error, or the lines that it would change."""
    file = view.sources / directory / CMAKE_FILE

    def lines() -> list[str]:
        return decode(file.read_bytes()).splitlines() if file.exists() else []

    planned = lines()
    ran = run_tool([sys.executable, "-B", script, "--dir", directory or "."], view.sources)
    if not ran.succeeded:
        return view.tidy(ran.output) or f"{script} failed"
    return "\n".join(unified_diff(planned, lines(), "the plan", "the script", n=0, lineterm=""))


def _lines_without_positions(complaint: str) -> set[str]:
    return {line for line in complaint.splitlines() if not line.startswith("@@")}
