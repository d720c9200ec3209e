"""What verifying a plan finds."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

CheckKind = Literal["tablegen", "compile", "symbols", "bazel_to_cmake"]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ALREADY_FAILING = "already failing"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Check:
    kind: CheckKind
    subject: str
    status: Status
    detail: str = ""  # the tool's complaint, or why the check did not run
    cached: bool = False
    step: int | None = None  # in a plan of several steps, the one after which this was checked


@dataclass(frozen=True)
class Verification:
    checks: tuple[Check, ...]

    @property
    def failed(self) -> bool:
        return self.count(Status.FAILED) > 0

    def count(self, status: Status) -> int:
        return sum(check.status is status for check in self.checks)


def status_of_failure(complaint: str, earlier_complaint: str | None) -> Status:
    """Decides whether a failure is the plan's fault. A check is already failing only if it fails without the plan too,
    and the plan adds no error to those."""
    if earlier_complaint is None or _errors(complaint) - _errors(earlier_complaint):
        return Status.FAILED
    return Status.ALREADY_FAILING


def _errors(complaint: str) -> set[str]:
    """Extracts the errors, without the places and qualifiers, which a move changes."""
    return {re.sub(r"\w+::", "", message) for message in re.findall(r"(?i)\berror: (.*)", complaint)}
