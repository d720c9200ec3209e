"""Runs a lit test as it would run on one side of a plan, with a tool that has not been rebuilt.

Each pipeline that the plan changes is replaced by its passes, written out. No shell runs, and no program but the
user's `opt` tool and FileCheck.
"""

import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._experiments.fitting import fitted
from pipeline_planner._experiments.opt_tool import OptTool, ToolRun, run_program
from pipeline_planner._experiments.orders import Side
from pipeline_planner._experiments.runnable import schedule_of
from pipeline_planner._model.flags.lit_tests import lit_tests
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._pipelines.catalog import FUNCTION_OP, MODULE_OP, KnownPass
from pipeline_planner._pipelines.index import is_compiler_flag, pipelines
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass, parse_schedule, read_options
from pipeline_planner._pipelines.settings import assignments
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._syntax.lit.piped_commands import NeedsShell, PipedCommand, piped_commands

_FILE_CHECK = "FileCheck"


class CannotRun(Exception):
    """The test cannot be run this way. The message says why."""


class Invocation(NamedTuple):
    """One program of a `RUN:` line."""

    command: PipedCommand
    schedule: Schedule | None  # None for FileCheck


class LitRun(NamedTuple):
    outputs: tuple[str, ...]  # of the `opt` tool, each time it ran
    failure: str  # empty when every command succeeded


def find_file_check(tool: OptTool) -> str | None:
    """FileCheck in the tool's build or on PATH, where a distribution may have put LLVM's version in its name."""
    home = Path(shutil.which(tool.program) or tool.program).parent
    places = [home, home.parent / "llvm-project/bin", *map(Path, os.get_exec_path())]
    found = (
        file for name in (_FILE_CHECK, f"{_FILE_CHECK}-[0-9]*") for at in places for file in sorted(at.glob(name))[::-1]
    )
    return next((str(file) for file in found if shutil.which(file)), None)


