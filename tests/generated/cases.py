"""Runs cases: plans a request on a generated tree, builds and runs the result, and compares what it prints."""

import shlex
import traceback
from dataclasses import dataclass
from difflib import unified_diff
from functools import cache
from random import Random

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._cli.main import application
from pipeline_planner._cli.steps_file import planner_of
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model.project import open_project
from tests.generated.build_rules import BuildFailure
from tests.generated.generator import generate
from tests.generated.program import Builder
from tests.generated.requests import Request, draw_requests
from tests.trees import git, write_tree

CASES_IN_A_TREE = 10


@dataclass
class Result:
    number: int
    request: Request
    verdict: str
    """`right`, `refused`, or one of the failures: `crashed`, `does not build` and `prints otherwise`."""
    detail: str = ""
    changes: ChangeSet | None = None
    refusal_kind: str = ""

    @property
    def failed(self):
        return self.verdict not in ("right", "refused")


class Trial:
    """One tree, written below `directory` and built, on which requests are tried."""

    def __init__(self, files, directory):
        self._files = files
        self._builder = Builder(directory / "build")
        self._program = self._builder.build(files)
        git(write_tree(directory / "tree", files), "init", "-q")
        self._project = open_project(directory / "tree")

    def run(self, number, request):
        try:
            plan = planner_of(shlex.split(request.command), application())(self._project)
        except Refusal as refusal:
            detail = "\n".join([refusal.reason, *refusal.evidence])
            return Result(number, request, "refused", detail, refusal_kind=refusal.kind)
        except InputError as error:
            return Result(number, request, "refused", str(error), refusal_kind="bad input")
        except Exception:
            return Result(number, request, "crashed", traceback.format_exc())
        return Result(number, request, *self.judge(request, plan.changes), plan.changes)

    def judge(self, request, changes):
        """The verdict on a patch, and its grounds."""
        written = {path: change.after for path, change in changes.written.items()}
        files = {path: data for path, data in self._files.items() if path not in changes.removed} | written
        # A header with no guard is a list, which means nothing on its own.
        headers = [path for path, data in written.items() if path.endswith(".h") and b"#ifndef" in data]
        try:
            printed = _lines(self._builder.output(self._builder.build(files, headers)))
        except BuildFailure as failure:
            return "does not build", str(failure)
        difference = "\n".join(
            unified_diff(self._expected(request, printed), printed, "expected", "printed", lineterm="")
        )
        return ("prints otherwise" if difference else "right"), difference

    def _expected(self, request, printed):
        output = self._builder.output(self._program, request.removed_flag)
        for old, new in request.new_flags.items():
            output = output.replace(old, new)
        lines = _lines(output)
        if not request.removed_flag:
            return lines
        # The options that only the pass read may go with it.
        gone = {f"registered option {flag}" for flag in request.own_options} - set(printed)
        return [line for line in lines if line not in {*gone, f"registered pass {request.removed_flag}"}]


def _lines(output):
    """Registrations come first, and sorted, since their order is the linker's choice."""
    return sorted(output.splitlines(), key=lambda line: (0, line) if line.startswith("registered ") else (1, ""))


@cache
def requests_of(seed, index):
    tree, _ = generate(f"{seed} {index}")
    return draw_requests(tree, Random(f"{seed} {index} requests"), CASES_IN_A_TREE)


def run_cases(seed, numbers, directory):
    """Yields the result of each case. A case depends only on the seed and its number."""
    for index in sorted({number // CASES_IN_A_TREE for number in numbers}):
        _, files = generate(f"{seed} {index}")
        trial = Trial(files, directory / str(index))
        for number, request in enumerate(requests_of(seed, index), index * CASES_IN_A_TREE):
            if number in numbers:
                yield trial.run(number, request)
