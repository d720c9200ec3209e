"""The file that `planner plan` reads: refactorings as the command lines that would run them one by one."""

import inspect
import shlex
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from cyclopts import App, CycloptsError

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import counted, did_you_mean
from pipeline_planner._base.progress import progress
from pipeline_planner._base.records import line_of_key, parse_toml, read_bytes, stored_text, validated
from pipeline_planner._cli.options import WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, StepOptions
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.series import Planner, Series

STEPS_VERSION = 1


@dataclass(frozen=True)
class _Contents:
    version: int
    steps: list[str]
    title: str = ""


class _Step(NamedTuple):
    location: Location
    planner: Planner


def read_steps(path: Path, app: App, allow: tuple[str, ...]) -> Planner:
    """Checks every step's usage now, and returns what plans them all."""
    contents, text = _contents(path)
    steps = []
    for index, line in enumerate(contents.steps):
        location = Location(str(path), line_of_key(text, ("steps", index)))
        try:
            steps.append(_Step(location, planner_of(shlex.split(line), app, allow)))
        except (InputError, CycloptsError, ValueError) as error:
            raise InputError(f"{location}: {error}") from error
    title = contents.title or f"Refactor in {counted(len(steps), 'step')}"
    return lambda project: _stacked(project, steps).plan(title)


def _contents(path: Path) -> tuple[_Contents, str]:
    data = read_bytes(path)
    table, text = parse_toml(str(path), data), stored_text(str(path), data)

    def complaint(key: str, message: str) -> InputError:
        return InputError(f"{path}:{line_of_key(text, (key,))}: {message}")

    if (version := table.get("version", STEPS_VERSION)) != STEPS_VERSION:
        raise complaint("version", f"this release reads version {STEPS_VERSION}, not {version!r}")
    known = [field.name for field in fields(_Contents)]
    if unknown := next((key for key in table if key not in known), None):
        raise complaint(unknown, f"unknown key {unknown!r}{did_you_mean(unknown, known)}")
    contents = validated(str(path), data, table, _Contents)
    if not contents.steps:
        raise complaint("steps", "there are no steps")
    return contents, text


def planner_of(words: list[str], app: App, allow: tuple[str, ...] = ()) -> Planner:
    """Lets the step's own command parse its arguments, and takes over the planner that it makes of them."""
    words = words[1:] if words[:1] == ["planner"] else words
    if not words or words[0] == "plan":
        raise InputError("a step must be a refactoring, such as `move-pass PASS --to COMPONENT`")
    command, bound, _ = app.parse_args(words, exit_on_error=False, print_error=False)
    name = next((name for name, p in inspect.signature(command).parameters.items() if p.default is REFACTORING), None)
    if name is None or words[0] not in app:
        raise InputError(f"`{shlex.join(words)}` is not a refactoring")
    given = bound.arguments.get(name, REFACTORING)
    has_directory = any(isinstance(tree, WorkingTree) and tree.directory != Path() for tree in bound.arguments.values())
    has_upstream = any(word.partition("=")[0] == "--upstream" for word in words)
    if given != RefactoringOptions(allow=given.allow) or has_directory or has_upstream:
        raise InputError("options that say where to plan or what to do with the plan go to `planner plan`, not a step")
    options = bound.arguments[name] = StepOptions(allow=(*allow, *given.allow))
    command(*bound.args, **bound.kwargs)
    if not options.planners:
        raise InputError(f"`{shlex.join(words)}` is not a refactoring")
    return options.planners[0]


def _stacked(project: Project, steps: list[_Step]) -> Series:
    series = Series(project)
    for number, step in enumerate(progress(steps, "Planning steps"), 1):
        series = series.then(_planned(step, number, series.project))
    return series


def _planned(step: _Step, number: int, project: Project) -> Plan:
    try:
        return step.planner(project)
    except Refusal as refusal:
        reason = f"step {number} ({step.location}): {refusal.reason}"
        raise Refusal(refusal.kind, reason, refusal.evidence, refusal.next_steps) from refusal
    except InputError as error:
        raise InputError(f"{step.location}: {error}") from error
