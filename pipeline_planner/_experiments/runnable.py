"""Turns an evaluated pipeline into one that an `opt` tool accepts."""

from collections.abc import Iterable, Iterator

from pipeline_planner._experiments.schedule import Schedule, ScheduledPass, read_options
from pipeline_planner._model.passes import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.steps import Evaluation, Step
from pipeline_planner._pipelines.textual import omissions, textual_pass
from pipeline_planner._profiles.experiments import Experiments


def runnable(project: Project, evaluation: Evaluation) -> Schedule:
    """The passes that are not off, with fixed points unrolled. What text cannot say becomes the project's warnings."""
    for gap in omissions(evaluation.steps):
        project.warn(*gap)
    return Schedule(evaluation.anchor, tuple(_passes(project, evaluation.steps, ())))


def _passes(project: Project, steps: Iterable[Step], nests: tuple[tuple[str, ...], ...]) -> Iterator[ScheduledPass]:
    settings = project.profile.table(Experiments)
    for step in steps:
        if step.runs is False or step.kind in ("slot", "unknown"):
            continue
        if step.kind == "nest":
            yield from _passes(project, step.children, (*nests, step.ops))
        elif step.name in settings.unrolled_passes:
            yield from list(_passes(project, step.children, nests)) * settings.rounds
        elif step.origin == "tree" and step.name not in pass_index(project).by_flag:
            project.warn(step.location, f"{step.name} is left out, since it has no flag")
        else:
            yield ScheduledPass(step.name, read_options(textual_pass(step), len(step.name))[0], nests, step.location)
