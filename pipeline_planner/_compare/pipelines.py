"""Pipelines that run other passes, in another order or under other conditions."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from pipeline_planner._compare.flags import DefaultChange
from pipeline_planner._compare.pairing import MatchKey, Pairing, pair_up, same
from pipeline_planner._compare.sequences import ORDER_KINDS, StepChange, StepChangeKind, compare_steps
from pipeline_planner._model.cpp.sources import files_mentioning, outlines
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Evaluation, Pipeline, flatten
from pipeline_planner._pipelines.terms import Ref, Term, describe


@dataclass(frozen=True)
class PipelineChange:
    """The changes to one pipeline. `before` is None for a new pipeline, which gains all its passes, and `after` for a
    deleted one."""

    before: Pipeline | None
    after: Pipeline | None
    steps: tuple[StepChange, ...]
    defaults: tuple[DefaultChange, ...]
    """The changed defaults of the flags, options and parameters that its steps depend on."""

    @property
    def pipeline(self) -> Pipeline:
        latest = self.after or self.before
        assert latest
        return latest

    @property
    def changes_order(self) -> bool:
        return any(change.kind in ORDER_KINDS for change in self.steps)

    @property
    def depth(self) -> int:
        """How many helpers lie between the pipeline and its changes."""
        return max((len(change.through) for change in self.steps), default=0)

    def about(self, flags: Collection[str]) -> "PipelineChange":
        """Narrows the change to these passes."""
        return replace(self, steps=tuple(change for change in self.steps if change.step in flags), defaults=())

    def flags(self, kind: StepChangeKind) -> tuple[str, ...]:
        """The passes with this kind of change. One more call of a pass that already ran counts as added."""
        return tuple(dict.fromkeys(change.step for change in self.steps if change.kind == kind and change.is_pass))


class PipelineComparer:
    def __init__(
        self,
        before: Project,
        after: Project,
        moves: Mapping[str, str],
        renamed_passes: Mapping[str, str],
        renamed_flags: Mapping[str, str],
    ) -> None:
        self._old, self._new = pipelines(before), pipelines(after)
        self._is_new = cache(lambda word: _is_new_enumerator(before, after, word))
        self._moves = moves
        self._passes = renamed_passes
        self._settings: dict[Ref, Term] = {Ref("flag", old): Ref("flag", new) for old, new in renamed_flags.items()}

    def pairing(self) -> Pairing[Pipeline]:
        match_keys: list[MatchKey[Pipeline]] = [
            (
                lambda p: (_identity(p), self._moves.get(p.location.path, p.location.path)),
                lambda p: (_identity(p), p.location.path),
            ),
            same(lambda p: (_identity(p), p.name)),
            same(_identity),
            same(lambda p: (p.kind, p.builder)),
            same(lambda p: (p.kind, p.builder.rpartition("::")[2])),
            (
                lambda p: _content(self._old.symbolic(p), self._passes),
                lambda p: _content(self._new.symbolic(p), {}),
            ),
        ]
        return pair_up(self._old.all, self._new.all, match_keys)

    def changes(self, changed: Collection[str]) -> tuple[PipelineChange, ...]:
        """Finds the pipelines that changed. Only the pipelines that read one of the `changed` files are evaluated."""
        old, new = set(self._old.affected_by(changed)), set(self._new.affected_by(changed))
        pairs, removed, added = self.pairing()
        found = [self.change(a, b) for a, b in pairs if a in old or b in new]
        found += [*(self.change(a, None) for a in removed), *(self.change(None, b) for b in added)]
        return tuple(sorted((c for c in found if c.steps or c.defaults), key=lambda change: change.pipeline.name))

    def change(self, before: Pipeline | None, after: Pipeline | None) -> PipelineChange:
        old, new = before and self._old.symbolic(before), after and self._new.symbolic(after)
        steps = compare_steps(
            old.steps if old else (), new.steps if new else (), self._passes, self._settings, self._is_new
        )
        return PipelineChange(before, after, tuple(steps), tuple(self._defaults(old, new)) if old and new else ())

    def reaching(self, flag: str) -> tuple[str, ...]:
        """The names of the later revision's pipelines that reach a pass."""
        return tuple(dict.fromkeys(reach.pipeline.name for reach in self._new.reaching(flag)))

    def _defaults(self, old: Evaluation, new: Evaluation) -> Iterable[DefaultChange]:
        earlier = {self._settings.get(setting.ref, setting.ref): setting.default for setting in old.settings}
        for setting in new.settings:
            if earlier.get(setting.ref, setting.default) != setting.default:
                yield DefaultChange(*map(describe, (setting.ref, earlier[setting.ref], setting.default)))


def _is_new_enumerator(before: Project, after: Project, name: str) -> bool:
    def is_declared(project: Project) -> bool:
        files = outlines(project, (path for path in files_mentioning(project, name) if path.endswith(HEADER_SUFFIXES)))
        return any(
            found.kind == "enum" and name in found.members for file in files.values() for found in file.declarations
        )

    is_edited = files_mentioning(before, name) != files_mentioning(after, name)
    return is_edited and not is_declared(before) and is_declared(after)


def _identity(pipeline: Pipeline) -> tuple[bool, str]:
    registered = pipeline.kind == "registered"
    return registered, pipeline.name if registered else pipeline.builder


def _content(evaluation: Evaluation, renamed: Mapping[str, str]) -> tuple[str, ...]:
    """What a renamed builder is known by."""
    flags = [renamed.get(placed.step.name, placed.step.name) for placed in flatten(evaluation.steps)]
    return (evaluation.pipeline.kind, *flags) if flags else ()
