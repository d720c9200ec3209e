"""A check as a user asks for it: of some rules and paths, less the baseline, with a remedy for each finding."""

from collections.abc import Sequence

from pipeline_planner._advice.remedies import with_remedies
from pipeline_planner._base.files import replace_file
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.parallel import on_second_core
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._rules.baseline import BaselinedCheck, against_baseline, baseline_text, entries_for, read_baseline
from pipeline_planner._rules.finding import Finding, reading_order
from pipeline_planner._rules.run import check, enabled_rules
from pipeline_planner._rules.settings import require_valid_settings
from pipeline_planner._source.sparse import require_checked_out

# Their remedies take most of the time of a check, and all other rules together about as long.
_WITH_SLOW_REMEDIES = ("layering", "link-cycle")


def checked(
    project: Project, rules: Sequence[str] | None = None, paths: Sequence[str] | None = None, baseline: bool = True
) -> BaselinedCheck:
    """With `paths`, only the findings that sit in those files."""
    require_valid_settings(project)
    if paths is None:
        findings = _check_on_two_cores(project, rules, baseline)
    else:
        wanted = set(paths)
        findings = [finding for finding in check(project, rules, paths) if finding.path in wanted]
    if not baseline:
        return BaselinedCheck(tuple(findings))
    return against_baseline(project, findings, complete_for=enabled_rules(project, rules) if paths is None else ())


def _check_on_two_cores(project: Project, rules: Sequence[str] | None, baseline: bool) -> list[Finding]:
    enabled = enabled_rules(project, rules)
    others = [rule for rule in enabled if rule not in _WITH_SLOW_REMEDIES]
    if others and len(others) < len(enabled):
        # Both halves start from these.
        for index in (scans, build_graph, pass_index):
            index(project)
    with on_second_core(project, lambda: check(project, others)) as theirs:
        ours = check(project, [rule for rule in enabled if rule in _WITH_SLOW_REMEDIES])
        # Remedies are nearly always asked for next, and are remembered.
        with_remedies(project, against_baseline(project, ours, complete_for=()).findings if baseline else ours)
        return sorted([*ours, *theirs()], key=reading_order)


def advised(project: Project, outcome: BaselinedCheck, baseline: bool = True) -> BaselinedCheck:
    """With a remedy for each finding. `baseline` is as it was for `checked`."""
    options = ["--no-baseline"] if not baseline and BASELINE_FILE in project else []
    return outcome._replace(findings=tuple(with_remedies(project, outcome.findings, options)))


def write_baseline(project: Project, rules: Sequence[str] | None = None) -> BaselinedCheck:
    """Accepts today's findings of `rules`, and keeps the entries of the other rules."""
    require_checked_out(project.source.root, [BASELINE_FILE])
    kept = [entry for entry in read_baseline(project) if entry.rule not in rules] if rules else []
    findings = checked(project, rules, baseline=False).findings
    replace_file(project.source.root / BASELINE_FILE, baseline_text([*kept, *entries_for(findings)]).encode())
    return BaselinedCheck((), findings)
