"""The old and the new order of passes that a plan calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._experiments.runnable import runnable, schedule_of
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import MODULE_OP
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.schedule import Schedule
from pipeline_planner._pipelines.steps import Evaluation, Pipeline, flatten


class Order(NamedTuple):
    """Pipelines that run one after the other."""

    pipelines: tuple[str, ...]
    schedule: Schedule
    idle_flags: tuple[str, ...]  # those that were set and that none of these pipelines reads


@dataclass(frozen=True)
class Side:
    """The tree before or after a plan. Its passes are named as the tool knows them, on both sides."""

    project: Project
    flags: Mapping[str, str]
    options: Mapping[str, str]
    tool_names: Mapping[str, str]  # for each flag that the tool knows by another name

    def evaluate(self, pipeline: Pipeline) -> Evaluation:
        """Evaluates a pipeline under those of the settings that it reads."""
        read = self._settings_read([pipeline])
        flags, options = ({k: v for k, v in given.items() if k in read} for given in (self.flags, self.options))
        return pipelines(self.project).evaluate(pipeline, flags, options)

    def text(self, pipeline: Pipeline) -> str:
        return self._renamed(schedule_of(self.project, self.evaluate(pipeline))).text

    def option_names(self, chosen: Sequence[Pipeline]) -> set[str]:
        evaluations = [pipelines(self.project).symbolic(pipeline) for pipeline in chosen]
        read = {setting.ref.name for each in evaluations for setting in each.settings if setting.ref.kind != "flag"}
        return read.union(*(each.options for each in evaluations))

    def order(self, chosen: Sequence[Pipeline]) -> Order:
        parts = [self._renamed(runnable(self.project, self.evaluate(pipeline))) for pipeline in chosen]
        anchors = sorted({part.anchor for part in parts}) or [MODULE_OP]
        if len(anchors) > 1:
            raise InputError(f"these pipelines cannot follow each other: they run on {' and on '.join(anchors)}")
        passes = tuple(entry for part in parts for entry in part.passes)
        idle = tuple(sorted(self.flags.keys() - self._settings_read(chosen)))
        return Order(tuple(pipeline.name for pipeline in chosen), Schedule(anchors[0], passes), idle)

    def registered(self) -> dict[str, Pipeline]:
        return {pipeline.name: pipeline for pipeline in pipelines(self.project).all if pipeline.kind == "registered"}

    def stages(self, driver: Pipeline) -> list[Pipeline]:
        """The outermost registered pipelines that `driver` calls, in order."""
        by_builder = {p.builder: p for p in self.registered().values() if p.builder != driver.builder}
        steps = (placed.step for placed in flatten(self.evaluate(driver).steps))
        chains = (step.chain for step in steps if step.runs is not False)
        called = (next((by_builder[c.function] for c in chain if c.function in by_builder), None) for chain in chains)
        return list(dict.fromkeys(filter(None, called)))

    def _settings_read(self, chosen: Sequence[Pipeline]) -> set[str]:
        index = pipelines(self.project)
        return {setting.ref.name for pipeline in chosen for setting in index.symbolic(pipeline).settings}

    def _renamed(self, schedule: Schedule) -> Schedule:
        names = self.tool_names
        return schedule.with_passes(entry._replace(flag=names.get(entry.flag, entry.flag)) for entry in schedule.passes)


def orders(old: Side, new: Side, names: Sequence[str]) -> tuple[Order, Order]:
    """The named pipelines on each side. With none named, the stretch of the compiler that the plan changes."""
    before, after = (_named(old, new, names), _named(new, old, names)) if names else _changed_stages(old, new)
    known = old.option_names(before) | new.option_names(after)
    if (before or after) and (unknown := sorted(old.options.keys() - known)):
        raise InputError(f"no pipeline that runs here has the option {unknown[0]!r}{did_you_mean(unknown[0], known)}")
    return old.order(before), new.order(after)


def _named(side: Side, other: Side, names: Sequence[str]) -> list[Pipeline]:
    """A pipeline that only the other side has, as after a split, is passed over."""
    found = []
    for name in names:
        try:
            found.append(pipelines(side.project).find(name))
        except InputError:
            pipelines(other.project).find(name)
    return found


def _changed_stages(old: Side, new: Side) -> tuple[list[Pipeline], list[Pipeline]]:
    """Returns the stages from the first stage that changes to the last: a call that moves between stages changes
    both."""
    index, successors = pipelines(old.project), new.registered()
    affected = [p for p in index.affected_by(new.project.changed) if p.kind == "registered" and p.name in successors]
    for driver in sorted(affected, key=lambda p: -sum(1 for _ in flatten(index.symbolic(p).steps))):
        successor = successors[driver.name]
        before, after = old.stages(driver), new.stages(successor)
        for end in (0, -1):
            while before and after and old.text(before[end]) == new.text(after[end]):
                del before[end], after[end]
        if before or after:
            return before, after
        if old.text(driver) != new.text(successor):
            return [driver], [successor]
    return [], []
