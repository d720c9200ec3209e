"""Says which lit tests a plan's new order of passes breaks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.progress import progress
from pipeline_planner._compare.comparison import compare
from pipeline_planner._experiments.fitting import changed_and_unknown, fitted, partial_remark
from pipeline_planner._experiments.lit_runs import CannotRun, Invocation, LitRun, LitRunner, find_file_check
from pipeline_planner._experiments.opt_tool import OptTool
from pipeline_planner._experiments.orders import Side
from pipeline_planner._model.flags.lit_tests import lit_tests, tests_running
from pipeline_planner._pipelines.lit_tests import tests_of_pipelines
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass
from pipeline_planner._refactor.engine.plan import Plan

LitVerdict = Literal["passes", "needs-update", "may-need-update", "not-tried"]


@dataclass(frozen=True)
class LitTrial:
    test: str
    verdict: LitVerdict
    detail: str


def try_lit_tests(plan: Plan, old: Side, new: Side, tool: OptTool) -> tuple[list[str], list[LitTrial]]:
    """The registered pipelines that change, and a trial of each test that runs a changed pipeline and that stays."""
    changes = compare(old.project, new.project, plan.changes.moves).pipelines
    changed = [change.before for change in changes if change.before]
    names = list(dict.fromkeys(change.pipeline.name for change in changes if change.pipeline.kind == "registered"))
    hidden = set(tests_of_pipelines(old.project, (each for each in changed if each.kind != "registered")))
    tests = sorted(hidden.union(*(tests_running(old.project, name) for name in names)))
    before, after = (LitRunner(side, tool, names, find_file_check(tool)) for side in (old, new))
    trials = []
    for test in progress(tests, "Running the tests"):
        if (successor := plan.changes.moves.get(test, test)) in lit_tests(new.project):
            trial = _trial(before, after, test, successor)
            if test in hidden and trial.verdict == "passes":
                trial = LitTrial(successor, "not-tried", "a pass builds the changed pipeline inside itself")
            trials.append(trial)
    return names, trials


def _trial(old: LitRunner, new: LitRunner, test: str, successor: str) -> LitTrial:
    try:
        old_lines = old.lines(test)
    except (CannotRun, InputError) as cause:
        return LitTrial(successor, "not-tried", str(cause))
    try:
        new_lines = new.lines(successor)
    except (CannotRun, InputError) as cause:
        return LitTrial(successor, "needs-update" if isinstance(cause, InputError) else "not-tried", str(cause))
    if _passes(old_lines) == _passes(new_lines):
        return LitTrial(successor, "passes", "under its flags the order is unchanged")
    if unknown := changed_and_unknown(_passes(old_lines), _passes(new_lines), old.tool):
        return LitTrial(successor, "not-tried", f"{old.tool.program} does not have {unknown[0]}")
    trial = _compared(old.run(test, old_lines), new, new_lines, successor)
    left_out = fitted(Schedule("", tuple(_passes(new_lines))), new.tool, new.side.registered()).left_out
    return replace(trial, detail=trial.detail + partial_remark(left_out))


def _compared(before: LitRun, new: LitRunner, new_lines: Sequence[Sequence[Invocation]], successor: str) -> LitTrial:
    if before.failure:
        return LitTrial(successor, "not-tried", f"it fails with the old order too: {before.failure}")
    after = new.run(successor, new_lines)
    if after.failure:
        return LitTrial(successor, "needs-update", after.failure)
    if after.outputs == before.outputs:
        return LitTrial(successor, "passes", "the output is the same")
    if new.file_check is None:
        return LitTrial(successor, "may-need-update", "the output differs, and there is no FileCheck on PATH to ask")
    return LitTrial(successor, "passes", "the output differs, in what it does not check")


def _passes(lines: Sequence[Sequence[Invocation]]) -> list[ScheduledPass]:
    schedules = (invocation.schedule for line in lines for invocation in line)
    return [entry._replace(added_at=None) for schedule in filter(None, schedules) for entry in schedule.passes]
