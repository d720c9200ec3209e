"""Plans every pass of a tree into one other component, and checks that the tree's formatters would change nothing.

    python benchmarks/format_sweep.py path/to/iree

Each file that a plan writes must be a fixed point of clang-format, buildifier (which must be on PATH) and the tree's
bazel_to_cmake, unless it was none before the plan. The tree is not changed. Exits 1 if a move crashed or a formatter
would change a file.
"""

import argparse
import posixpath
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from functools import cache
from pathlib import Path

from clang_format import get_executable

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._base.locations import decode
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.file_kinds import BAZEL_FILES, BUILD_FILES, CPP_SUFFIXES
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project, open_project
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._profiles.verify import VerifySettings
from pipeline_planner._refactor.commands.move_pass import move_pass
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._verify.conversion import convert
from pipeline_planner._verify.outcome import Status
from pipeline_planner._verify.views import View

Verdict = tuple[str, Status, str]  # the tool, what it found, and what it would change


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--only", default="", help="only the passes whose flag holds this text")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth pass")
    parser.add_argument("--start", type=int, default=0, metavar="N", help="skip this many passes first")
    options = parser.parse_args()

    project = open_project(options.tree)
    passes = [found for found in pass_index(project).all if options.only in found.label]
    counts: Counter[str] = Counter()
    for found in passes[options.start :: options.every]:
        counts.update(try_move(project, found))
    for what, count in sorted(counts.items()):
        print(f"{count:6}  {what}")
    return int(any(what == "passes crashed" or what.endswith(f": {Status.FAILED}") for what in counts))


def destination_of(project: Project, found: Pass) -> Component:
    """The nearest component with passes that the pass's own can call into, so that few moves are refused."""
    graph, origin = build_graph(project), found.component
    others = {other.component for other in pass_index(project).all if not other.hand_written} - {origin}
    others &= set(components(project).all)  # passes that lie among tests are in none

    @cache
    def below(component: Component) -> set[str]:
        reached = graph.reached(target.label for target in graph.targets_in(component.directory))
        return {graph.targets[label].directory for label in reached if label in graph.targets}

    def rank(other: Component) -> tuple[bool, bool, int, str]:
        nearness = len(posixpath.commonpath([other.directory, origin.directory]))
        return origin.directory in below(other), other.directory not in below(origin), -nearness, other.name

    return min(others, key=rank)


def try_move(project: Project, found: Pass) -> Iterator[str]:
    """Prints what became of the move, and yields what it counts as. A forbidden edge is no matter of formatting."""
    request = MovePass((found.label,), destination_of(project, found).name, allow=("layering",))
    yield "passes"
    try:
        changes = move_pass(project, request).changes
    except (Refusal, InputError) as refusal:
        kind = refusal.kind if isinstance(refusal, Refusal) else "input"
        print(f"refused  {request}: [{kind}] {refusal}", flush=True)
        yield f"passes refused: {kind}"
        return
    except Exception:
        print(f"CRASHED  {request}\n{traceback.format_exc()}", flush=True)
        yield "passes crashed"
        return
    print(f"planned  {request}", flush=True)
    yield "passes planned"
    for tool, status, detail in (*formatted(project, changes), *converted(project, changes)):
        yield f"files for {tool}: {status}"
        if status is Status.FAILED:
            print(f"FAILED   {tool}\n{detail}", flush=True)


def formatted(project: Project, changes: ChangeSet) -> Iterator[Verdict]:
    for path, change in changes.written.items():
        if path.endswith(CPP_SUFFIXES):
            tool = "clang-format"
            command = (str(get_executable(tool)), f"--assume-filename={project.source.root / path}")
        elif posixpath.basename(path) in BAZEL_FILES:
            tool, command = "buildifier", ("buildifier", f"--path={path}")
        else:
            continue
        if (result := filtered(command, change.after)) == change.after:
            yield tool, Status.PASSED, ""
        elif change.old_path and filtered(command, change.before) != change.before:
            yield tool, Status.ALREADY_FAILING, ""
        else:
            planned, wanted = (decode(data).splitlines(keepends=True) for data in (change.after, result))
            yield tool, Status.FAILED, "".join(unified_diff(planned, wanted, path, tool, n=1))


def filtered(command: tuple[str, ...], data: bytes) -> bytes:
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=False).stdout


def converted(project: Project, changes: ChangeSet) -> list[Verdict]:
    directories = {posixpath.dirname(path) for path in changes.paths}
    with tempfile.TemporaryDirectory() as scratch:
        after = build_files_view(project.with_changes(changes), directories, Path(scratch, "planned"))
        checks = convert(after, cache(lambda: build_files_view(project, directories, Path(scratch, "unplanned"))))
        return [("bazel_to_cmake", check.status, f"{check.subject}\n{check.detail}") for check in checks]


def build_files_view(project: Project, directories: set[str], root: Path) -> View:
    """Only the converter and these directories' build files: mirroring the whole tree takes longer than a plan."""
    converter = posixpath.dirname(project.profile.table(VerifySettings).bazel_to_cmake)
    paths = [posixpath.join(directory, name) for directory in directories for name in BUILD_FILES]
    paths += project.profile.table(BuildSettings).cmake_mapping_files
    paths += (f"{converter}/{script.name}" for script in (project.source.root / converter).glob("*.py"))
    for path in filter(project.__contains__, paths):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(project.read(path))
    return View(project, root, root)


if __name__ == "__main__":
    sys.exit(main())
