"""Stacks refactorings: each is planned on the tree that the ones before it would leave."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pipeline_planner._edits.changes import ChangeSet, compose
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan


@dataclass(frozen=True)
class Series:
    """The plans so far. Adding one gives a new series, so a step that turns out badly is simply not kept."""

    base: Project
    parts: tuple[Plan, ...] = ()
    changes: ChangeSet = field(default_factory=ChangeSet)
    _overlaid: Project | None = None

    @property
    def project(self) -> Project:
        """The tree after every part, on which to plan the next."""
        return self._overlaid or self.base

    def then(self, plan: Plan) -> "Series":
        """The series with `plan`, which was made on `project`, at its end."""
        changes = compose(self.changes, plan.changes)
        return Series(self.base, (*self.parts, *(plan.parts or [plan])), changes, self.base.with_changes(changes))

    def plan(self, title: str) -> Plan:
        """One plan for the whole. A series of one is that one."""
        if len(self.parts) == 1:
            return self.parts[0]
        return Plan(
            title=title,
            steps=tuple(step for part in self.parts for step in part.steps),
            changes=self.changes,
            warnings=tuple(dict.fromkeys(warning for part in self.parts for warning in part.warnings)),
            effects=tuple(effect for part in self.parts for effect in part.effects),
            renamed_flags=_chained(part.renamed_flags for part in self.parts),
            changes_order=any(part.changes_order for part in self.parts),
            new_findings=tuple(finding for part in self.parts for finding in part.new_findings),
            parts=self.parts,
        )


def _chained(renames: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """From each name's first spelling to its last."""
    total: dict[str, str] = {}
    for step in renames:
        fresh = {old: new for old, new in step.items() if old not in total.values()}
        total = fresh | {old: step.get(new, new) for old, new in total.items()}
    return {old: new for old, new in total.items() if old != new}
