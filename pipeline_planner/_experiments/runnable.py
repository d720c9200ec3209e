"""Turns an evaluated pipeline into one that an `opt` tool accepts."""

from collections.abc import Iterable, Iterator

from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass, read_options
from pipeline_planner._pipelines.steps import Evaluation, PipelineStep, flatten
from pipeline_planner._pipelines.textual import omissions, textual_pass
from pipeline_planner._profiles.experiments import Experiments


def runnable(project: Project, evaluation: Evaluation) -> Schedule:
    """Makes the schedule of an evaluation, and warns of each thing that text cannot say."""
    for gap in omissions(evaluation.steps):
        project.warn(*gap)
    for placed in flatten(evaluation.steps):
        if placed.step.runs is not False and _has_no_flag(project, placed.step):
            project.warn(placed.step.location, f"{placed.step.name} is left out, since it has no flag")
    return schedule_of(project, evaluation)


def schedule_of(project: Project, evaluation: Evaluation) -> Schedule:
    """The passes that are not off, with fixed points unrolled."""
    return Schedule(evaluation.anchor, tuple(_passes(project, evaluation.steps, ())))


def _has_no_flag(project: Project, step: PipelineStep) -> bool:
    return step.origin == "tree" and step.name not in pass_index(project).by_flag


def _passes(
    project: Project, steps: Iterable[PipelineStep], nests: tuple[tuple[str, ...], ...]
) -> Iterator[ScheduledPass]:
    settings = project.profile.table(Experiments)
    for step in steps:
        if step.runs is False or step.kind in ("slot", "unknown"):
            continue
        if step.kind == "nest":
            yield from _passes(project, step.children, (*nests, step.ops))
        elif step.name in settings.unrolled_passes:
            yield from list(_passes(project, step.children, nests)) * settings.rounds
        elif not _has_no_flag(project, step):
            yield ScheduledPass(step.name, read_options(textual_pass(step), len(step.name))[0], nests, step.location)
