"""Starts the search for suspects from the pipeline, pass, command or error that a user named."""

from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._compare.command_warnings import command_warnings
from pipeline_planner._compare.sentences import quoted
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.driver.command_line import read_command
from pipeline_planner._pipelines.driver.run import command_run
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._review.suspects.command_tracker import CommandTracker
from pipeline_planner._review.suspects.errors import error_sites, not_located, reporting_pass, reporting_passes
from pipeline_planner._review.suspects.pass_tracker import PassTracker
from pipeline_planner._review.suspects.pipeline_tracker import PipelineTracker
from pipeline_planner._review.suspects.search import Search, search


class Subject(NamedTuple):
    """What the user asked about: one of the first three, or the error alone."""

    pipeline: str | None = None
    pass_: str | None = None
    command: str | None = None
    error: str | None = None


def find_suspects(project: Project, good: str, bad: str, subject: Subject) -> tuple[str, Search]:
    """Returns the subject's full name, and what the search found. `project` is the commit `bad`."""
    pipeline, pass_, command, error = subject
    if command and not (pipeline or pass_):
        return "what the command runs", _search_command(project, good, bad, command, error)
    if sum(map(bool, subject)) != 1:
        raise InputError(
            "name either a pipeline with --pipeline or a pass with --pass; or give --command, --error or both"
        )
    if pipeline:
        chosen = pipelines(project).find(pipeline)
        return chosen.name, search(project, good, bad, PipelineTracker(project, chosen))
    found = pass_index(project).find(pass_) if pass_ else reporting_pass(project, error or "")
    return found.label, search(project, good, bad, PassTracker(project, found))


def _search_command(project: Project, good: str, bad: str, text: str, error: str | None) -> Search:
    command = read_command(project, text)
    run = command_run(project, command.flags)
    problems = command_warnings(project, command, run)
    sites = error_sites(project, error) if error else []
    located = [found.label for found in reporting_passes(sites)]
    reporters = [flag for flag in located if any(c.step.name == flag and c.runs is not False for c in run.calls)]
    if error and not reporters:
        cause = (
            f"the command does not run {quoted(located)}, where the error is from" if located else not_located(sites)
        )
        problems.append(f"the ranking ignores --error: {cause}")
    found = search(project, good, bad, CommandTracker(project, command.flags, run, reporters))
    return found._replace(reporters=tuple(reporters), problems=tuple(problems))
