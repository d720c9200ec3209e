"""Follows a pipeline, the pipelines that its passes run, and those passes back through history."""

from collections.abc import Iterator

from pipeline_planner._compare import sentences
from pipeline_planner._compare.pipelines import PipelineChange
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._compare.sequences import ORDER_KINDS
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline, flatten
from pipeline_planner._review.suspects import weights
from pipeline_planner._review.suspects.code import code_changes
from pipeline_planner._review.suspects.search import Reason
from pipeline_planner._review.suspects.upstream import upstream_reasons


class PipelineTracker:
    def __init__(self, project: Project, pipeline: Pipeline) -> None:
        self._look_at(project, pipeline)

    def step_back(self, commit: RevisionComparison) -> Iterator[Reason]:
        if self._pipeline is None:
            return
        sources = {found.source for found in self._passes.values() if found.source}
        yield from upstream_reasons(commit, {self._pipeline.location.path, *sources}, weights.UPSTREAM)
        for change in code_changes(commit, self._passes.values()):
            weight = (weights.OWN_SOURCE if change.is_own_source else weights.HELPER) + min(
                change.declarations, weights.MOST_FOR_SIZE
            )
            yield Reason(weight if self._running.intersection(change.flags) else weights.OFF_BY_DEFAULT, change.text)
        if not self._files.isdisjoint(commit.changed):
            yield from self._structure(commit)

    def _structure(self, commit: RevisionComparison) -> Iterator[Reason]:
        comparer = commit.pipeline_comparer
        earlier = {new: old for old, new in comparer.pairing().pairs}
        tracked, passes, running = self._tracked, self._passes, self._running
        self._look_at(commit.before, earlier.get(tracked[0]))
        running = running | self._running
        if self._pipeline is None:
            yield Reason(weights.OTHER_PASSES, f"creates `{tracked[0].name}`")
            return
        for pipeline in tracked:
            change = comparer.change(earlier[pipeline], pipeline) if pipeline in earlier else None
            if change and (change.steps or change.defaults):
                yield Reason(_weight(change, running), f"`{pipeline.name}` {sentences.what_changed(change)}")
        for redefinition in commit.passes.redefined:
            if redefinition.flag in passes:
                weight = weights.of_redefinition(redefinition)
                text = sentences.redefinition_sentence(redefinition).removesuffix(".")
                yield Reason(weight if redefinition.flag in running else weights.OFF_BY_DEFAULT, text)

    def _look_at(self, project: Project, pipeline: Pipeline | None) -> None:
        self._pipeline = pipeline
        self._tracked = [pipeline] if pipeline else []
        self._passes: dict[str, Pass] = {}
        self._running: set[str] = set()
        """The steps that are not off by default."""
        self._files: set[str] = set()
        """The files that the pipeline depends on. While none of these changes, neither does the rest of this state."""
        index, by_flag = pipelines(project), pass_index(project).by_flag
        for tracked in self._tracked:
            evaluation = index.evaluate(tracked)
            self._files |= {tracked.location.path, *evaluation.files}
            for step, *_ in flatten(evaluation.steps):
                if step.runs is not False:
                    self._running.add(step.name)
                if step.name in by_flag and step.name not in self._passes:
                    self._passes[step.name] = found = by_flag[step.name]
                    self._files.add(found.definition.path)
                self._tracked += [inner for inner in index.behind(step) if inner not in self._tracked]


def _weight(change: PipelineChange, running: set[str]) -> int:
    """A change that shows only with a flag set is the least likely cause."""
    steps = [step for step in change.steps if step.step in running]
    if not steps and not change.defaults:
        return weights.OFF_BY_DEFAULT
    other_passes = any(step.kind in ORDER_KINDS for step in steps)
    return (weights.OTHER_PASSES if other_passes else weights.OTHER_CONDITIONS) + min(len(steps), weights.MOST_FOR_SIZE)
