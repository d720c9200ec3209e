"""Findings as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._render.documents.encoding import document
from pipeline_planner._rules.baseline import BaselinedCheck, Entry
from pipeline_planner._rules.finding import Evidence, Finding, Severity


@dataclass(frozen=True)
class FindingRecord:
    rule: str
    severity: Severity
    path: str
    line: int
    subject: str
    message: str
    evidence: tuple[Evidence, ...]
    symbols: tuple[str, ...]
    replacement: str | None
    remedy: str | None
    fingerprint: str
    obstacle: str | None
    choices: tuple[str, ...]


@document("check")
@dataclass(frozen=True)
class CheckDocument:
    findings: tuple[FindingRecord, ...]
    accepted_by_baseline: int
    obsolete_baseline_entries: tuple[Entry, ...]


def finding_record(finding: Finding) -> FindingRecord:
    return FindingRecord(
        finding.rule,
        finding.severity,
        finding.path,
        finding.line,
        finding.subject,
        finding.message,
        finding.evidence,
        finding.symbols,
        finding.replacement,
        finding.remedy,
        finding.key.fingerprint,
        finding.obstacle,
        finding.choices,
    )


def check_document(outcome: BaselinedCheck) -> CheckDocument:
    return CheckDocument(tuple(map(finding_record, outcome.findings)), len(outcome.accepted), outcome.obsolete)
