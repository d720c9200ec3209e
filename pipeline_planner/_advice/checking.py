"""A check as a user asks for it: of some rules and paths, less the baseline, with a remedy for each finding."""

from collections.abc import Sequence

from pipeline_planner._advice.remedies import with_remedies
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._rules.baseline import Outcome, against_baseline, baseline_text, entries_for, read_baseline
from pipeline_planner._rules.run import check, enabled_rules
from pipeline_planner._rules.settings import require_valid_settings


def checked(
    project: Project, rules: Sequence[str] | None = None, paths: Sequence[str] | None = None, baseline: bool = True
) -> Outcome:
    """With `paths`, only the findings that sit in those files."""
    require_valid_settings(project)
    findings = check(project, rules, paths)
    if paths is not None:
        wanted = set(paths)
        findings = [finding for finding in findings if finding.path in wanted]
    if not baseline:
        return Outcome(tuple(findings))
    return against_baseline(project, findings, complete_for=enabled_rules(project, rules) if paths is None else ())


def advised(project: Project, outcome: Outcome, baseline: bool = True) -> Outcome:
    """With a remedy for each finding. `baseline` is as it was for `checked`."""
    options = ["--no-baseline"] if not baseline and BASELINE_FILE in project else []
    return outcome._replace(findings=tuple(with_remedies(project, outcome.findings, options)))


def write_baseline(project: Project, rules: Sequence[str] | None = None) -> Outcome:
    """Accepts today's findings of `rules`, and keeps the entries of the other rules."""
    kept = [entry for entry in read_baseline(project) if entry.rule not in rules] if rules else []
    findings = checked(project, rules, baseline=False).findings
    (project.source.root / BASELINE_FILE).write_bytes(baseline_text([*kept, *entries_for(findings)]).encode())
    return Outcome((), findings)
