"""What a review says about one finding."""

from dataclasses import dataclass

from pipeline_planner._rules.finding import Severity


@dataclass(frozen=True)
class Suggestion:
    """The text that should replace the lines from `first_line` to `last_line`; empty to delete them."""

    first_line: int
    last_line: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Remark:
    path: str
    line: int
    rule: str
    severity: Severity
    subject: str
    message: str
    fingerprint: str
    """The same for one finding in every push to a pull request."""
    evidence: tuple[str, ...] = ()
    suggestion: Suggestion | None = None
    command: str | None = None
    """A command that removes the finding."""
