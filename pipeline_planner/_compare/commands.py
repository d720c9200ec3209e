"""What differs between the passes that two commands run, or one command at two revisions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from pipeline_planner._compare.sentences import step_clauses
from pipeline_planner._compare.sequences import StepChange, compare_steps
from pipeline_planner._pipelines.driver.run import CommandRun, DriverCall, Place
from pipeline_planner._pipelines.steps import PipelineStep


class PlaceChange(NamedTuple):
    """The changes to one phase, back end and strategy."""

    phase: str
    backend: str
    strategy: str
    steps: tuple[StepChange, ...]
    is_whole: bool
    """Whether only one side has this place."""

    @property
    def place(self) -> Place:
        return Place(self.phase, self.backend, self.strategy)


def compare_runs(before: CommandRun, after: CommandRun, renamed: Mapping[str, str]) -> list[PlaceChange]:
    """Compares the calls that are not off. `renamed` gives the new flags of renamed passes."""
    # Two commands for one back end each are compared back end with back end.
    backends = dict(zip(before.backends, after.backends, strict=True)) if _have_one_backend(before, after) else {}
    old, new = _by_place(before, backends), _by_place(after, {})
    phases = list(dict.fromkeys(call.place.phase for call in (*after.calls, *before.calls)))
    places = sorted(new | old, key=lambda place: phases.index(place.phase))
    changes = ((p, compare_steps(old.get(p, ()), new.get(p, ()), renamed, {})) for p in places)
    return [PlaceChange(*p, tuple(steps), p not in old or p not in new) for p, steps in changes if steps]


def place_name(place: Place) -> str:
    return " > ".join(filter(None, place)) or "the pipeline"


def change_sentence(change: PlaceChange) -> str:
    return f"{place_name(change.place)} {'; '.join(step_clauses(change.steps))}"


def _have_one_backend(*runs: CommandRun) -> bool:
    return all(len(run.backends) == 1 for run in runs)


def _by_place(run: CommandRun, backends: Mapping[str, str]) -> dict[Place, list[PipelineStep]]:
    found = defaultdict(list)
    for call in run.calls:
        if call.runs is not False:
            backend = call.place.backend
            found[call.place._replace(backend=backends.get(backend, backend))].append(_nested(call))
    return dict(found)


def _nested(call: DriverCall) -> PipelineStep:
    """The call alone, in its nests. Under a strategy, the test for that strategy goes without saying."""
    step = call.step._replace(children=(), guard=call.guard)
    for ops in reversed(call.nests):
        step = PipelineStep("nest", "", step.location, children=(step,), ops=ops)
    return step
