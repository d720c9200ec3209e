"""What verifying a plan finds."""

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
