"""Runs the rules over a project."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib import import_module

from pipeline_planner._base.progress import progress
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.rules import RuleSettings
from pipeline_planner._rules.catalog import RULES
from pipeline_planner._rules.finding import SEVERITIES, Finding, reading_order
from pipeline_planner._rules.scope import Scope
from pipeline_planner._rules.waivers import without_waived


def check(
    project: Project,
    rules: Iterable[str] | None = None,
    scope: Iterable[str] | None = None,
    other: Project | None = None,
) -> list[Finding]:
    """The findings of `rules` (by default all), gravest first, without those that are waived.

    With `scope`, the old and new paths of the files that changed, only what those changes can affect is looked at.
    `other` is the revision on the other side of those changes.
    """
    settings = project.profile.table(RuleSettings)
    changed = Scope(scope, other)
    found = (
        finding
        for rule in progress(enabled_rules(project, rules), "Checking")
        for finding in _run(rule, project, changed, settings)
        if not any(fnmatchcase(finding.path, pattern) for pattern in settings.exclude)
    )
    return sorted(without_waived(project, dict.fromkeys(found)), key=reading_order)


def enabled_rules(project: Project, rules: Iterable[str] | None = None) -> list[str]:
    severities = project.profile.table(RuleSettings).severity
    return [rule for rule in (RULES if rules is None else rules) if severities.get(rule) != "off"]


def _run(rule: str, project: Project, scope: Scope, settings: RuleSettings) -> Iterator[Finding]:
    module = import_module(f"pipeline_planner._rules.{rule.replace('-', '_')}")
    chosen = next((severity for severity in SEVERITIES if severity == settings.severity.get(rule)), None)
    for finding in module.find(project, scope):
        yield replace(finding, severity=chosen) if chosen else finding
