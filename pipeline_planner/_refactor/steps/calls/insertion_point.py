"""Finds where to insert a call in a pipeline, and how it has to be written there."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode, encode
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file, required_call, required_function
from pipeline_planner._refactor.steps.calls.schedule import (
    BuilderCall,
    CallLink,
    Level,
    ScheduledStep,
    builders_with,
    entries_named,
    flag_named,
    named_run,
    stage_run,
)
from pipeline_planner._syntax.cpp.parsed import Node, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    AddCall,
    CallFile,
    body_of,
    call_at,
    function_at,
    span_of,
    statement_at,
)
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint, beside, edge_of, offset_of, outside_guards
from pipeline_planner._syntax.cpp.pass_calls.selection import conditions_around, is_early_return
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    declared_names,
    manager_parameter,
    parameters_of,
    type_of,
    use_of,
)


class Placement(NamedTuple):
    """What the user asked for. With neither `before` nor `after`, it is the nearest place."""

    pipeline: str | None = None
    before: str | None = None
    after: str | None = None

    @property
    def anchor(self) -> str | None:
        if self.before and self.after:
            raise InputError("give --before or --after, not both")
        if self.pipeline and not (self.before or self.after):
            raise InputError("--in needs --before or --after")
        return self.before or self.after


class ManagerVariable(NamedTuple):
    """A variable that passes can be added to."""

    name: bytes
    level: Level
    takes_constructor: bool


class InsertionPoint(NamedTuple):
    run: BuilderCall
    file: CallFile
    function: Node
    place: PastePoint
    prefix: tuple[CallLink, ...]  # the calls that lead to `function`
    described: str
    anchor: tuple[ScheduledStep, AddCall] | None = None  # when the place is right beside it
    handed: ManagerVariable | None = None  # what the helper right beside the place is given

    @property
    def neighbours(self) -> list[ScheduledStep]:
        """What the function adds, itself or through helpers."""
        return self.run._replace(prefix=self.prefix).entries

    @property
    def position(self) -> int:
        """How many entries of the run's order come before the place."""
        depth, limit = len(self.prefix), offset_of(self.place)
        own = [index for index, entry in enumerate(self.run.order) if entry.frames[:depth] == self.prefix]
        earlier = [index for index in own if self.run.order[index].frames[depth].offset < limit]
        return earlier[-1] + 1 if earlier else own[0]

    @property
    def conditions(self) -> list[str]:
        return [" ".join(decode(self.file.text(node)).split()) for node in conditions_around(self.place.statement)]

    def managers(self) -> Iterator[ManagerVariable]:
        """The neighbour's own first, then the function's parameter."""
        if self.handed:
            yield self.handed
        if self.anchor and (manager := manager_of(self.file, *self.anchor)):
            yield manager
        if parameter := manager_parameter(self.function):
            levels = (
                manager.level
                for entry, call in self.own_calls()
                if call.chain.manager and use_of(call.chain.manager).declaration == parameter
                if (manager := manager_of(self.file, entry, call))
            )
            yield ManagerVariable(
                encode(declared_names(parameter)[0]), next(levels, ()), type_of(parameter).endswith("Nest")
            )

    def own_calls(self) -> Iterator[tuple[ScheduledStep, AddCall]]:
        for entry in self.neighbours:
            if len(entry.frames) == len(self.prefix) + 1 and (call := call_at(self.file, entry.site.offset)):
                yield entry, call


def manager_of(file: CallFile, entry: ScheduledStep, call: AddCall) -> ManagerVariable | None:
    """The variable that a call starts from, whose level is the call's less the nests that the call itself opens."""
    chain, link = call
    if chain.manager is None:
        return None
    level = entry.level[: max(len(entry.level) - chain.nests - (link.method == "addNestedPass"), 0)]
    return ManagerVariable(file.text(chain.manager), level, link.takes_constructor and not chain.is_wrapped)


def alike(one: Level, other: Level) -> bool:
    """Whether two nests count as the same. Each file has its own list of function-like ops, so nests that share an op
    count as the same."""
    return len(one) == len(other) and all(set(a) & set(b) or a == b for a, b in zip(one, other, strict=True))


def named_point(draft: Draft, placement: Placement, home: Component, *, unguarded: bool) -> InsertionPoint:
    """Finds the point before the first call of the anchor, or after its last. With `unguarded`, outside the `if`s
    around that call."""
    name, after = placement.anchor or "", bool(placement.after)
    project = draft.project
    run = named_run(project, placement.pipeline) if placement.pipeline else _run_holding(project, name, home)
    entries = entries_named(project, run, name)
    entry, side = entries[-1 if after else 0], "after" if after else "before"
    if len({each.frames for each in entries}) > 1:
        which = "last" if after else "first"
        draft.warn(f"{run.name} adds {entry.step.name} {len(entries)} times; the call goes {side} the {which}")
    return point_beside(draft, run, entry, after=after, unguarded=unguarded)


