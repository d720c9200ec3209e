"""The fix for a finding: new text for its line where that is evident, and else a command."""

from collections.abc import Sequence

from pipeline_planner._base.locations import decode
from pipeline_planner._model.project import Project
from pipeline_planner._review.remark import Suggestion
from pipeline_planner._rules.finding import Finding


def with_commands(project: Project, findings: Sequence[Finding]) -> Sequence[Finding]:
    return findings


def suggestion_for(project: Project, finding: Finding) -> Suggestion | None:
    line = decode(project.read(finding.path).splitlines()[finding.line - 1])
    if finding.replacement is None or line.count(finding.subject) != 1:
        return None
    return Suggestion(finding.line, finding.line, line.replace(finding.subject, finding.replacement) + "\n")
