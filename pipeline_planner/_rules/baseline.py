"""The baseline: findings that a tree has accepted for now, stored by identity and without line numbers."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._base.records import error_at, instance_of, parse_json, require_shape
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import NamedFiles
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._rules.catalog import RULES
from pipeline_planner._rules.finding import Finding, Key, Severity, reading_order
from pipeline_planner._rules.matching import match_findings
from pipeline_planner._rules.renames import infer_renames

BASELINE_VERSION = 1


@dataclass(frozen=True, order=True)
class Entry:
    rule: str
    about: tuple[str, ...]
    severity: Severity

    @property
    def key(self) -> Key:
        return Key(self.rule, self.about)


@dataclass(frozen=True)
class _BaselineFile:
    version: int
    findings: tuple[Entry, ...]


class BaselinedCheck(NamedTuple):
    """A check as the baseline leaves it."""

    findings: tuple[Finding, ...]
    accepted: tuple[Finding, ...] = ()
    obsolete: tuple[Entry, ...] = ()  # entries that no longer apply


def read_baseline(project: Project) -> tuple[Entry, ...]:
    return _read_baseline(project) if BASELINE_FILE in project else ()


@query_of(NamedFiles(lambda _: [BASELINE_FILE]), stored=True)
def _read_baseline(project: Project) -> tuple[Entry, ...]:
    return _entries(project.read(BASELINE_FILE))


def baseline_text(entries: Iterable[Entry]) -> str:
    """One sorted entry to a line, so that changes to the file are easy to review and to merge."""
    lines = ",".join(f"\n    {json.dumps(asdict(entry))}" for entry in sorted(set(entries)))
    return f'{{\n  "version": {BASELINE_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'


def entries_for(findings: Iterable[Finding]) -> list[Entry]:
    return [Entry(finding.rule, finding.key.identity, finding.severity) for finding in findings]


def against_baseline(project: Project, findings: Sequence[Finding], complete_for: Collection[str]) -> BaselinedCheck:
    """Sets aside what the baseline accepts. Only for the rules in `complete_for` can an entry be known as obsolete."""
    entries = read_baseline(project)
    if not entries:
        return BaselinedCheck(tuple(findings))
    stored = [Finding(entry.rule, entry.severity, "", 0, "", "", identity=entry.about) for entry in entries]
    renames = infer_renames(project, {entry.key for entry in entries}, {finding.key for finding in findings})
    matching = match_findings(stored, findings, renames)
    gone = {finding.key for finding in matching.fixed if finding.rule in complete_for}
    accepted = sorted((*matching.unchanged, *matching.carried), key=reading_order)
    return BaselinedCheck(matching.new, tuple(accepted), tuple(entry for entry in entries if entry.key in gone))


def _entries(data: bytes) -> tuple[Entry, ...]:
    value = parse_json(BASELINE_FILE, data)
    if isinstance(value, dict) and value.get("version", BASELINE_VERSION) != BASELINE_VERSION:
        message = f"this release reads version {BASELINE_VERSION}, not {value['version']!r}"
        raise error_at(BASELINE_FILE, data, ("version",), message)
    require_shape(BASELINE_FILE, data, value, _BaselineFile)
    entries: tuple[Entry, ...] = instance_of(_BaselineFile, value).findings
    for index, entry in enumerate(entries):
        if entry.rule not in RULES:
            message = f"no rule is named {entry.rule!r}{did_you_mean(entry.rule, RULES)}"
            raise error_at(BASELINE_FILE, data, ("findings", index), message)
    return entries
