"""Shrinks a failing list of passes with no rebuild, through the environment variable that skips passes by name."""

import os
import shlex
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._experiments.opt_tool import ToolRun, require_inputs, run_program
from pipeline_planner._experiments.reducing import Reduction, Symptom, command_words, located, shrink_until
from pipeline_planner._experiments.shrinking import Indexes
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import Pipelines, pipelines
from pipeline_planner._pipelines.lists.index import ListPipelines, can_be_skipped
from pipeline_planner._pipelines.schedule import ScheduledPass
from pipeline_planner._pipelines.steps import Pipeline, PipelineStep
from pipeline_planner._profiles.lists import ListConvention


def reduce_list(
    project: Project,
    name: str,
    source: Path | None,
    variables: Mapping[str, str],
    symptom: Symptom,
    timeout: float,
    time_limit: float,
) -> Reduction:
    """Finds the names that must stay enabled for the failure to show. `symptom.test` is the command that compiles."""
    index = pipelines(project)
    pipeline = index.find(name)
    variable = project.profile.table(ListConvention).disabling_variable
    if not (isinstance(index, ListPipelines) and index.disabling):
        raise InputError(f"this revision has no {variable or 'variable'} to skip passes with, so they take a rebuild")
    if symptom.test is None:
        raise InputError("give the command that shows the failure with --test")
    require_inputs([source] if source else [])
    command = [*command_words(symptom.test), *([str(source)] if source else [])]
    already = [each for each in variables.get(variable, os.environ.get(variable, "")).split(",") if each]
    steps = list(_reached(index, pipeline, [pipeline]))
    named = [step for step in steps if step.name in pass_index(project).by_flag and can_be_skipped(step)]
    # Passes that seem to be off are tried too, since the build and the device may not be the usual ones.
    candidates = list(dict.fromkeys(step.name for step in named if step.name not in already))

    def environment(kept: Indexes) -> dict[str, str]:
        skipped = (each for position, each in enumerate(candidates) if position not in kept)
        return {**variables, variable: ",".join((*already, *skipped))}

    def run(kept: Indexes, seconds: float) -> ToolRun:
        return run_program(command, seconds, environment(kept))

    deadline = time.monotonic() + time_limit
    whole = run(tuple(range(len(candidates))), min(timeout, time_limit))
    if not _shows_failure(symptom, whole):
        expected = "exit with 0" if symptom.error is None else f"fail with {symptom.error!r}"
        outcome = "runs out of time" if whole.status is None else f"does not {expected}"
        raise InputError(f"there is nothing to reduce: with every pass, `{symptom.test}` {outcome}")
    kept, runs, minimal = shrink_until(
        deadline, timeout, len(candidates), run, lambda _, outcome: _shows_failure(symptom, outcome)
    )
    needed = [candidates[position] for position in kept]
    first_added = {step.name: step.location for step in reversed(named)}
    warnings = [
        f"{step.location}: `{step.name}` is not known by name, so it ran every time"
        for step in steps
        if step.name not in pass_index(project).by_flag
    ]
    if not needed:
        warnings.append(f"skipping every pass changed nothing; is the program built from a revision with {variable}?")
    assignments = (f"{key}={shlex.quote(value)}" for key, value in environment(kept).items())
    return Reduction(
        failure=f"`{symptom.test}` succeeds" if symptom.error is None else symptom.error,
        passes=tuple(located(project, ScheduledPass(flag, added_at=first_added[flag])) for flag in needed),
        started_with=len(candidates),
        runs=1 + runs,
        minimal=minimal,
        pipeline=",".join(needed),
        command=" ".join((*assignments, shlex.join(command))),
        warnings=tuple(warnings),
    )


def _shows_failure(symptom: Symptom, run: ToolRun) -> bool:
    return run.succeeded if symptom.error is None else not run.succeeded and symptom.error in run.stdout + run.stderr


def _reached(index: Pipelines, pipeline: Pipeline, seen: list[Pipeline]) -> Iterator[PipelineStep]:
    """A pipeline's steps, each followed by those that it runs from inside itself."""
    for step in index.symbolic(pipeline).steps:
        yield step
        for inner in index.behind(step):
            if inner not in seen:
                seen.append(inner)
                yield from _reached(index, inner, seen)
