"""What the compiler runs under some flags: each call in order, with its phase, back end and strategy."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import listed
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.driver.command_line import declared_flags
from pipeline_planner._pipelines.driver.composing import Composer
from pipeline_planner._pipelines.driver.targets import registry_files, target_flags
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.settings import parse_value
from pipeline_planner._pipelines.steps import Evaluation, InnerPipeline, Pipeline, PipelineStep, Setting, flatten
from pipeline_planner._pipelines.terms import Apply, Term
from pipeline_planner._profiles.driver import Driver
from pipeline_planner._syntax.cpp.bodies.nodes import last_name

_OUTPUT_PHASE = "output"


class Place(NamedTuple):
    """Where in a compilation a call is. Each part is empty where there is none."""

    phase: str = ""
    backend: str = ""
    strategy: str = ""  # what the IR must select, such as a lowering pipeline or an input type


class DriverCall(NamedTuple):
    """A pass, or a slot that nothing is known to fill."""

    step: PipelineStep
    runs: bool | None
    place: Place
    nests: tuple[tuple[str, ...], ...]  # within its own pipeline
    inside: str  # the flag of the pass that runs it
    guard: Term  # what it needs beyond its strategy


class CommandRun(NamedTuple):
    evaluation: Evaluation  # the driver's pipeline, with the settings, warnings and files of all that it runs
    calls: tuple[DriverCall, ...]
    backends: dict[str, str]  # the file of each, by name; empty when the input chooses them
    problems: tuple[str, ...]  # with what the flags name


def command_run(project: Project, flags: Mapping[str, str]) -> CommandRun:
    """Evaluates the compiler's driver. A flag that decides nothing, or does not exist, is ignored."""
    driver, composer = project.profile.table(Driver), Composer(project, flags)
    steps = composer.compose(_builder(project, driver, flags)._replace(is_driven=True), {})
    start = next((s for s in composer.evaluations[0].settings if s.ref.name == driver.from_flag), None)
    phases = _phases(steps, start) if start else [""] * len(steps)
    if not start or flags.get(driver.to_flag) in (None, start.choices[-1][0]):
        output = tuple(_output_steps(project, driver, flags, composer))
        steps, phases = (*steps, *output), [*phases, *[_OUTPUT_PHASE] * len(output)]
    parts = composer.evaluations
    evaluation = parts[0]._replace(
        steps=steps,
        settings=tuple({s.ref: s for part in parts for s in part.settings if s.ref.kind == "flag"}.values()),
        values=tuple({ref: value for part in parts for ref, value in part.values if ref.kind == "flag"}.items()),
        gaps=tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)),
        files=frozenset(registry_files(project)).union(*(part.files for part in parts)),
    )
    _require_order(evaluation, driver)
    calls = (
        call
        for step, phase in zip(steps, phases, strict=True)
        for call in _calls([step], Place(phase), "", True, driver)
    )
    backends = {name: found.path for name, found in composer.backends.classes.items() if composer.backends.are_named}
    return CommandRun(evaluation, tuple(calls), backends, tuple(dict.fromkeys(composer.problems)))


def baseline_flags(project: Project, flags: Mapping[str, str]) -> dict[str, str]:
    """The flags that say what to compile for and how far, without those that change how."""
    driver = project.profile.table(Driver)
    kept = {driver.mode_flag, driver.output_flag, driver.from_flag, driver.to_flag, *target_flags(driver)}
    return {name: value for name, value in flags.items() if name in kept}


def _builder(project: Project, driver: Driver, flags: Mapping[str, str]) -> Pipeline:
    index, mode = pipelines(project), flags.get(driver.mode_flag)
    if mode is not None and mode not in driver.modes and (setting := declared_flags(project).get(driver.mode_flag)):
        parse_value(setting, mode)
    names = [driver.modes[mode]] if mode in driver.modes else driver.builders
    for name in names:
        if found := [p for p in index.all if name == (p.name if p.kind == "registered" else last_name(p.builder))]:
            # The longer overloads take what the shortest one fills in.
            return min(found, key=lambda pipeline: len(index.parameters(pipeline)))
    raise InputError(f"this revision does not have the driver's pipeline, {listed(names)}")


def _output_steps(
    project: Project, driver: Driver, flags: Mapping[str, str], composer: Composer
) -> Iterator[PipelineStep]:
    """A slot for each pipeline that runs while the output is written."""
    output = flags.get(driver.output_flag, next(iter(driver.outputs), ""))
    if output not in driver.outputs or flags.get(driver.mode_flag) in driver.modes_without_output:
        return
    directory = project.profile.from_source_root(driver.outputs[output])
    for pipeline in pipelines(project).all:
        is_writer = pipeline.kind == "runtime" and posixpath.dirname(pipeline.location.path) == directory
        if is_writer and (steps := composer.compose(pipeline, {})):
            inner = InnerPipeline(pipeline.name, steps, True)
            yield PipelineStep("slot", f"the writer of {output}", pipeline.location, inner=(inner,))


def _require_order(evaluation: Evaluation, driver: Driver) -> None:
    values = {ref.name: value for ref, value in evaluation.values}
    if terms.apply("<", values.get(driver.from_flag), values.get(driver.to_flag)) is False:
        raise InputError(f"--{driver.from_flag} must name an earlier phase than --{driver.to_flag}")


def _phases(steps: tuple[PipelineStep, ...], start: Setting) -> list[str]:
    """The phase of each step: the first after which a compilation can resume without it, or any later step."""
    last = len(start.choices) - 1

    @cache
    def first_without(condition: Term) -> int:
        tested = (terms.substitute(condition, {start.ref: phase}) for _, phase in start.choices)
        return next((number for number, holds in enumerate(tested) if holds is False), last)

    numbers = [last]
    for step in reversed(steps):
        conditions = (c for placed in flatten([step]) for c in terms.conjuncts(placed.step.condition))
        numbers.append(min([numbers[-1], *(first_without(c) for c in conditions if start.ref in terms.refs(c))]))
    return [start.choices[number][0] for number in numbers[:0:-1]]


def _calls(
    steps: Iterable[PipelineStep], place: Place, inside: str, reached: bool | None, driver: Driver
) -> Iterator[DriverCall]:
    for step, nests, holders in flatten(steps):
        runs = reached and step.runs if step.runs is not False else False
        strategy, guard = (place.strategy, step.guard) if place.strategy else _strategy(step.guard)
        own = place._replace(strategy=strategy)
        holder = holders[-1] if holders else inside
        if step.kind == "pass" or not (step.inner or step.factory in driver.backend_methods):
            yield DriverCall(step, runs, own, nests, holder, guard)
        for inner in step.inner:
            inner_place = own._replace(backend=inner.name) if inner.is_backend else own
            runner = step.name if step.kind == "pass" else holder
            yield from _calls(inner.steps, inner_place, runner, runs if inner.is_certain else None, driver)


def _strategy(guard: Term) -> tuple[str, Term]:
    """Splits a guard into the first name that an undecided value must have, as in a `switch`, and the conditions that
    follow. Several names are joined by `or`."""
    conditions = terms.conjuncts(guard)
    for position, condition in enumerate(conditions, 1):
        tests = condition.operands if isinstance(condition, Apply) and condition.operator == "||" else (condition,)
        names = [test.operands[1] if isinstance(test, Apply) and test.operator == "==" else None for test in tests]
        if all(isinstance(name, str) for name in names):
            return " or ".join(map(str, names)), terms.all_of(conditions[position:])
    return "", guard
