"""The old and the new order of passes that a plan calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._experiments.runnable import runnable
from pipeline_planner._experiments.schedule import Schedule
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline, flatten


class Order(NamedTuple):
    """Pipelines that run one after the other."""

    pipelines: tuple[str, ...]
    schedule: Schedule


@dataclass
class Side:
    """The tree before or after a plan. Flags are named as the tool knows them, on both sides."""

    project: Project
    flags: Mapping[str, str]
    options: Mapping[str, str]
    tool_names: Mapping[str, str]  # for each flag that the tool knows by another name
    _schedules: dict[Pipeline, Schedule] = field(default_factory=dict)

    def schedule(self, pipeline: Pipeline) -> Schedule:
        """Of the settings, each pipeline gets those that it reads."""
        if pipeline not in self._schedules:
            index = pipelines(self.project)
            read = {setting.ref.name for setting in index.symbolic(pipeline).settings}
            flags, options = ({k: v for k, v in given.items() if k in read} for given in (self.flags, self.options))
            found = runnable(self.project, index.evaluate(pipeline, flags, options))
            renamed = (entry._replace(flag=self.tool_names.get(entry.flag, entry.flag)) for entry in found.passes)
            self._schedules[pipeline] = found.with_passes(renamed)
        return self._schedules[pipeline]

    def option_names(self, chosen: Sequence[Pipeline]) -> set[str]:
        evaluations = [pipelines(self.project).symbolic(pipeline) for pipeline in chosen]
        read = {setting.ref.name for each in evaluations for setting in each.settings if setting.ref.kind != "flag"}
        return read.union(*(each.options for each in evaluations))

    def order(self, chosen: Sequence[Pipeline]) -> Order:
        parts = [self.schedule(pipeline) for pipeline in chosen]
        anchors = sorted({part.anchor for part in parts}) or ["builtin.module"]
        if len(anchors) > 1:
            raise InputError(f"these pipelines cannot follow each other: they run on {' and on '.join(anchors)}")
        passes = tuple(entry for part in parts for entry in part.passes)
        return Order(tuple(pipeline.name for pipeline in chosen), Schedule(anchors[0], passes))

    def registered(self) -> dict[str, Pipeline]:
        return {pipeline.name: pipeline for pipeline in pipelines(self.project).all if pipeline.kind == "registered"}

    def stages(self, driver: Pipeline) -> list[Pipeline]:
        """The outermost registered pipelines that `driver` calls, in order."""
        by_builder = {p.builder: p for p in self.registered().values() if p.builder != driver.builder}
        chains = (placed.step.chain for placed in flatten(pipelines(self.project).symbolic(driver).steps))
        called = (next((by_builder[c.function] for c in chain if c.function in by_builder), None) for chain in chains)
        return list(dict.fromkeys(filter(None, called)))


def orders(old: Side, new: Side, names: Sequence[str]) -> tuple[Order, Order]:
    """The named pipelines on each side. With none named, the stretch of the compiler that the plan changes."""
    before, after = (_named(old, new, names), _named(new, old, names)) if names else _changed_stretch(old, new)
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


def _changed_stretch(old: Side, new: Side) -> tuple[list[Pipeline], list[Pipeline]]:
    """From the first stage that changes to the last: a call that moves between stages changes both."""
    index, successors = pipelines(old.project), new.registered()
    affected = [p for p in index.affected_by(new.project.changed) if p.kind == "registered" and p.name in successors]
    for driver in sorted(affected, key=lambda p: -sum(1 for _ in flatten(index.symbolic(p).steps))):
        successor = successors[driver.name]
        before, after = old.stages(driver), new.stages(successor)
        for end in (0, -1):
            while before and after and old.schedule(before[end]).text == new.schedule(after[end]).text:
                del before[end], after[end]
        if before or after:
            return before, after
        if old.schedule(driver).text != new.schedule(successor).text:
            return [driver], [successor]
    return [], []
