"""The passes that each compiler flag guards or configures."""

from collections import defaultdict
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.flags import Role, flags_of_step
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.settings import flag_names
from pipeline_planner._pipelines.steps import Pipeline, flatten


class FlagEffect(NamedTuple):
    """A call of a pass that depends on a flag."""

    step: str  # the pass's flag
    role: Role
    location: Location


@query
def flag_effects(project: Project) -> dict[str, dict[FlagEffect, list[Pipeline]]]:
    """For each flag, the calls that depend on it, with the pipelines in which they do. An alias or an optimisation
    level has the calls of the flags that it sets."""
    found: dict[str, dict[FlagEffect, list[Pipeline]]] = defaultdict(lambda: defaultdict(list))
    for evaluation in pipelines(project).everything():
        names = {each.ref.name: flag_names(each) for each in evaluation.settings if each.ref.kind == "flag"}
        steps = (placed.step for placed in flatten(evaluation.steps) if names and placed.step.kind == "pass")
        for step in steps:
            setters = ((name, role) for flag, role in flags_of_step(step) for name in names.get(flag, (flag,)))
            for name, role in dict.fromkeys(setters):
                found[name][FlagEffect(step.name, role, step.location)].append(evaluation.pipeline)
    return {name: dict(effects) for name, effects in found.items()}
