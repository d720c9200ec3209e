"""The order in which passes run, tied to the places in the source that add them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import groupby, takewhile
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.layering.layers import stage_of
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.catalog import MODULE_OP
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.lit_tests import tests_of_pipelines
from pipeline_planner._pipelines.steps import CallSite, Pipeline, PipelineStep, flatten
from pipeline_planner._profiles.lifecycle import Lifecycle

Level = tuple[tuple[str, ...], ...]  # the ops of each nest around a pass, outermost first


class CallLink(NamedTuple):
    """The call of a helper, or the link that adds a pass."""

    path: str
    offset: int


class ScheduledStep(NamedTuple):
    step: PipelineStep
    level: Level
    frames: tuple[CallLink, ...]  # outermost first; the last is the step's own link
    in_body: bool  # of a fixed point, or of another pass that is given a pipeline

    @property
    def site(self) -> CallLink:
        return self.frames[-1]


class BuilderCall(NamedTuple):
    """One call of a builder, within the pipeline that `order` lists."""

    name: str
    order: tuple[ScheduledStep, ...]
    prefix: tuple[CallLink, ...] = ()  # the calls that lead to the builder
    op: str = MODULE_OP  # what the outermost pass manager of `order` runs on

    @property
    def entries(self) -> list[ScheduledStep]:
        return [entry for entry in self.order if entry.frames[: len(self.prefix)] == self.prefix]

    def ops_at(self, level: Level) -> tuple[str, ...]:
        return level[-1] if level else (self.op,)

    def adding(self, flag: str) -> list[ScheduledStep]:
        return [entry for entry in self.entries if entry.step.kind == "pass" and entry.step.name == flag]


def run_of(project: Project, pipeline: Pipeline) -> BuilderCall:
    """A registered pipeline stands for the builder that it hands its pass manager to."""
    evaluation = pipelines(project).symbolic(pipeline)
    order = tuple(
        ScheduledStep(placed.step, placed.nests, _frames(placed.step), bool(placed.inside))
        for placed in flatten(evaluation.steps)
    )
    outermost = {entry.frames[0] for entry in order}
    delegates = pipeline.kind == "registered" and len(outermost) == 1 and bool(order[0].step.chain)
    return BuilderCall(pipeline.name, order, tuple(outermost) if delegates else (), evaluation.anchor)


def named_run(project: Project, name: str) -> BuilderCall:
    """The pipeline that a user named; as a part of the whole compiler, where that runs it."""
    own, order = run_of(project, pipelines(project).find(name)), compiler_order(project)
    inner = {entry.frames[len(own.prefix) :] for entry in own.entries}
    prefixes = (e.frames[:depth] for e in order for depth in range(len(e.frames)) if e.frames[depth:] in inner)
    counts = Counter(prefixes).most_common(1)
    return BuilderCall(own.name, order, counts[0][0]) if counts and counts[0][1] >= len(inner) else own


def stage_run(project: Project, component: Component) -> BuilderCall | None:
    """The builder through which the compiler runs a component, or the stage that holds it."""
    order, stage = compiler_order(project), stage_of(project, component.directory)
    tests: list[Callable[[str], bool]] = [lambda path: components(project).of(path) == component]
    if stage:
        tests.append(lambda path: stage_of(project, path) == stage)
    for is_home in tests:
        homes = {path for path in {frame.path for entry in order for frame in entry.frames} if is_home(path)}
        firsts = ((e, next((d for d, frame in enumerate(e.frames) if frame.path in homes), 0)) for e in order)
        counts = Counter((e.step.chain[depth - 1].function, e.frames[:depth]) for e, depth in firsts if depth)
        for (builder, prefix), _ in counts.most_common(1):
            return BuilderCall(builder.rpartition("::")[2], order, prefix)
    return None


def builder_at(project: Project, frame: CallLink) -> Pipeline | None:
    """The function around a call."""
    own = (p for p in pipelines(project).all if p.kind != "registered" and p.location.path == frame.path)
    return max((p for p in own if p.offset <= frame.offset), key=lambda pipeline: pipeline.offset, default=None)


def builders_with(project: Project, sites: Iterable[CallSite]) -> list[Pipeline]:
    found = (builder_at(project, CallLink(site.location.path, site.span.start)) for site in sites)
    return list(dict.fromkeys(filter(None, found)))


def flag_named(project: Project, name: str, run: BuilderCall | None = None) -> str:
    """The flag of the pass that a user named. In a pipeline that may be an upstream pass, or a name that is
    ambiguous only elsewhere."""
    index, flags = pass_index(project), {entry.step.name for entry in run.entries} if run else set()
    here = [flag for flag in flags if flag in index.by_flag and index.by_flag[flag].name in (name, f"{name}Pass")]
    return name if name in flags else here[0] if len(here) == 1 else index.find(name).flag


def entries_named(project: Project, run: BuilderCall, name: str) -> list[ScheduledStep]:
    if entries := run.adding(flag := flag_named(project, name, run)):
        return entries
    raise InputError(f"{run.name} does not run {flag or name}")


def tests_at_risk(project: Project, functions: Collection[tuple[str, range]]) -> list[str]:
    """The lit tests that run a pipeline whose evaluation reaches one of these ranges of source."""

    def is_changed(pipeline: Pipeline) -> bool:
        frames = {frame for entry in run_of(project, pipeline).order for frame in entry.frames}
        return any(frame.path == path and frame.offset in offsets for frame in frames for path, offsets in functions)

    affected = pipelines(project).affected_by({path for path, _ in functions})
    return tests_of_pipelines(project, filter(is_changed, (each for each in affected if each.kind != "builder")))


def level_of_parameter(project: Project, entry: ScheduledStep, depth: int, is_nest: bool) -> Level:
    """The level of the pass manager that is handed to the function of `entry.frames[depth]`."""
    builder = builder_at(project, entry.frames[depth]) if depth else None
    alone = (e for e in run_of(project, builder).order if e.frames == entry.frames[depth:]) if builder else ()
    below = len(next(iter(alone), entry).level) - is_nest
    return entry.level[: max(len(entry.level) - below, 0)]


@query
def compiler_order(project: Project) -> tuple[ScheduledStep, ...]:
    """The driver's order, with each stage as its own builder has it: the driver's arguments rule some calls out."""
    name = project.profile.table(Lifecycle).driver
    driver = next((pipeline for pipeline in pipelines(project).all if pipeline.name == name), None)
    if driver is None:
        return ()

    def way_out(entry: ScheduledStep) -> tuple[CallLink, ...]:
        return tuple(takewhile(lambda frame: frame.path == driver.location.path, entry.frames))

    order: list[ScheduledStep] = []
    for prefix, group in groupby(run_of(project, driver).order, way_out):
        first, *others = group
        stage = builder_at(project, first.frames[len(prefix)]) if prefix != first.frames else None
        calls = first.step.chain[: len(prefix)]
        own = run_of(project, stage).order if stage else ()
        order += [
            entry._replace(frames=prefix + entry.frames, step=entry.step._replace(chain=calls + entry.step.chain))
            for entry in own
        ] or [first, *others]
    return tuple(order)


def _frames(step: PipelineStep) -> tuple[CallLink, ...]:
    return (
        *(CallLink(call.location.path, call.offset) for call in step.chain),
        CallLink(step.location.path, step.offset),
    )
