"""Inline waivers: `planner: allow(RULE, ...) REASON` in a comment, on a finding's line or in the lines above it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from pipeline_planner._base.locations import Location, decode
from pipeline_planner._model.project import Project
from pipeline_planner._rules.catalog import RULES
from pipeline_planner._rules.finding import Finding

_WAIVER = re.compile(r"(?://|#|/\*|<!--)\s*planner:\s*allow\(([^)]*)\)(.*)")
_COMMENT_LINE = re.compile(r"\ufeff?\s*(?://|/\*|<!--|#(?!\s*include\b))")


def without_waived(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    waived: dict[str, dict[int, set[str]]] = {}
    kept = []
    for finding in findings:
        if finding.path not in waived:
            waived[finding.path] = _waived_rules_by_line(project, finding.path)
        if finding.rule not in waived[finding.path].get(finding.line, ()):
            kept.append(finding)
    return kept


def is_waived(project: Project, rule: str, path: str, line: int) -> bool:
    return rule in _waived_rules_by_line(project, path).get(line, ())


def _waived_rules_by_line(project: Project, path: str) -> dict[int, set[str]]:
    data = project.read(path) if path in project else b""
    if b"planner:" not in data:
        return {}
    waived: dict[int, set[str]] = defaultdict(set)
    pending: set[str] = set()
    for number, line in enumerate(decode(data).split("\n"), start=1):
        if waiver := _WAIVER.search(line):
            pending |= _rules_of(project, Location(path, number), names=waiver[1], reason=waiver[2])
        waived[number] |= pending
        if not _COMMENT_LINE.match(line):
            pending = set()
    return waived


def _rules_of(project: Project, location: Location, names: str, reason: str) -> set[str]:
    if not re.search(r"\w", reason):
        project.warn(location, "this waiver is ignored: give a reason after the closing parenthesis")
        return set()
    rules = {name.strip() for name in names.split(",")}
    for unknown in sorted(rules - RULES.keys()):
        project.warn(location, f"this waiver names {unknown!r}, which is not a rule")
    return rules
