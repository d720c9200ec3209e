"""A refused refactoring."""

from dataclasses import dataclass

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._render.documents import document
from pipeline_planner._render.terminal import style


@dataclass(frozen=True)
class RefusalEntry:
    kind: RefusalKind
    reason: str
    evidence: tuple[str, ...]
    next_steps: tuple[str, ...]


@document("refusal")
@dataclass(frozen=True)
class RefusalDocument:
    refusal: RefusalEntry


def refusal_document(refusal: Refusal) -> RefusalDocument:
    return RefusalDocument(RefusalEntry(refusal.kind, refusal.reason, refusal.evidence, refusal.next_steps))


def refusal_text(refusal: Refusal) -> str:
    lines = [f"{style(f'Refused ({refusal.kind}):', 'bold', 'red')} {refusal.reason}"]
    lines += [f"  {line}" for line in refusal.evidence]
    if refusal.next_steps:
        lines += ["", style("The way forward:", "bold"), *(f"  {command}" for command in refusal.next_steps)]
    return "\n".join([*lines, "", "Nothing was changed."])
