"""A refused refactoring, as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._render.documents.encoding import document


@dataclass(frozen=True)
class RefusalEntry:
    kind: RefusalKind
    reason: str
    evidence: tuple[str, ...]
    next_steps: tuple[str, ...]
    reasons_for_steps: tuple[str, ...]


@document("refusal")
@dataclass(frozen=True)
class RefusalDocument:
    refusal: RefusalEntry


def refusal_document(refusal: Refusal) -> RefusalDocument:
    return RefusalDocument(
        RefusalEntry(refusal.kind, refusal.reason, refusal.evidence, refusal.next_steps, refusal.reasons_for_steps)
    )
