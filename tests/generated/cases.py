"""Runs cases: plans a request on a generated tree, builds and runs the result, and compares what it prints."""

import re
import shlex
import traceback
from collections import Counter
from dataclasses import dataclass
from difflib import unified_diff
from functools import cache
from random import Random

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._cli.refactoring_commands import parse_request
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.project import open_project
from pipeline_planner._refactor.engine.planning import plan
from tests.generated.build_rules import BuildFailure, included_paths
from tests.generated.generator import generate
from tests.generated.program import Builder
from tests.generated.requests import Request, draw_requests
from tests.trees import ROOT, git, planner, write_tree

_OPTION = rb'cl::opt<\w+> (\w+)\("(.*?)"'
CASES_IN_A_TREE = 10


@dataclass
class Result:
    number: int
    request: Request
    verdict: str
    """`right`, `refused`, or one of the failures: `crashed`, `does not build` and `prints otherwise`.

    `invalid tree` is the generator's failure: the tree does not build before the refactoring.
    """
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
        self._directory = directory
        git(write_tree(directory / "tree", files), "init", "-q")
        self._builder = Builder(directory / "build")
        self._program = self._builder.build(files)
        self._project = open_project(directory / "tree")

    def run(self, number, request):
        try:
            changes = self._fix(number, request) if request.planted else self._plan(request)
        except Refusal as refusal:
            detail = "\n".join([refusal.reason, *refusal.evidence])
            return Result(number, request, "refused", detail, refusal_kind=refusal.kind)
        except InputError as error:
            return Result(number, request, "refused", str(error), refusal_kind="bad input")
        except Exception:
            return Result(number, request, "crashed", traceback.format_exc())
        written = {path: change.after for path, change in changes.written.items()}
        kept = {path: data for path, data in (self._files | request.planted).items() if path not in changes.removed}
        return Result(number, request, *self.judge(request, kept | written), changes)

    def _plan(self, request):
        return plan(self._project, parse_request(shlex.split(request.command))).changes

    def _fix(self, number, request):
        """Runs the command in a copy of the tree that has the planted fault."""
        before, patch = self._files | request.planted, self._directory / f"{number}.patch"
        root = write_tree(self._directory / str(number), before)
        git(root, "init", "-q")
        outcome = planner(*shlex.split(request.command), "--patch", patch, cwd=root)
        if not patch.exists() or not patch.stat().st_size:
            raise Refusal(RefusalKind.UNSUPPORTED, "the fault is not fixed", (outcome.out + outcome.err).splitlines())
        git(root, "apply", str(patch))
        after = {path: (root / path).read_bytes() for path in before}
        return ChangeSet(FileChange(p, p, before[p], after[p]) for p in before if before[p] != after[p])

    def judge(self, request, files):
        """The verdict on the files that a patch leaves, and its grounds."""
        try:
            printed = _lines(self._builder.output(self._builder.build(files, self._affected_headers(files))))
        except BuildFailure as failure:
            return "does not build", str(failure)
        if twice := [line for line, count in Counter(printed).items() if count > 1 and line.startswith("registered ")]:
            return "prints otherwise", f"+{twice[0]} twice"
        lines = unified_diff(self._expected(request, printed), printed, "expected", "printed", lineterm="")
        difference = "\n".join(lines)
        return ("prints otherwise" if difference else "right"), difference

    def _affected_headers(self, files):
        """Those that changed, or that include one that did."""
        affected = {path for path in files.keys() | self._files.keys() if files.get(path) != self._files.get(path)}
        includes = {
            path: set().union(*(places for _, places in included_paths(path, files[path])))
            for path in guarded_headers(files)
        }
        while more := {path for path, included in includes.items() if included & affected} - affected:
            affected |= more
        return sorted(affected & includes.keys())

    def _expected(self, request, printed):
        output = self._builder.output(self._program, request.removed_flag)
        for old, new in request.new_flags.items():
            output = output.replace(old, new)
        lines = _lines(output)
        if not request.removed_flag:
            return lines
        # The options that only the pass read may go with it. Had other code read one, that would not have built.
        options = ((data, each) for data in self._files.values() for each in re.finditer(_OPTION, data))
        read = [option[2].decode() for data, option in options if data.count(option[1]) > 1]
        gone = {f"registered option {flag}" for flag in (*request.own_options, *read)} - set(printed)
        return [line for line in lines if line not in {*gone, f"registered pass {request.removed_flag}"}]


def guarded_headers(files):
    """A header with no guard is a list, which means nothing on its own."""
    headers = (path for path in files if path.startswith(ROOT) and path.endswith(".h"))
    return [path for path in headers if b"#ifndef" in files[path] or b"#pragma once" in files[path]]


def _lines(output):
    """Registrations come first, and sorted, since their order is the linker's choice."""
    return sorted(output.splitlines(), key=lambda line: (0, line) if line.startswith("registered ") else (1, ""))


@cache
def requests_of(seed, index):
    tree, files = generate(f"{seed} {index}")
    return draw_requests(tree, files, Random(f"{seed} {index} requests"), CASES_IN_A_TREE)


def run_cases(seed, numbers, directory):
    """Yields the result of each case. A case depends only on the seed and its number."""
    for index in sorted({number // CASES_IN_A_TREE for number in numbers}):
        _, files = generate(f"{seed} {index}")
        numbered = enumerate(requests_of(seed, index), index * CASES_IN_A_TREE)
        wanted = [(number, request) for number, request in numbered if number in numbers]
        try:
            trial = Trial(files, directory / str(index))
        except BuildFailure as failure:
            yield from (Result(number, request, "invalid tree", str(failure)) for number, request in wanted)
        else:
            yield from (trial.run(number, request) for number, request in wanted)
