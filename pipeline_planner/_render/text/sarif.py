"""Findings as a SARIF 2.1.0 log, for code scanning."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pipeline_planner._base.locations import encode
from pipeline_planner._render.documents.encoding import plain
from pipeline_planner._rules.catalog import RULES, Rule, page_of
from pipeline_planner._rules.finding import Finding

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(findings: Sequence[Finding]) -> str:
    driver = {"name": "pipeline-planner", "rules": [_descriptor(rule) for rule in RULES.values()]}
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        # Two findings share an identity when, for one, a file includes a header twice.
        seen[finding.key.fingerprint] += 1
        results.append(_result(finding, f"{finding.key.fingerprint}:{seen[finding.key.fingerprint]}"))
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}
    return json.dumps(plain(log), indent=2)


def _descriptor(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary}."},
        "help": {"text": f"Run `planner explain {rule.name}`.", "markdown": page_of(rule)},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message(f"{finding.message}\nFix: {finding.remedy}" if finding.remedy else finding.message),
        "locations": [_location(finding.path, finding.line)],
        "relatedLocations": [
            {"id": number, **_location(path, line), "message": _message(text)}
            for number, (path, line, text) in enumerate(finding.evidence, start=1)
        ],
        # GitHub's upload action adds its own `primaryLocationLineHash`, and warns about any other.
        "partialFingerprints": {"identity/v1": fingerprint},
        "properties": {"subject": finding.subject, "symbols": finding.symbols},
    }


def _message(text: str) -> dict[str, str]:
    """Makes a SARIF message, escaping the square brackets that would start a link."""
    return {"text": text.replace("[", r"\[").replace("]", r"\]")}


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(encode(path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}
