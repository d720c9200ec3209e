"""What the rules about a pass have in common."""

from collections.abc import Iterable

from pipeline_planner._model.passes.index import Pass
from pipeline_planner._rules.finding import Evidence, Finding, Severity


def pass_finding(
    rule: str,
    severity: Severity,
    found: Pass,
    message: str,
    evidence: Iterable[Evidence] = (),
    remedy: str | None = None,
) -> Finding:
    """Makes a finding at the pass's definition. It is about the flag, so it keeps its identity when the pass moves."""
    identity = (found.flag,) if found.flag else (found.definition.path, found.name)
    return Finding(
        rule, severity, *found.definition, found.step_name, message, tuple(evidence), identity, remedy=remedy
    )