@dataclass(frozen=True)
class LitRunner:
    side: Side
    tool: OptTool
    changed: Collection[str]  # the registered pipelines to write out
    file_check: str | None

    def lines(self, test: str) -> list[list[Invocation]]:
        """The test's `RUN:` lines that name a changed pipeline. An `InputError` is one that the tool would give."""
        commands = lit_tests(self.side.project)[test].commands
        chosen = (command for command in commands if any(use.flag in self.changed for use in command.flags))
        try:
            return [[self._invocation(each) for each in piped_commands(command.text)] for command in chosen]
        except NeedsShell as cause:
            raise CannotRun(f"a RUN line needs lit: {cause}") from cause

    def run(self, test: str, lines: Sequence[Sequence[Invocation]]) -> LitRun:
        project = self.side.project
        outputs: list[str] = []
        with tempfile.TemporaryDirectory(prefix="planner-try-") as scratch:
            source, piped = Path(scratch, posixpath.basename(test)), Path(scratch, "piped")
            source.write_bytes(project.read(test))
            directory = str(project.source.root / posixpath.dirname(test))
            for line in lines:
                for invocation in line:
                    words = [
                        w.replace("%s", str(source)).replace("%S", directory) for w in invocation.command.arguments
                    ]
                    done = self._run_one(invocation, words, piped)
                    if not done.succeeded:
                        return LitRun(tuple(outputs), _failure(done, source))
                    if invocation.schedule:
                        outputs.append(done.stderr * invocation.command.joins_streams + done.stdout)
                        piped.write_text(outputs[-1], encoding="utf-8")
        return LitRun(tuple(output.replace(scratch, "") for output in outputs), "")

    def _run_one(self, invocation: Invocation, words: list[str], piped: Path) -> ToolRun:
        tool = self.tool
        if invocation.schedule is None:
            command = [self.file_check or "", *words, f"--input-file={piped}"]
            return run_program(command, tool.timeout) if self.file_check else ToolRun(0, "", "")
        words = [word for word in words if word != "-"] + [str(piped)] * ("%s" not in invocation.command.arguments)
        text = fitted(invocation.schedule, tool, self.side.registered()).schedule.text
        return run_program([tool.program, *tool.arguments, f"--pass-pipeline={text}", *words], tool.timeout)

    def _invocation(self, command: PipedCommand) -> Invocation:
        if command.program == _FILE_CHECK:
            return Invocation(command, None)
        if command.program != self.side.project.profile.table(Lifecycle).opt_tool:
            raise CannotRun(f"a RUN line needs {command.program}")
        written, others = self._split(command.arguments)
        side = replace(
            self.side, flags=assignments(word for word in others if re.match(r"--?\w", word)) | {**self.side.flags}
        )
        passes = [each for entry in written.passes for each in self._written_out(side, entry)]
        arguments = tuple(word for other in others for word in self._as_the_tool_knows(other))
        return Invocation(command._replace(arguments=arguments), written.with_passes(passes))

    def _split(self, arguments: Sequence[str]) -> tuple[Schedule, list[str]]:
        """The passes that a command line names, and its other arguments."""
        schedule, others, words = Schedule(MODULE_OP, ()), [], iter(arguments)
        by_flag, registered = pass_index(self.side.project).by_flag, self.side.registered()
        for word in words:
            name, equals, value = word.lstrip("-").partition("=") if word.startswith("-") else ("", "", "")
            if name in ("pass-pipeline", "p"):
                schedule = parse_schedule(value if equals else next(words, ""))
            elif name in by_flag or name in registered or name in self.tool.vocabulary.passes:
                entry = ScheduledPass(name, read_options(f"{{{value}}}", 0)[0], self._implicit_nest(name))
                schedule = schedule.with_passes([*schedule.passes, entry])
            else:
                others.append(word)
        return schedule, others

    def _implicit_nest(self, flag: str) -> tuple[tuple[str, ...], ...]:
        """A pass that is named by a flag of its own is nested on the op that it is bound to."""
        found = pass_index(self.side.project).by_flag.get(flag)
        known = KnownPass(flag, "", "tree", anchor=found.anchor, namespace=found.namespace) if found else None
        op = pipelines(self.side.project).catalog.anchor_of(known) if known else ""
        op = op or (FUNCTION_OP if found and found.anchor.endswith("FunctionOpInterface") else "")
        return () if op in ("", MODULE_OP) else ((op,),)

    def _written_out(self, side: Side, entry: ScheduledPass) -> Iterator[ScheduledPass]:
        is_unknown = entry.flag in side.registered() and entry.flag not in self.tool.vocabulary.pipelines
        if entry.flag not in self.changed and not is_unknown:
            yield entry._replace(flag=side.tool_names.get(entry.flag, entry.flag))
            return
        pipeline, options = side.registered().get(entry.flag), assignments(entry.options)
        if pipeline is None:
            raise InputError(f"there is no pipeline {entry.flag}")
        if unknown := sorted(options.keys() - side.option_names([pipeline])):
            raise InputError(f"{entry.flag} has no option {unknown[0]}")
        for each in schedule_of(side.project, replace(side, options=options).evaluate(pipeline)).passes:
            yield each._replace(flag=side.tool_names.get(each.flag, each.flag), nests=(*entry.nests, *each.nests))

    def _as_the_tool_knows(self, word: str) -> Iterator[str]:
        """A flag that the plan adds has decided the passes already, and the tool would reject it."""
        name, equals, value = word.lstrip("-").partition("=")
        known = self.side.tool_names.get(name, name)
        if not word.startswith("-") or word == "-":
            yield word
        elif known in self.tool.vocabulary.flags or not is_compiler_flag(self.side.project, name):
            yield f"--{known}{equals}{value}"


def _failure(run: ToolRun, source: Path) -> str:
    line = re.search(rf"{re.escape(str(source))}:(\d+):\d+: error", run.stderr)
    return f"line {line[1]}: {run.failure}" if line else run.failure
