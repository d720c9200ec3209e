"""Turns an evaluated pipeline into one that an `opt` tool accepts."""

from collections.abc import Iterable, Iterator

from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import MODULE_OP
from pipeline_planner._pipelines.registered import is_registered
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass, read_options
from pipeline_planner._pipelines.steps import Evaluation, PipelineStep, flatten
from pipeline_planner._pipelines.textual import omissions, textual_pass
from pipeline_planner._profiles.experiments import Experiments


def runnable(project: Project, evaluation: Evaluation) -> Schedule:
    """Makes the schedule of an evaluation, and warns of each thing that text cannot say."""
    for gap in omissions(evaluation.steps):
        project.warn(*gap)
    return schedule_of(project, evaluation)


def runnable_text(project: Project, evaluation: Evaluation) -> str:
    """A pipeline that the tree's own `opt` tool accepts for a module. Each pass that it cannot take is left out, with a
    warning."""
    schedule, left_out = runnable(project, evaluation), set()
    for step in (placed.step for placed in flatten(evaluation.steps) if placed.step.runs is not False):
        if step.kind != "pass":
            continue
        is_own = step.origin == "tree"
        known = step.name in pass_index(project).by_flag if is_own else is_registered(project, step.name, step.factory)
        if known is False:
            left_out.add(step.name)
            cause = "it has no flag" if is_own else "the tree does not register it"
            project.warn(step.location, f"{step.name} is left out, since {cause}; so this is not the whole pipeline")
        elif known is None and step.origin == "upstream":
            project.warn(step.location, f"it is not known whether the tree registers {step.name}")
    ops, parents = [schedule.anchor], project.profile.table(Experiments).parents
    while ops[0] != MODULE_OP:
        ops.insert(0, MODULE_OP if (parent := parents.get(ops[0], MODULE_OP)) in ops else parent)
    outer = tuple((op,) for op in ops[1:])
    kept = (entry._replace(nests=(*outer, *entry.nests)) for entry in schedule.passes if entry.flag not in left_out)
    return Schedule(MODULE_OP, tuple(kept)).text


def schedule_of(project: Project, evaluation: Evaluation) -> Schedule:
    """The passes that are not off, with fixed points unrolled."""
    return Schedule(evaluation.anchor, tuple(_passes(project, evaluation.steps, ())))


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
        else:
            yield ScheduledPass(step.name, read_options(textual_pass(step), len(step.name))[0], nests, step.location)
