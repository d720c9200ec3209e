"""The outcome of `planner verify` and `--verify`, as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._render.documents.encoding import document
from pipeline_planner._verify.outcome import Check, Status, Verification


@document("verify")
@dataclass(frozen=True)
class VerificationDocument:
    failed: bool
    counts: dict[str, int]
    checks: tuple[Check, ...]


def verification_document(verification: Verification) -> VerificationDocument:
    counts = {status.value: verification.count(status) for status in Status}
    return VerificationDocument(verification.failed, counts, verification.checks)
