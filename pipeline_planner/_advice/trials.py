"""Plans a candidate on an overlay, and weighs what it gains against what it costs."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._compare.comparison import compare_planned
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._rules.catalog import RULES
from pipeline_planner._rules.finding import Finding

_WORTH = {"error": 10, "warning": 3}
_COST_OF_A_FILE = 0.2
_COST_OF_A_FLAG = 2


@dataclass(frozen=True)
class Gain:
    removed: tuple[Finding, ...]  # of the layering rule
    added: tuple[Finding, ...]  # errors and warnings of any rule
    edges: int  # deps between the tree's targets that go, less those that come
    files: int
    renamed_flags: Mapping[str, str]

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.removed)

    @property
    def warnings(self) -> int:
        return sum(finding.severity == "warning" for finding in self.removed)

    @property
    def score(self) -> float:
        """The 1 is what any candidate is worth for the evidence that made it one."""
        removed, added = (sum(_WORTH.get(f.severity, 0) for f in findings) for findings in (self.removed, self.added))
        cost = 1 + _COST_OF_A_FILE * self.files + _COST_OF_A_FLAG * len(self.renamed_flags)
        return (1 + removed - added + self.edges) / cost


@dataclass(frozen=True)
class WeighedPlan:
    """Either a plan with its gain, or the reason why there is none worth offering."""

    plan: Plan | None = None
    gain: Gain | None = None
    refusal: str = ""


def try_out(project: Project, candidate: Candidate, in_full: bool = False) -> WeighedPlan:
    """Unless `in_full`, the plan is not formatted and does not describe its effects. It is checked all the same."""
    if candidate.objection:
        return WeighedPlan(refusal=candidate.objection)
    try:
        planned = plan(project, candidate.action, trial=not in_full, recover=False)
    except (Refusal, InputError) as error:
        return WeighedPlan(refusal=f"It is refused: {error}")
    gain = gain_of(project, planned)
    if added := next((finding for finding in gain.added if finding.severity == "error"), None):
        return WeighedPlan(refusal=f"It adds an error in {added.path}: {added.message}")
    if candidate.is_remedy and not gain.removed:
        return WeighedPlan(refusal="It removes no finding.")
    # Deps follow a pass wherever it is, so they do not count against the evidence for moving one.
    if gain.score <= 0 and (candidate.is_remedy or gain.added):
        return WeighedPlan(refusal=f"It adds more than it removes: {gain.added[0].message if gain.added else 'deps.'}")
    return WeighedPlan(planned, gain)


def gain_of(project: Project, planned: Plan) -> Gain:
    comparison = compare_planned(project, planned.changes)
    findings = comparison.findings(rule.name for rule in RULES.values() if rule.severity != "note")
    gone, come = (
        sum(found.dep.startswith("//") for found in deps)
        for deps in (comparison.dependencies.removed, comparison.dependencies.added)
    )
    return Gain(
        removed=tuple(finding for finding in findings.fixed if finding.rule == "layering"),
        added=tuple(finding for finding in findings.new if finding.severity != "note"),
        edges=gone - come,
        files=len(planned.changes),
        renamed_flags=planned.renamed_flags,
    )
