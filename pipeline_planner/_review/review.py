"""What a change introduces, and on which line of its diff to say so."""

from dataclasses import dataclass, replace
from functools import partial

from pipeline_planner._advice.remedies import with_remedies
from pipeline_planner._base.locations import Location
from pipeline_planner._compare.flags import FlagChanges
from pipeline_planner._compare.revisions import RevisionComparison, merge_base
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.sources import scans, word_index
from pipeline_planner._model.parallel import on_two_cores, reading
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._review.diff_lines import Diff
from pipeline_planner._review.remark import Remark
from pipeline_planner._review.suggestions import suggestion_for
from pipeline_planner._rules.finding import Finding
from pipeline_planner._source.facts import digest

_PARTS = 32  # into which the pipelines are cut, for the cores to share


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
    advised, fixed = _compare_on_two_cores(comparison)
    diff = Diff(comparison)
    inline, elsewhere = [], []
    for finding in advised:
        if remark := _on_diff(finding, comparison.after, diff):
            inline.append(remark)
        else:
            elsewhere.append(_remark(finding, comparison.after))
    return Review(comparison, tuple(inline), tuple(elsewhere), fixed)


def _compare_on_two_cores(comparison: RevisionComparison) -> tuple[list[Finding], int]:
    """Returns the new findings with their remedies, and how many are fixed. The pipelines are compared meanwhile.

    One core starts with the findings and the other with the pipelines. If all of those have to be evaluated, the cores
    share that work through the cache.
    """
    before, after = comparison.before, comparison.after
    cache, needs_all = before.store.cache, digest("needs all pipelines", comparison.base, comparison.head)

    def findings() -> tuple[list[Finding], int]:
        matching = comparison.findings()
        return with_remedies(after, matching.new), len(matching.fixed)

    def summaries() -> tuple[FlagChanges, bool]:
        cache.put(needs_all, not comparison.keeps_summaries)
        return comparison.flags, comparison.keeps_summaries

    def evaluate(part: int) -> None:
        if cache.get(needs_all):
            for side in (before, after):
                pipelines(side).evaluate_part(part, _PARTS)

    first = [*reading(before, scans, build_graph, word_index), findings]
    last = [summaries, *reading(before, pass_index)]
    done = on_two_cores(after, [*first, *(partial(evaluate, part) for part in range(_PARTS)), *last], before)
    comparison.flags, comparison.keeps_summaries = done[-len(last)]
    found: tuple[list[Finding], int] = done[len(first) - 1]
    return found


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
