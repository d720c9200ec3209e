"""The results of `try` and `reduce`, as text."""

from collections import Counter
from collections.abc import Sequence

from pipeline_planner._base.naming import counted
from pipeline_planner._experiments.comparing import Trial, Verdict
from pipeline_planner._experiments.fitting import partial_remark
from pipeline_planner._experiments.lit_trials import LitTrial, LitVerdict
from pipeline_planner._experiments.reducing import NeededPass, Reduction
from pipeline_planner._experiments.trying import Experiment
from pipeline_planner._render.text.terminal import Style, diff_line_text, style, table

_VERDICT_STYLES: dict[Verdict, Style] = {"same": "green", "different": "yellow", "fails": "red", "unstable": "blue"}
_LIT_STYLES: dict[LitVerdict, Style] = {
    "passes": "green",
    "needs-update": "red",
    "may-need-update": "yellow",
    "not-tried": "blue",
}
_MAX_DIFF_LINES = 60


def experiment_text(experiment: Experiment) -> str:
    return f"{style(experiment.title, 'bold')}\n{trials_text(experiment)}"


def trials_text(experiment: Experiment) -> str:
    if not experiment.trials:
        return _lit_trials_text(experiment.tests)
    lines = []
    if experiment.old_pipeline != experiment.new_pipeline:
        lines.append(f"Ran the old and the new order of {', then '.join(experiment.pipelines)}.")
        lines += _partial_lines(experiment.left_out)
    counts = Counter(trial.verdict for trial in experiment.trials)
    totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICT_STYLES if counts[verdict])
    trials = (line for trial in experiment.trials for line in _trial_lines(trial))
    return "\n".join([*lines, "", *trials, "", f"{counted(len(experiment.trials), 'input')}: {totals}."])


def _lit_trials_text(trials: Sequence[LitTrial]) -> str:
    if not trials:
        return "No lit test runs a pipeline that changes. Name an input to compare the two orders on."
    rows = ([style(t.verdict.ljust(15), _LIT_STYLES[t.verdict]), t.test, style(f"({t.detail})", "dim")] for t in trials)
    counts = Counter(trial.verdict for trial in trials)
    totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _LIT_STYLES if counts[verdict])
    opening = "Ran the lit tests of the changed pipelines, in the old and the new order."
    return "\n".join([opening, "", *("  ".join(row) for row in rows), "", f"{counted(len(trials), 'test')}: {totals}."])


def _partial_lines(left_out: Sequence[str]) -> list[str]:
    return (
        [style(f"That is not the real pipeline: it ran{partial_remark(left_out)[1:]}.", "yellow")] if left_out else []
    )


def _trial_lines(trial: Trial) -> list[str]:
    detail = style(f"  ({trial.detail})", "dim") if trial.detail else ""
    lines = [f"{style(trial.verdict.ljust(9), _VERDICT_STYLES[trial.verdict])}  {trial.input}{detail}"]
    diff = trial.diff.splitlines()
    lines += [f"    {diff_line_text(line)}" for line in diff[:_MAX_DIFF_LINES]]
    if (rest := len(diff) - _MAX_DIFF_LINES) > 0:
        lines.append(style(f"    and {counted(rest, 'more line')}; --format json has them all", "dim"))
    return lines


def reduction_text(reduction: Reduction) -> str:
    start, runs = counted(reduction.started_with, "pass", "passes"), counted(reduction.runs, "run")
    lines = [
        f"Reduced {start} to {style(str(len(reduction.passes)), 'bold')} in {runs}.",
        *_partial_lines(reduction.left_out),
        f"Failure: {reduction.failure}",
    ]
    if not reduction.minimal:
        lines.append(style("The time limit came first, so fewer passes may do. --time-limit raises it.", "yellow"))
    if not reduction.passes:
        lines.append("The input gives this failure with no pass at all.")
    for entry in reduction.passes:
        lines += ["", *_pass_lines(entry)]
    return "\n".join([*lines, "", "To reproduce:", f"  {style(reduction.command, 'cyan')}"])


def _pass_lines(entry: NeededPass) -> list[str]:
    nests = " > ".join("|".join(ops) for ops in entry.nests)
    heading = " ".join([style(entry.flag, "bold"), *entry.options]) + (style(f"  on {nests}", "dim") if nests else "")
    places = {"defined": entry.defined_at or "outside this tree", "source": entry.source, "added at": entry.added_at}
    return [heading, table(((label, str(place)) for label, place in places.items() if place), indent="  ")]
