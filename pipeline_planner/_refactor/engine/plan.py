"""A finished refactoring that has not been applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._rules.finding import Finding


@dataclass(frozen=True)
class Step:
    what: str
    why: str


@dataclass(frozen=True)
class Plan:
    title: str  # imperative, so that it can be a commit's subject
    steps: tuple[Step, ...]
    changes: ChangeSet
    warnings: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()  # what the comparison with the overlaid tree found, a sentence each
    renamed_flags: Mapping[str, str] = field(default_factory=dict)
    changes_order: bool = False  # whether some pipeline runs other passes, or runs them in another order
    new_findings: tuple[Finding, ...] = field(default=(), compare=False)  # a saved plan has them only as warnings
    parts: tuple["Plan", ...] = ()  # the plans that this one stacks, each made on the result of the one before
