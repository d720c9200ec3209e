"""Suggestions: the candidates that were tried on an overlay and came out ahead, best first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._advice.choices import choices_for
from pipeline_planner._advice.crossings import candidates_for
from pipeline_planner._advice.pass_moves import moves_to_the_scheduling_stage
from pipeline_planner._advice.trials import Gain, WeighedPlan, gain_of, try_out
from pipeline_planner._base.naming import counted
from pipeline_planner._base.progress import progress
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import EVERY_FILE
from pipeline_planner._profiles.layers import Layers
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.request import Request
from pipeline_planner._refactor.engine.series import Series
from pipeline_planner._refactor.requests.drop_dep import DropDep
from pipeline_planner._refactor.requests.drop_include import DropInclude
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.run import check
from pipeline_planner._rules.settings import require_valid_settings


@dataclass(frozen=True)
class RankedCandidate:
    candidate: Candidate
    gain: Gain


@dataclass(frozen=True)
class Rejection:
    action: Request
    reason: str


@dataclass(frozen=True)
class Advice:
    suggestions: tuple[RankedCandidate, ...]
    rejected: tuple[Rejection, ...]
    layering_errors: int  # in the tree as it is
    unresolved: tuple[Finding, ...] = ()  # the layering findings that no suggestion removes, with their choices
    has_layer_rules: bool = True


@dataclass(frozen=True)
class Stack:
    """Suggestions as one plan, and what they gain together."""

    plan: Plan
    taken: tuple[Request, ...]
    skipped: tuple[Rejection, ...]
    gain: Gain


def suggest(project: Project) -> Advice:
    require_valid_settings(project)
    return _advice(project)


@query_of(EVERY_FILE, stored=True)
def _advice(project: Project) -> Advice:
    return _Search(project).advice()


class _Search:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._trials: dict[Request, WeighedPlan] = {}

    def advice(self) -> Advice:
        findings = check(self._project, ["layering"])
        choices = [tuple(candidates_for(self._project, finding)) for finding in findings]
        choices += [(candidate,) for candidate in moves_to_the_scheduling_stage(self._project)]
        groups = progress(_grouped(choices), "Trying moves")
        found = {each.candidate.action: each for group in groups for each in self._best(group)}
        singly = {choice.action for alternatives in choices for choice in alternatives}
        refusals = ((action, trial.refusal) for action, trial in self._trials.items() if action in singly)
        removed = {finding.key for each in found.values() for finding in each.gain.removed}
        return Advice(
            tuple(sorted(found.values(), key=_rank)),
            tuple(Rejection(action, refusal) for action, refusal in refusals if refusal),
            sum(finding.severity == "error" for finding in findings),
            tuple(self._unresolved(finding) for finding in findings if finding.key not in removed),
            bool(self._project.profile.table(Layers).rules),
        )

    def _unresolved(self, finding: Finding) -> Finding:
        obstacle, choices = choices_for(self._project, finding)
        tried = (candidate.action for candidate in candidates_for(self._project, finding))
        if action := next((action for action in tried if action in self._trials), None):
            why = (
                self._trials[action].refusal or "It works, but leaves this one, which the planner cannot prove unused."
            )
            obstacle = f"`{action}` was tried. {why}"
        return replace(finding, obstacle=obstacle, choices=choices)

    def _best(self, group: Sequence[tuple[Candidate, ...]]) -> list[RankedCandidate]:
        """One suggestion for the whole group if that works, or else for as much of it as does."""
        if len(group) > 1 and (whole := self._first_that_works([_joined([choice[0] for choice in group])])):
            return [whole]
        working = list(filter(None, map(self._first_that_works, group)))
        if len(working) > 1 and (most := self._first_that_works([_joined([found.candidate for found in working])])):
            return [most]
        return working

    def _first_that_works(self, candidates: Iterable[Candidate]) -> RankedCandidate | None:
        for candidate in candidates:
            if candidate.action not in self._trials:
                self._trials[candidate.action] = try_out(self._project, candidate)
            if gain := self._trials[candidate.action].gain:
                return RankedCandidate(candidate, gain)
        return None


def stack(project: Project, suggestions: Sequence[RankedCandidate]) -> Stack:
    """Plans each on the tree that the ones before it leave, and passes over any that no longer helps there."""
    series, taken, skipped = Series(project), [], []
    for suggestion in progress(suggestions, "Stacking"):
        trial = try_out(series.project, suggestion.candidate, in_full=True)
        if trial.plan:
            series = series.then(trial.plan)
            taken.append(suggestion.candidate.action)
        else:
            skipped.append(Rejection(suggestion.candidate.action, trial.refusal))
    plan = series.plan(f"Apply {counted(len(taken), 'suggestion')}")
    return Stack(plan, tuple(taken), tuple(skipped), gain_of(project, plan))


def best(suggestions: Sequence[RankedCandidate], count: int | None) -> list[RankedCandidate]:
    """The first `count`, or else those that remove errors."""
    return [found for found in suggestions if found.gain.errors] if count is None else list(suggestions[:count])


def _rank(suggestion: RankedCandidate) -> tuple[bool, float, str]:
    return not suggestion.gain.errors, -suggestion.gain.score, str(suggestion.candidate.action)


def _grouped(choices: Iterable[tuple[Candidate, ...]]) -> list[list[tuple[Candidate, ...]]]:
    """Dropping one header or dep in several places is one suggestion."""
    groups: dict[object, list[tuple[Candidate, ...]]] = defaultdict(list)
    for choice in dict.fromkeys(filter(None, choices)):
        match choice[0].action:
            case DropInclude(header=dropped) | DropDep(dep=dropped):
                groups[dropped].append(choice)
            case _:
                groups[choice].append(choice)
    return list(groups.values())


def _joined(drops: Sequence[Candidate]) -> Candidate:
    first = drops[0].action
    assert isinstance(first, DropInclude | DropDep)
    places = tuple(place for drop in drops if isinstance(drop.action, type(first)) for place in drop.action.places)
    return Candidate(replace(first, places=places), drops[0].why)
