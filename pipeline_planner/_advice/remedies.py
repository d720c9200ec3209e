"""What causes each finding, and the command that removes it."""

from collections.abc import Iterable

from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Finding


def with_remedies(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    return list(findings)
