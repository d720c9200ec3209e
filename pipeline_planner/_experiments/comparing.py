"""Runs two pipelines on one input and says whether the compiler's output differs."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pipeline_planner._experiments.equivalence import GENERIC_FORM, fingerprint
from pipeline_planner._experiments.opt_tool import OptTool, ToolRun
from pipeline_planner._pipelines.schedule import Schedule
from pipeline_planner._profiles.experiments import Experiments

Verdict = Literal["same", "different", "fails", "unstable"]

# Threads can make the output vary, so a difference counts only when each side repeats itself this often.
REPEATS = 3


@dataclass(frozen=True)
class Trial:
    input: str
    verdict: Verdict
    detail: str = ""
    diff: str = ""


def compare_outputs(tool: OptTool, old: Schedule, new: Schedule, source: Path, settings: Experiments) -> Trial:
    sides = {"old": old, "new": new}
    first = {side: tool.run(schedule, source) for side, schedule in sides.items()}
    if first["old"].succeeded and first["new"].succeeded and first["old"].stdout == first["new"].stdout:
        return Trial(str(source), "same")

    outcomes = {side: _outcomes(tool, sides[side], source, first[side], settings) for side in sides}
    if varying := [side for side in sides if len(outcomes[side]) > 1]:
        return Trial(str(source), "unstable", f"runs of the {' and of the '.join(varying)} order disagree")
    if failures := {side: run.failure for side, run in first.items() if not run.succeeded}:
        return Trial(str(source), "fails", _failure_detail(failures))
    if outcomes["old"] == outcomes["new"]:
        return Trial(str(source), "same", "up to the order of independent ops")
    lines = (run.stdout.splitlines() for run in first.values())
    diff = difflib.unified_diff(next(lines), next(lines), "old order", "new order", lineterm="")
    return Trial(str(source), "different", diff="\n".join(diff))


def _outcomes(
    tool: OptTool, schedule: Schedule, source: Path, first: ToolRun, settings: Experiments
) -> set[str | None]:
    """The distinct programs that repeated runs give; None stands for a failure."""
    if first.status is None:
        return {None}  # Waiting for it again would only take as long again.
    runs = (tool.run(schedule, source, *GENERIC_FORM) for _ in range(REPEATS))
    found = {fingerprint(run.stdout, settings) if run.succeeded else None for run in runs}
    if not first.succeeded:
        return found | {None}
    return found | {first.stdout} if found == {None} else found


def _failure_detail(failures: dict[str, str]) -> str:
    if len(failures) == 1:
        return "only with the {} order: {}".format(*failures.popitem())
    if failures["old"] == failures["new"]:
        return f"with both orders: {failures['old']}"
    return "; ".join(f"with the {side} order: {failure}" for side, failure in failures.items())
