"""Follows one pass back through history, across its renames and moves."""

from collections.abc import Iterator

from pipeline_planner._compare import sentences
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._model.cpp.sources import words_of
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._review.suspects.code import code_changes
from pipeline_planner._review.suspects.search import Reason
from pipeline_planner._review.suspects.upstream import upstream_reasons

_OWN_SOURCE = 100
_DEFINITION = 80
_SCHEDULING = 60
_HELPER = 40
_UPSTREAM = 20
_MOVED = 10
_MOST_FOR_SIZE = 15


class PassTracker:
    def __init__(self, project: Project, found: Pass) -> None:
        self._look_at(project, found)

    def step_back(self, commit: RevisionComparison) -> Iterator[Reason]:
        found = self._pass
        if found is None:
            return
        yield from upstream_reasons(commit, [found.source or found.definition.path], _UPSTREAM)
        for change in code_changes(commit, [found]):
            weight = _OWN_SOURCE if change.is_own_source else _HELPER
            yield Reason(weight + min(change.declarations, _MOST_FOR_SIZE), change.text)
        if not self._files.isdisjoint(commit.changed) or _had_a_call(commit, found):
            yield from self._structure(commit, found)

    def _structure(self, commit: RevisionComparison, found: Pass) -> Iterator[Reason]:
        pair = next((pair for pair in commit.passes.kept if pair.after.label == found.label), None)
        self._look_at(commit.before, pair.before if pair else None)
        if pair is None:
            yield Reason(_OWN_SOURCE, f"creates `{found.label}`")
            return
        if pair.is_moved:
            yield Reason(_MOVED, sentences.move_sentence(pair).removesuffix("."))
        for redefinition in pair.redefinitions():
            yield Reason(_DEFINITION, sentences.redefinition_sentence(redefinition).removesuffix("."))
        flags = {pair.before.step_name, pair.after.step_name}
        changes = [change.about(flags) for change in commit.pipelines]
        for sentence in sentences.pipeline_sentences(change for change in changes if change.steps):
            yield Reason(_SCHEDULING, sentence.removesuffix("."))

    def _look_at(self, project: Project, found: Pass | None) -> None:
        self._pass = found
        self._files = {found.definition.path, found.source or ""} if found else set()
        """The files that define the pass, add it, or call a helper that adds it."""
        for reach in pipelines(project).reaching(found.step_name) if found else ():
            step = reach.placed.step
            self._files |= {step.location.path, *(call.location.path for call in step.chain)}


def _had_a_call(commit: RevisionComparison, found: Pass) -> bool:
    """Whether a changed file named the pass's factory before the commit, and so may have lost its last call."""
    before = commit.before
    paths = [path for path in commit.changed if path.endswith(CPP_SUFFIXES) and path in before]
    factories = [f" {factory.rpartition('::')[2]} ".encode() for factory in found.factories]
    return any(factory in words for words in words_of(before, paths).values() for factory in factories)