def point_beside(
    draft: Draft, run: BuilderCall, entry: ScheduledStep, *, after: bool, unguarded: bool
) -> InsertionPoint:
    depth = _editable_depth(draft, run, entry, after, unguarded)
    frame = entry.frames[depth]
    file = call_file(draft, frame.path)
    call = required_call(file, frame.offset) if frame == entry.site else None
    function = required_function(file, frame.offset)
    exact = beside(call, after) if call else PastePoint(statement_at(file, frame.offset) or body_of(function), after)
    place = outside_guards(exact) if unguarded else exact
    around = "" if call and place == exact else "the block that adds " if place != exact else "the helper that adds "
    described = f"{'after' if after else 'before'} {around}{entry.step.name} in {run.name}"
    anchor = (entry, call) if call and place == exact else None
    handed = _handed(draft, run, entry.frames[: depth + 2], file) if place == exact and not call else None
    return InsertionPoint(run, file, function, place, entry.frames[:depth], described, anchor, handed)


def point_at_edge(draft: Draft, run: BuilderCall, *, at_end: bool) -> InsertionPoint:
    """The start of a builder, or the last place that it is sure to reach."""
    frame = run.entries[0].frames[len(run.prefix)]
    file = call_file(draft, frame.path)
    function = required_function(file, frame.offset)
    place, described = edge_of(function, at_end), f"at the {'end' if at_end else 'start'} of {run.name}"
    if at_end and (early := next(filter(is_early_return, parts(body_of(function))), None)):
        place, described = PastePoint(early, after=False), f"before the first early return of {run.name}"
    return InsertionPoint(run, file, function, place, run.prefix, described)


def _run_holding(project: Project, anchor: str, home: Component) -> BuilderCall:
    """The component's own pipeline if that has the anchor, else the only builder that adds it."""
    own = stage_run(project, home)
    flag = flag_named(project, anchor, own)
    if own and own.adding(flag):
        return own
    sites = call_sites(project, pass_index(project).by_flag[flag]) if flag else []
    sites = [site for site in sites if components(project).of(site.location.path) == home] or sites
    found = builders_with(project, sites)
    if len(found) == 1:
        return named_run(project, found[0].name)
    choices = "".join(f"\n  --in {pipeline.name}" for pipeline in found)
    raise InputError(f"several pipelines add {flag}; name one:{choices}" if found else f"no pipeline adds {anchor}")


def _editable_depth(draft: Draft, run: BuilderCall, entry: ScheduledStep, after: bool, unguarded: bool) -> int:
    """Chooses how deep among the helpers to insert a call. Other pipelines may share a helper, so one is edited only if
    the place is in its middle, and not if it runs more than once, belongs to another component, or may not run."""
    component_of = components(draft.project).of
    start = len(run.prefix)
    for depth in range(start, len(entry.frames) - 1):
        frame, inner = entry.frames[depth], entry.frames[depth + 1]
        is_edge = entry == run._replace(prefix=entry.frames[: depth + 1]).entries[-1 if after else 0]
        ways = {each.frames[: each.frames.index(inner)] for each in run.entries if inner in each.frames}
        statement = statement_at(call_file(draft, frame.path), frame.offset)
        is_guarded = unguarded and statement is not None and any(conditions_around(statement))
        is_foreign = component_of(inner.path) != component_of(entry.frames[start].path)
        if statement and (is_edge or len(ways) > 1 or is_guarded or is_foreign):
            return depth
    return len(entry.frames) - 1


def _handed(draft: Draft, run: BuilderCall, frames: tuple[CallLink, ...], caller: CallFile) -> ManagerVariable | None:
    """The argument of the helper call `frames[-2]` that is its pass manager."""
    file, statement = call_file(draft, frames[-1].path), statement_at(caller, frames[-2].offset)
    helper = function_at(file, frames[-1].offset)
    given = statement and parts(statement)[0].child_by_field_name("arguments")
    if not (helper and given):
        return None
    own = next(InsertionPoint(run, file, helper, PastePoint(helper, False), frames[:-1], "").managers(), None)
    pairs = zip(parameters_of(helper), parts(given), strict=False)
    argument = next((node for parameter, node in pairs if parameter == manager_parameter(helper)), None)
    return own._replace(name=caller.quote(span_of(argument))) if own and argument else None
