"""The user's `opt` tool: what it knows, and running a pipeline with it."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.processes import kill_with_children
from pipeline_planner._pipelines.schedule import Schedule

_HELP_SECONDS = 60
_HELP_ENTRY = re.compile(r"^( +)--([\w.-]+)", re.MULTILINE)
# How far `--help` indents each kind of entry.
_FLAG_INDENT, _PASS_INDENT, _OPTION_INDENT = 2, 6, 8
_DIAGNOSTIC = re.compile(r"(?:\berror: |LLVM ERROR: |(?=Assertion ))(.+)")


class ToolRun(NamedTuple):
    status: int | None  # None when it ran out of time
    stdout: str
    stderr: str

    @property
    def succeeded(self) -> bool:
        return self.status == 0

    @property
    def failure(self) -> str:
        """Why it failed, in one line with no location: the same wherever in the input the fault is met."""
        if self.status is None:
            return "ran out of time"
        if diagnostic := _DIAGNOSTIC.search(self.stderr):
            return diagnostic[1].strip()
        if self.status < 0:
            return f"killed by signal {-self.status}"
        return self.stderr.strip().partition("\n")[0] or f"exit status {self.status}"


class Vocabulary(NamedTuple):
    flags: frozenset[str]
    passes: Mapping[str, frozenset[str]]  # the options of each pass
    pipelines: frozenset[str]


@dataclass(frozen=True)
class OptTool:
    program: str
    arguments: tuple[str, ...] = ()
    timeout: float = 300

    def command(self, schedule: Schedule, source: Path, *extra: str) -> list[str]:
        # A file named like an option must not be taken for one.
        name = f"./{source}" if str(source).startswith("-") else str(source)
        return [self.program, *self.arguments, *extra, f"--pass-pipeline={schedule.text}", name]

    def run(self, schedule: Schedule, source: Path, *extra: str) -> ToolRun:
        return run_program(self.command(schedule, source, *extra), self.timeout)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        text = run_program([self.program, "--help-hidden"], _HELP_SECONDS).stdout
        if "--pass-pipeline" not in text:
            raise InputError(f"{self.program} is not an MLIR opt tool: its --help does not list --pass-pipeline")
        passes, _, pipelines = text.partition("Pass Pipelines:")
        return Vocabulary(
            frozenset(name for indent, name in _HELP_ENTRY.findall(text) if len(indent) == _FLAG_INDENT),
            _options_by_pass(passes),
            frozenset(_options_by_pass(pipelines)),
        )


def run_program(command: Sequence[str], timeout: float, environment: Mapping[str, str] | None = None) -> ToolRun:
    """Runs a command, and stops it and whatever it started when the time is up."""
    if not shutil.which(command[0]):
        raise InputError(f"cannot run {command[0]}: no such program")
    # A session of its own, because the tool in a wheel is a script whose child does the work.
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **(environment or {})},
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            return ToolRun(None, "", "")
        finally:
            if process.returncode is None:
                kill_with_children(process)
    return ToolRun(process.returncode, stdout, stderr)


def require_inputs(sources: Sequence[Path]) -> None:
    for source in sources:
        if not source.is_file():
            raise InputError(f"{source}: no such file")


def _options_by_pass(help_text: str) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for indent, name in _HELP_ENTRY.findall(help_text):
        if len(indent) == _PASS_INDENT:
            found[name] = frozenset()
        elif len(indent) == _OPTION_INDENT and found:
            found[next(reversed(found))] |= {name}
    return found
