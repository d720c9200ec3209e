"""A plan, as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._base.locations import decode
from pipeline_planner._edits.patch import git_patch, line_counts
from pipeline_planner._experiments.trying import Experiment
from pipeline_planner._refactor.engine.plan import Plan, Step
from pipeline_planner._render.documents.encoding import document
from pipeline_planner._render.documents.verification import VerificationDocument, verification_document
from pipeline_planner._verify.outcome import Verification


@dataclass(frozen=True)
class FileSummary:
    old_path: str | None
    new_path: str | None
    added: int
    removed: int


@dataclass(frozen=True)
class PlanSummary:
    title: str
    steps: tuple[Step, ...]
    effects: tuple[str, ...]
    warnings: tuple[str, ...]
    renamed_flags: dict[str, str]
    changes_order: bool
    files: list[FileSummary]


@document("plan")
@dataclass(frozen=True)
class PlanDocument(PlanSummary):
    parts: list[PlanSummary]
    diff: str
    verification: VerificationDocument | None
    applied: bool
    experiment: Experiment | None = None  # with --try
    test_command: str = ""  # once it is applied: the shell command that runs the tests that it affects


def plan_document(
    plan: Plan,
    verification: Verification | None = None,
    applied: bool = False,
    experiment: Experiment | None = None,
    test_command: str = "",
) -> PlanDocument:
    return PlanDocument(
        **vars(_summary(plan)),
        parts=[_summary(part) for part in plan.parts],
        diff=decode(git_patch(plan.changes)),
        verification=verification_document(verification) if verification else None,
        applied=applied,
        experiment=experiment,
        test_command=test_command,
    )


def _summary(plan: Plan) -> PlanSummary:
    files = [FileSummary(change.old_path, change.new_path, *line_counts(change)) for change in plan.changes]
    flags = dict(plan.renamed_flags)
    return PlanSummary(plan.title, plan.steps, plan.effects, plan.warnings, flags, plan.changes_order, files)
