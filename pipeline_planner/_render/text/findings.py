"""Findings as text and as GitHub's workflow annotations."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pipeline_planner._base.commands import command_line
from pipeline_planner._base.naming import counted
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._render.text.terminal import Style, style, table
from pipeline_planner._rules.baseline import BaselinedCheck
from pipeline_planner._rules.catalog import Rule
from pipeline_planner._rules.finding import SEVERITIES, Finding, Severity

_COLOURS: dict[Severity, Style] = {"error": "red", "warning": "yellow", "note": "cyan"}
_MAX_LISTED = 10
_MAX_WARNINGS_IN_FULL = 10
_MAX_IN_DIGEST = 3
_SPECIAL_IN_MESSAGE = "%\r\n"
_SPECIAL_IN_PROPERTY = "%\r\n:,"


def check_text(outcome: BaselinedCheck, with_notes: bool, in_full: bool = True) -> str:
    """Unless `in_full`, more than a few warnings become a digest."""
    shown = _shown(outcome, with_notes)
    warnings = [finding for finding in shown if finding.severity == "warning"]
    if in_full or not has_digest(outcome):
        blocks = [finding_text(finding) for finding in shown]
    else:
        blocks = [finding_text(finding) for finding in shown if finding.severity != "warning"]
        rules = sorted({finding.rule for finding in warnings})
        blocks += [_digest(rule, [finding for finding in warnings if finding.rule == rule]) for rule in rules]
    if outcome.obsolete:
        lines = [f"  {entry.rule}: {' '.join(entry.about)}" for entry in outcome.obsolete]
        blocks.append("\n".join([f"{BASELINE_FILE}: {_obsolete(outcome)}", *lines]))
    return "\n\n".join([*blocks, _summary(outcome, with_notes)])


def has_digest(outcome: BaselinedCheck) -> bool:
    """Whether there are too many warnings to show in full unasked."""
    return sum(finding.severity == "warning" for finding in outcome.findings) > _MAX_WARNINGS_IN_FULL


def finding_text(finding: Finding) -> str:
    severity = severity_text(finding.severity)
    heading = f"{style(f'{finding.path}:{finding.line}:', 'bold')} {severity} {finding.message} [{finding.rule}]"
    return "\n".join([heading, *(f"  {line}" for line in details(finding))])


def severity_text(severity: Severity) -> str:
    return style(f"{severity}:", "bold", _COLOURS[severity])


def details(finding: Finding) -> list[str]:
    """What a finding has to say beyond its message, a line each."""
    lines = [f"{path}:{line}: {text}" for path, line, text in finding.evidence[:_MAX_LISTED]]
    if len(finding.evidence) > _MAX_LISTED:
        lines.append(f"and {len(finding.evidence) - _MAX_LISTED} more")
    return [*lines, *way_forward(finding)]


def way_forward(finding: Finding) -> list[str]:
    """The command, or why there is none and the choices."""
    if finding.remedy:
        return [f"fix: {finding.remedy}"]
    obstacle = [f"no command: {finding.obstacle}"] if finding.obstacle else []
    return [*obstacle, *(f"  - {choice}" for choice in finding.choices)]


def annotations(outcome: BaselinedCheck, with_notes: bool) -> str:
    """Writes findings as workflow commands, which GitHub Actions shows at the lines that they name."""
    lines = [
        _annotation(
            "notice" if finding.severity == "note" else finding.severity,
            "\n".join([finding.message, *details(finding)]),
            file=finding.path,
            line=str(finding.line),
            title=finding.rule,
        )
        for finding in _shown(outcome, with_notes)
    ]
    if outcome.obsolete:
        lines.append(_annotation("notice", _obsolete(outcome), file=BASELINE_FILE, title="baseline"))
    return "\n".join([*lines, _summary(outcome, with_notes)])


def baseline_written_text(outcome: BaselinedCheck) -> str:
    return f"Wrote {BASELINE_FILE}, which accepts {tally(outcome.accepted) or 'no findings'}."


def rules_text(rules: Iterable[Rule]) -> str:
    return table((style(rule.name, "bold"), rule.severity, rule.summary) for rule in rules)


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[severity], severity) for severity in SEVERITIES if counts[severity])


def _digest(rule: str, warnings: Sequence[Finding]) -> str:
    count = style(counted(len(warnings), f"{rule} warning"), "bold", _COLOURS["warning"])
    lines = [f"{count}; `planner check --rule {rule}` has the details."]
    lines += [f"  {found.path}:{found.line}: {found.subject}" for found in warnings[:_MAX_IN_DIGEST]]
    return "\n".join([*lines, f"  and {len(warnings) - _MAX_IN_DIGEST} more"][: len(warnings) + 1])


def _shown(outcome: BaselinedCheck, with_notes: bool) -> list[Finding]:
    return [finding for finding in outcome.findings if with_notes or finding.severity != "note"]


def _summary(outcome: BaselinedCheck, with_notes: bool) -> str:
    by_rule = Counter(finding.rule for finding in outcome.findings)
    rows = [(rule, tally([f for f in outcome.findings if f.rule == rule])) for rule in by_rule]
    lines = [table(rows, "  ")] if len(rows) > 1 else []
    total = style(f"{tally(outcome.findings) or 'No findings'}.", "bold")
    if outcome.accepted:
        total += f" The baseline accepts {tally(outcome.accepted)}."
    if len(_shown(outcome, with_notes)) < len(outcome.findings):
        total += " Add --notes to see the notes."
    return "\n".join([total, *lines])


def _obsolete(outcome: BaselinedCheck) -> str:
    entries = counted(len(outcome.obsolete), "entry no longer applies", "entries no longer apply")
    return f"{entries}; run `{command_line('check', '--update-baseline')}`"


def _annotation(level: str, message: str, **properties: str) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(character):02X}" if character in special else character for character in text)

    listed = ",".join(f"{name}={escaped(value, _SPECIAL_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{escaped(message, _SPECIAL_IN_MESSAGE)}"
