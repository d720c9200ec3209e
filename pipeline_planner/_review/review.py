"""What a change introduces, and on which line of its diff to say so."""

from dataclasses import dataclass, replace

from pipeline_planner._advice.remedies import with_remedies
from pipeline_planner._base.locations import Location
from pipeline_planner._compare.revisions import RevisionComparison, merge_base
from pipeline_planner._model.parallel import on_second_core
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._review.diff_lines import Diff
from pipeline_planner._review.remark import Remark
from pipeline_planner._review.suggestions import suggestion_for
from pipeline_planner._rules.finding import Finding


@dataclass(frozen=True)
class Review:
    comparison: RevisionComparison
    inline: tuple[Remark, ...]
    elsewhere: tuple[Remark, ...]
    """New findings that nothing ties to a line of the diff."""
    fixed: int

    @property
    def has_errors(self) -> bool:
        return any(remark.severity == "error" for remark in (*self.inline, *self.elsewhere))


def review(project: Project, base: str, head: str) -> Review:
    """Reviews `head` against its merge base with `base`, under the profile of `project`."""
    comparison = RevisionComparison(project, merge_base(project.source.root, base, head), head)
    pass_index(comparison.before)  # both halves start from it
    with on_second_core(
        comparison.after, lambda: (comparison.flags, comparison.pipelines), comparison.before
    ) as theirs:
        findings = comparison.findings()
        advised = with_remedies(comparison.after, findings.new)
        comparison.flags, comparison.pipelines = theirs()
    diff = Diff(comparison)
    inline, elsewhere = [], []
    for finding in advised:
        if remark := _on_diff(finding, comparison.after, diff):
            inline.append(remark)
        else:
            elsewhere.append(_remark(finding, comparison.after))
    return Review(comparison, tuple(inline), tuple(elsewhere), len(findings.fixed))


def _on_diff(finding: Finding, project: Project, diff: Diff) -> Remark | None:
    """Places a finding on the diff: at the line to change, or else at the first piece of evidence that the diff
    shows."""
    remark = _remark(finding, project)
    if diff.shows(finding.path, finding.line, finding.line):
        suggestion = suggestion_for(project, finding)
        fits = suggestion and diff.shows(finding.path, suggestion.first_line, suggestion.last_line)
        return replace(remark, suggestion=suggestion if fits else None)
    for path, line, _ in finding.evidence:
        if diff.shows(path, line, line):
            pointer = f"The line to change is `{_short(project, finding.path, finding.line)}`."
            return replace(remark, path=path, line=line, evidence=(pointer, *remark.evidence))
    return None


def _remark(finding: Finding, project: Project) -> Remark:
    return Remark(
        path=finding.path,
        line=finding.line,
        rule=finding.rule,
        severity=finding.severity,
        subject=finding.subject,
        message=finding.message,
        fingerprint=finding.key.fingerprint,
        evidence=tuple(f"`{_short(project, path, line)}`: {text}" for path, line, text in finding.evidence),
        command=finding.remedy,
    )


def _short(project: Project, path: str, line: int) -> Location:
    return Location(project.profile.short(path), line)
