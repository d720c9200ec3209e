"""What a rule reports, and the identity by which one finding is recognised in two revisions."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pipeline_planner._base.commands import Call

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Evidence(NamedTuple):
    """One fact behind a finding, at the place where a reader can confirm it."""

    path: str
    line: int
    text: str


class Key(NamedTuple):
    """A rule and what its finding is about. Refusals, reviews, baselines and fingerprints all match by it."""

    rule: str
    identity: tuple[str, ...]

    def followed(self, renames: Mapping[str, str]) -> "Key":
        """The key after `renames`, which maps old paths, labels and flags to new ones."""
        return Key(self.rule, tuple(renames.get(part, part) for part in self.identity))

    @property
    def fingerprint(self) -> str:
        joined = "\0".join((self.rule, *self.identity))
        return hashlib.sha256(joined.encode("utf-8", "surrogateescape")).hexdigest()[:32]


@dataclass(frozen=True)
class Finding:
    """One fault, at the line to change."""

    rule: str
    severity: Severity
    path: str
    line: int
    subject: str
    """The include, dep label, file name, flag or variable, as written."""
    message: str
    evidence: tuple[Evidence, ...] = ()
    identity: tuple[str, ...] = ()
    """What the finding is about, never a line number; `(path, subject)` if left empty.

    Give each path (from the repository root), full label and flag as a part of its own, so that it can be followed
    through a move.
    """
    serves: tuple[tuple[str, ...], ...] = ()
    """The identities of this rule's findings on the includes that need a dep. Only a finding on a dep has any."""
    replacement: str | None = None
    """The text that should stand in place of `subject`, where that is evident."""
    symbols: tuple[str, ...] = ()
    """The qualified names that cause the finding."""
    remedy: str | None = None
    """A command that removes the finding."""
    obstacle: str | None = None
    """Why no command removes it."""
    choices: tuple[str, ...] = ()
    """What a person can do then, a sentence each."""

    @property
    def key(self) -> Key:
        return Key(self.rule, self.identity or (self.path, self.subject))


def reading_order(finding: Finding) -> tuple[int, str, int, str, str]:
    """A sort key: the gravest first, then by place."""
    return SEVERITIES.index(finding.severity), finding.path, finding.line, finding.rule, finding.subject


def command_line(*arguments: str) -> str:
    """A `planner` command that can be pasted into a shell."""
    return str(Call(arguments))
