"""The file that `planner plan` reads: refactorings as the command lines that would run them one by one."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple

from cyclopts import CycloptsError

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import counted, did_you_mean
from pipeline_planner._base.progress import progress
from pipeline_planner._base.records import line_of_key, parse_toml, read_bytes, stored_text, validated
from pipeline_planner._cli.refactoring_commands import parse_request
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.engine.request import Request
from pipeline_planner._refactor.engine.series import Series

STEPS_VERSION = 1


@dataclass(frozen=True)
class _Contents:
    version: int
    steps: list[str]
    title: str = ""


class _Step(NamedTuple):
    location: Location
    request: Request


def read_steps(path: Path, allow: tuple[str, ...]) -> Callable[[Project], Plan]:
    """Checks every step's usage now, and returns what plans them all."""
    contents, text = _contents(path)
    steps = []
    for index, line in enumerate(contents.steps):
        location = Location(str(path), line_of_key(text, ("steps", index)))
        try:
            request = parse_request(shlex.split(line))
        except (InputError, CycloptsError, ValueError) as error:
            raise InputError(f"{location}: {error}") from error
        steps.append(_Step(location, replace(request, allow=(*allow, *request.allow))))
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


def _stacked(project: Project, steps: list[_Step]) -> Series:
    series = Series(project)
    for number, step in enumerate(progress(steps, "Planning steps"), 1):
        series = series.then(_planned(step, number, series.project))
    return series


def _planned(step: _Step, number: int, project: Project) -> Plan:
    try:
        return plan(project, step.request)
    except Refusal as refusal:
        reason = f"step {number} ({step.location}): {refusal.reason}"
        raise Refusal(refusal.kind, reason, refusal.evidence, refusal.ways_forward) from refusal
    except InputError as error:
        raise InputError(f"{step.location}: {error}") from error
