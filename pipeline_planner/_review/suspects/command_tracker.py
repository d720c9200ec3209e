"""Follows all that a command line can run back through history."""

from collections.abc import Collection, Iterator, Mapping

from pipeline_planner._base.errors import InputError
from pipeline_planner._compare import sentences
from pipeline_planner._compare.commands import PlaceChange, change_sentence, compare_runs
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._compare.sequences import ORDER_KINDS
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.driver.run import CommandRun, Place, command_run
from pipeline_planner._review.suspects import weights
from pipeline_planner._review.suspects.code import code_changes, is_code_edited
from pipeline_planner._review.suspects.search import Reason
from pipeline_planner._review.suspects.upstream import upstream_reasons

# Added for a change that comes before the error in its phase, and again for one to the pass that reports it.
_NEAR = 100
_REPORTER = 60
# A change after the error's last chance to be reported is unlikely to cause it.
_LATER = 1


class _Order:
    """Where a run's passes are, in relation to those that report the error."""

    def __init__(self, run: CommandRun, reporters: Collection[str]) -> None:
        self.run = run
        self.reporters = reporters
        calls = [(call.place, call.step.name) for call in run.calls if call.runs is not False]
        self.first = {call: position for position, call in reversed(list(enumerate(calls)))}
        self._errors = {place: position for position, (place, flag) in enumerate(calls) if flag in reporters}

    def weigh(self, weight: int, flags: Collection[str], place: Place | None = None) -> int:
        """Weighs a change to some passes, in one place or in all, by the nearest of their calls to the error."""
        calls = [(p, position) for (p, flag), position in self.first.items() if flag in flags and place in (None, p)]
        if not self._errors or not calls:
            return weight
        earlier = [(p, error) for p, position in calls for error, last in self._errors.items() if position <= last]
        is_near = any(p.phase == error.phase and p.backend in ("", error.backend) for p, error in earlier)
        return weight + is_near * _NEAR if earlier else _LATER


class CommandTracker:
    def __init__(self, project: Project, flags: Mapping[str, str], run: CommandRun, reporters: Collection[str]) -> None:
        """`run` is what the flags give in `project`, and `reporters` are the passes that may report the error."""
        self._flags = dict(flags)
        self._look_at(project, _Order(run, reporters))

    def step_back(self, commit: RevisionComparison) -> Iterator[Reason]:
        order = self._order
        sources = {found.source for found in self._passes.values() if found.source}
        yield from upstream_reasons(commit, sources, weights.UPSTREAM)
        for change in code_changes(commit, self._passes.values()):
            weight = weights.OWN_SOURCE if change.is_own_source else weights.HELPER
            weight = order.weigh(weight + min(change.declarations, weights.MOST_FOR_SIZE), change.flags)
            is_reporter = change.is_own_source and any(flag in order.reporters for flag in change.flags)
            yield Reason(weight + is_reporter * _REPORTER, change.text)
        for backend, path in order.run.backends.items():
            if is_code_edited(commit, path):
                yield Reason(weights.HELPER, f"edits the file of the back end `{backend}`, `{path}`")
        if not self._files.isdisjoint(commit.changed):
            yield from self._structure(commit)

    def _structure(self, commit: RevisionComparison) -> Iterator[Reason]:
        old_flags, old_passes = _inverse(commit.flags.renamed), _inverse(commit.passes.renamed_flags)
        self._flags = {old_flags.get(name, name): value for name, value in self._flags.items()}
        after = self._order
        try:
            before = _Order(command_run(commit.before, self._flags), [old_passes.get(f, f) for f in after.reporters])
        except InputError as error:
            yield Reason(weights.OTHER_CONDITIONS, f"before it, the command cannot be followed: {error}")
            self._files.clear()
            return
        for change in compare_runs(before.run, after.run, commit.passes.renamed_flags):
            yield Reason(_weight(change, before, after), change_sentence(change))
        for redefinition in commit.passes.redefined:
            if redefinition.flag in self._passes:
                text = sentences.redefinition_sentence(redefinition).removesuffix(".")
                yield Reason(after.weigh(weights.of_redefinition(redefinition), [redefinition.flag]), text)
        self._look_at(commit.before, before)

    def _look_at(self, project: Project, order: _Order) -> None:
        self._order = order
        by_flag = pass_index(project).by_flag
        self._passes = {flag: by_flag[flag] for _, flag in order.first if flag in by_flag}
        self._files: set[str] = {*order.run.evaluation.files, *(each.definition.path for each in self._passes.values())}
        """While none of these files changes, neither does the rest of this state."""


def _weight(change: PlaceChange, before: _Order, after: _Order) -> int:
    other_passes = any(step.kind in ORDER_KINDS for step in change.steps)
    weight = weights.OTHER_PASSES if other_passes else weights.OTHER_CONDITIONS
    weight += min(len(change.steps), weights.MOST_FOR_SIZE)
    sides = ((before if step.kind == "removed" else after, step.step) for step in change.steps)
    return max(order.weigh(weight, [flag], change.place) for order, flag in sides)


def _inverse(names: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in names.items()}
