"""The outcome of `planner verify` and `--verify`, as text."""

from textwrap import indent

from pipeline_planner._render.text.terminal import Style, style, table
from pipeline_planner._verify.outcome import Check, Status, Verification

_MAX_DETAIL_LINES = 30
_COLOURS: dict[Status, Style] = {
    Status.PASSED: "green",
    Status.FAILED: "red",
    Status.ALREADY_FAILING: "yellow",
    Status.NOT_RUN: "yellow",
}


def verification_text(verification: Verification) -> str:
    checks = verification.checks
    if not checks:
        return "Nothing to verify: the plan changes no source, TableGen file or build file."
    lines = []
    step = None
    for check, row in zip(checks, table(map(_cells, checks), "  ").split("\n"), strict=False):
        if check.step != step:
            step = check.step
            lines.append(f"After step {step}")
        lines.append(row)
        if check.detail:
            lines.append(indent(_shortened(check.detail), " " * 6))
    counts = ", ".join(f"{count} {status}" for status in Status if (count := verification.count(status)))
    return "\n".join([style("Verification", "bold"), *lines, style(f"{counts}.", "bold")])


def _cells(check: Check) -> list[str]:
    subject = check.subject + (style(" (cached)", "dim") if check.cached else "")
    return [style(check.status, _COLOURS[check.status]), check.kind, subject]


def _shortened(detail: str) -> str:
    lines = detail.rstrip().split("\n")
    if len(lines) > _MAX_DETAIL_LINES:
        lines[_MAX_DETAIL_LINES:] = [f"and {len(lines) - _MAX_DETAIL_LINES} more lines, which --format json has"]
    return "\n".join(lines)
