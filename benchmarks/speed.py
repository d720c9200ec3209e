"""Whole-process wall times of the commands on a tree, as ratios to a bare tree-sitter parse of its C++ in the same run.

    python benchmarks/speed.py TREE --pass FLAG... --to COMPONENT --pipeline PIPELINE

The tree is cloned into a temporary directory, so it is neither edited nor disturbed.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.profile import profile_of
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.worktree import WorkTree

PLANNER = (sys.executable, "-m", "pipeline_planner")
BARE_PARSE = """
import sys, tree_sitter, tree_sitter_cpp
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
for path in open(sys.argv[1]).read().splitlines():
    parser.parse(open(path, "rb").read())
"""
CONVERTER = "build_tools/bazel_to_cmake/bazel_to_cmake.py"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Case(NamedTuple):
    name: str
    command: Sequence[str] | Callable[[], Sequence[str]]
    """A function gives another command for each run."""
    limit: float | None = None
    before_each: Callable[[], object] = lambda: None

    @property
    def scales(self) -> bool:
        """Whether it is one of the everyday commands, whose growth is measured too."""
        return self.limit is not None and "review" not in self.name and self.name != "`move-pass`, cold"


def measure(command: Sequence[str], tree: Path) -> Cost:
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, cwd=tree, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if (text := errors.read().decode(errors="replace")) and (process.returncode > 1 or "Traceback" in text):
            sys.exit(f"{' '.join(command)} failed:\n{text}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def runs_of(case: Case, tree: Path, runs: int, warms: bool = True) -> Iterator[Cost]:
    """After a first run, which only warms what it can."""
    for number in range(not warms, runs + 1):
        case.before_each()
        cost = measure(case.command() if callable(case.command) else case.command, tree)
        if number:
            yield cost


def typical(costs: Iterable[Cost]) -> Cost:
    seconds, megabytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(megabytes))


def cases(tree: Path, scratch: Path, asked: argparse.Namespace) -> Iterator[Case]:
    source = WorkTree(tree, Cache(None))
    project = Project(source, profile_of(source))
    moved = pass_index(project).find(asked.moved[0])
    edits = count()

    def edit_one_file() -> None:
        with open(tree / str(moved.source), "a") as source:
            source.write(f"static int edit{next(edits)};\n")

    def shift_includes() -> None:
        file = tree / str(moved.source)
        file.write_bytes(b"\n" + file.read_bytes())

    def empty_cache() -> None:
        shutil.rmtree(scratch / "cache", ignore_errors=True)

    (listing := scratch / "sources").write_text("\n".join(cpp_files(project)))
    yield Case("bare tree-sitter parse", [sys.executable, "-c", BARE_PARSE, str(listing)])
    if shutil.which("ctags"):
        yield Case(
            "`ctags -R`", ["ctags", "-R", "-f", str(scratch / "tags"), *(r or "." for r in project.profile.tree.roots)]
        )
    if CONVERTER in project:
        yield Case("bazel_to_cmake", [sys.executable, "-B", CONVERTER, "--preview"])

    def each_time_another(command: str, *options: str) -> Callable[[], Sequence[str]]:
        flags = cycle(asked.moved)
        return lambda: [*PLANNER, command, next(flags), *options]

    yield Case("`move-pass`, cold", [*PLANNER, "move-pass", moved.flag, "--to", asked.to], 2, empty_cache)
    yield Case("`move-pass`, warm, each time another pass", each_time_another("move-pass", "--to", asked.to), 0.5)
    if asked.upstream:
        move = each_time_another("move-pass", "--to", asked.to, "--upstream", asked.upstream)
        yield Case("the same, with LLVM's headers", move)
    if asked.review:
        yield Case(
            "`review` of one commit, cold", [*PLANNER, "review", f"{asked.review}~", asked.review], 2, empty_cache
        )
    yield Case("`check`, cold", [*PLANNER, "check"], 1.1, empty_cache)
    yield Case("`check`, after one edit", [*PLANNER, "check"], 0.3, edit_one_file)
    yield Case("`check`, after an edit that moves includes", [*PLANNER, "check"], None, shift_includes)
    subprocess.run(["git", "checkout", "--quiet", "."], cwd=tree, check=True)
    yield Case("`show`, warm, each time another pass", each_time_another("show"), 0.15)
    yield Case("`pipeline`, warm", [*PLANNER, "pipeline", asked.pipeline], 0.15)
    yield Case("`graph --render`, warm", [*PLANNER, "graph", "--render", "-o", str(scratch / "graph.svg")], 0.15)
    yield Case("`report`, cold", [*PLANNER, "report", "-o", str(scratch / "report.html")], None, empty_cache)


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path, help="a git repository; its HEAD is measured")
    parser.add_argument(
        "--pass", dest="moved", nargs="+", required=True, help="the passes to show and to move: one more than --runs"
    )
    parser.add_argument("--to", required=True, help="a component that the pass can move to")
    parser.add_argument("--pipeline", required=True)
    parser.add_argument("--review", metavar="COMMIT", help="a commit to review")
    parser.add_argument("--upstream", metavar="DIR", help="LLVM's headers, for one more row")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="measure the rows whose name holds this")
    return parser.parse_args()


def set_environment(scratch: Path) -> None:
    os.environ["PLANNER_CACHE_DIR"] = str(scratch / "cache")
    # An installed package has its byte code.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def main() -> None:
    asked = arguments(__doc__)
    with tempfile.TemporaryDirectory(prefix="planner-speed-") as directory:
        scratch = Path(directory)
        subprocess.run(["git", "clone", "--quiet", "--shared", asked.tree, tree := scratch / "tree"], check=True)
        set_environment(scratch)
        print("| command | seconds | ratio | at most | peak MB |\n|---|---|---|---|---|")
        remaining = cases(tree, scratch, asked)
        bare_parse = next(remaining)
        for case in (case for case in remaining if asked.only in case.name):
            costs, ratios = [], []
            for cost in runs_of(case, tree, asked.runs):
                # A shared machine's speed drifts, so each run is set against a parse made just after it.
                ratios.append(cost.seconds / next(runs_of(bare_parse, tree, 1, warms=False)).seconds)
                costs.append(cost)
            seconds, megabytes = typical(costs)
            cells = (f"{seconds:.2f}", f"{statistics.median(ratios):.2f}", case.limit or "", f"{megabytes:.0f}")
            print(f"| {case.name} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
