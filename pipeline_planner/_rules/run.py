"""Runs the rules over a project."""

from collections.abc import Collection, Iterable, Iterator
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

_FIRST = ("layering", "link-cycle", "cycle", "dangling-dep", "missing-dep", "unused-dep")
_LAST = ("lost-passes", "unscheduled-pass", "placement", "dependent-dialect", "untested-pass", "stale-flag")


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
    changed, enabled = Scope(scope, other), enabled_rules(project, rules)
    found = (
        finding
        for rule in (progress(enabled, "Checking") if enabled[1:] else enabled)
        for finding in _run(rule, project, changed, settings)
        if not any(fnmatchcase(finding.path, pattern) for pattern in settings.exclude)
    )
    return sorted(without_waived(project, dict.fromkeys(found)), key=reading_order)


def enabled_rules(project: Project, rules: Iterable[str] | None = None) -> list[str]:
    severities = project.profile.table(RuleSettings).severity
    return [rule for rule in (RULES if rules is None else rules) if severities.get(rule) != "off"]


def in_running_order(rules: Collection[str]) -> list[str]:
    """Puts the rules that use the same indexes side by side: those of build files first, and those of passes last."""
    order = (*_FIRST, *(rule for rule in rules if rule not in _FIRST + _LAST), *_LAST)
    return [rule for rule in order if rule in rules]


def _run(rule: str, project: Project, scope: Scope, settings: RuleSettings) -> Iterator[Finding]:
    module = import_module(f"pipeline_planner._rules.{rule.replace('-', '_')}")
    chosen = next((severity for severity in SEVERITIES if severity == settings.severity.get(rule)), None)
    for finding in module.find(project, scope):
        yield replace(finding, severity=chosen) if chosen else finding
