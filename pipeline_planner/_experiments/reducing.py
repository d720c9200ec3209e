"""Shrinks a failing pipeline to the passes that the failure needs."""

import contextlib
import itertools
import shlex
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._base.processes import split_command
from pipeline_planner._base.progress import progress
from pipeline_planner._experiments.fitting import fitted, mismatches, partial_remark
from pipeline_planner._experiments.opt_tool import OptTool, ToolRun, require_inputs, run_program
from pipeline_planner._experiments.runnable import runnable
from pipeline_planner._experiments.shrinking import Indexes, shrink
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass, parse_schedule
from pipeline_planner._pipelines.settings import assignments


@dataclass(frozen=True)
class Symptom:
    """What counts as the failure. With neither field, it is whatever the whole pipeline fails with."""

    error: str | None = None  # the tool fails and prints this
    test: str | None = None  # this command exits with 0


@dataclass(frozen=True)
class NeededPass:
    flag: str
    options: tuple[str, ...]
    nests: tuple[tuple[str, ...], ...]
    added_at: Location | None
    defined_at: Location | None  # None for a pass from outside the tree
    source: str | None


@dataclass(frozen=True)
class Reduction:
    failure: str
    passes: tuple[NeededPass, ...]
    started_with: int
    runs: int
    minimal: bool  # False when the time limit came first
    pipeline: str
    command: str
    warnings: tuple[str, ...]
    left_out: tuple[str, ...] = ()  # what the tool lacks; with any, it did not start from the real pipeline


class _OutOfTime(Exception):
    pass


def schedule_named(
    project: Project, name: str, tool: OptTool, flags: Mapping[str, str], options: Mapping[str, str]
) -> Schedule:
    """A pipeline of the tree, or a textual one, in which each registered pipeline is replaced by its passes."""
    index = pipelines(project)
    if "(" not in name:
        return runnable(project, index.evaluate(index.find(name), flags, options))
    if options:
        raise InputError("a textual pipeline takes its options in braces, not from --option")
    written = parse_schedule(name)
    passes = []
    for entry in written.passes:
        if entry.flag in tool.vocabulary.passes:
            passes.append(entry)
        elif entry.flag in tool.vocabulary.pipelines:
            inner = runnable(project, index.evaluate(index.find(entry.flag), flags, assignments(entry.options)))
            passes += [each._replace(nests=(*entry.nests, *each.nests)) for each in inner.passes]
        else:
            hint = did_you_mean(entry.flag, tool.vocabulary.passes)
            raise InputError(f"{tool.program} has no pass named {entry.flag!r}{hint}")
    return written.with_passes(passes)


def reduce_pipeline(
    project: Project, schedule: Schedule, source: Path, tool: OptTool, symptom: Symptom, time_limit: float
) -> Reduction:
    require_inputs([source])
    signs = mismatches(project, schedule, tool, {})
    schedule, unknown, left_out = fitted(schedule, tool)
    deadline = time.monotonic() + time_limit
    whole = replace(tool, timeout=min(tool.timeout, time_limit)).run(schedule, source)
    shows_failure = _recogniser(symptom, whole, source, tool.timeout)
    if not shows_failure(schedule, whole):
        name = f"the pipeline{partial_remark(left_out)}," if left_out else "the whole pipeline"
        raise InputError(f"there is nothing to reduce: {_why_not(symptom, whole, source, name)}")

    def chosen(indexes: Indexes) -> Schedule:
        return schedule.with_passes(schedule.passes[index] for index in indexes)

    kept, runs, minimal = shrink_until(
        deadline,
        tool.timeout,
        len(schedule.passes),
        lambda indexes, seconds: replace(tool, timeout=seconds).run(chosen(indexes), source),
        lambda indexes, run: shows_failure(chosen(indexes), run),
    )
    best = chosen(kept)
    return Reduction(
        failure=f"`{symptom.test}` succeeds" if symptom.test else symptom.error or whole.failure,
        passes=tuple(located(project, entry) for entry in best.passes),
        started_with=len(schedule.passes),
        runs=1 + runs,
        minimal=minimal,
        pipeline=best.text,
        command=shlex.join(tool.command(best, source)),
        warnings=(*signs, *unknown),
        left_out=left_out,
    )


def shrink_until(
    deadline: float,
    timeout: float,
    count: int,
    run: Callable[[Indexes, float], ToolRun],
    shows_failure: Callable[[Indexes, ToolRun], bool],
) -> tuple[Indexes, int, bool]:
    """Shrinks `count` items that fail together, giving each run `timeout` seconds. Returns the items that are left, the
    number of runs, and whether it finished before the deadline."""
    ticks = progress(itertools.count(), "Reducing, runs so far")

    @cache
    def fails(indexes: Indexes) -> bool:
        next(ticks)
        if (left := deadline - time.monotonic()) <= 0:
            raise _OutOfTime
        outcome = run(indexes, min(timeout, left))
        if outcome.status is None and left < timeout:
            raise _OutOfTime
        return shows_failure(indexes, outcome)

    best, minimal = tuple(range(count)), False
    with contextlib.suppress(_OutOfTime):
        for shorter in shrink(count, fails):
            best = shorter
        minimal = True
    return best, fails.cache_info().currsize, minimal


def _recogniser(symptom: Symptom, whole: ToolRun, source: Path, timeout: float) -> Callable[[Schedule, ToolRun], bool]:
    error, test = symptom.error, symptom.test
    if error is not None and test is not None:
        raise InputError("--error and --test are two ways to say what the failure is; give one")
    if test is not None:
        command = command_words(test)
        return lambda schedule, run: _test_succeeds(command, schedule, source, run, timeout)
    if error is not None:
        return lambda _, run: run.status not in (0, None) and error in run.stderr
    return lambda _, run: not run.succeeded and run.failure == whole.failure


def command_words(command: str) -> list[str]:
    try:
        words = split_command(command)
    except ValueError as error:
        raise InputError(f"--test {command!r}: {error}") from error
    if not words:
        raise InputError("--test needs a command")
    return words


def _test_succeeds(command: list[str], schedule: Schedule, source: Path, run: ToolRun, timeout: float) -> bool:
    if run.status is None:
        return False
    with tempfile.TemporaryDirectory(prefix="planner-reduce-") as scratch:
        output, errors = Path(scratch, "output.mlir"), Path(scratch, "stderr.txt")
        output.write_text(run.stdout, encoding="utf-8")
        errors.write_text(run.stderr, encoding="utf-8")
        environment = {
            "PLANNER_INPUT": str(source),
            "PLANNER_PIPELINE": schedule.text,
            "PLANNER_STATUS": str(run.status),
            "PLANNER_STDERR": str(errors),
        }
        return run_program([*command, str(output)], timeout, environment).succeeded


def _why_not(symptom: Symptom, whole: ToolRun, source: Path, name: str) -> str:
    outcome = f"succeeds on {source}" if whole.succeeded else f"fails on {source} with: {whole.failure}"
    if symptom.test:
        return f"`{symptom.test}` does not exit with 0 for {name.removesuffix(',')}, which {outcome}"
    if whole.succeeded:
        return f"{name} {outcome}"
    return f"{name} does not print {symptom.error!r}; it {outcome}"


def located(project: Project, entry: ScheduledPass) -> NeededPass:
    known = pass_index(project).by_flag.get(entry.flag)
    defined_at, source = (known.definition, known.source) if known else (None, None)
    return NeededPass(entry.flag, entry.options, entry.nests, entry.added_at, defined_at, source)
