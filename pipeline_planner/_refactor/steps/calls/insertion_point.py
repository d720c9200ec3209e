"""Finds where to insert a call in a pipeline, and how it has to be written there."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Span, decode, encode
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file, required_call, required_function
from pipeline_planner._refactor.steps.calls.named_calls import (
    is_place,
    is_shared,
    only_call,
    reached_from,
    warn_of_sharing,
    written_calls,
)
from pipeline_planner._refactor.steps.calls.schedule import (
    BuilderCall,
    CallLink,
    Level,
    ScheduledStep,
    builders_with,
    entries_named,
    flag_named,
    level_of_parameter,
    named_run,
    stage_run,
)
from pipeline_planner._syntax.cpp.parsed import Node, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ChainedCall,
    body_of,
    call_at,
    span_of,
    statement_at,
)
from pipeline_planner._syntax.cpp.pass_calls.helper_calls import helper_call_at
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint, beside, edge_of, offset_of, outside_guards
from pipeline_planner._syntax.cpp.pass_calls.selection import LOOPS, conditions_around, enclosing, is_early_return
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    declared_names,
    manager_parameter,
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
    anchor: tuple[ScheduledStep, ChainedCall] | None = None  # when the place is right beside it
    handed: ManagerVariable | None = None  # what the helper right beside the place is given
    level: Level = ()  # of the function's own pass manager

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

    def statement_in(self, file: CallFile, function: Node) -> Node | None:
        """The statement beside the place, if that is in this function."""
        is_here = (file.path, span_of(function)) == (self.file.path, span_of(self.function))
        return file.root.descendant_for_byte_range(*span_of(self.place.statement)) if is_here else None

    def conditions(self, moved: Sequence[ScheduledStep] = ()) -> list[str]:
        """The conditions around the place, but for those that the `moved` calls are all under already."""
        here = ([f.offset for f in entry.frames if f.path == self.file.path] for entry in moved)
        statements = [[s for offset in offsets if (s := statement_at(self.file, offset))] for offsets in here]
        had = [{node for statement in own for node in conditions_around(statement)} for own in statements]
        new = (node for node in conditions_around(self.place.statement) if not had or any(node not in n for n in had))
        return [" ".join(decode(self.file.text(node)).split()) for node in new]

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
                encode(declared_names(parameter)[0]), next(levels, self.level), type_of(parameter).endswith("Nest")
            )

    def own_calls(self) -> Iterator[tuple[ScheduledStep, ChainedCall]]:
        for entry in self.neighbours:
            if len(entry.frames) == len(self.prefix) + 1 and (call := call_at(self.file, entry.site.offset)):
                yield entry, call


def manager_of(file: CallFile, entry: ScheduledStep, call: ChainedCall) -> ManagerVariable | None:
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
    """Finds the point beside the call at `FILE:LINE`, or before the first call of a pass or after its last. With
    `unguarded`, outside the `if`s around that call."""
    name, after = placement.anchor or "", bool(placement.after)
    project = draft.project
    run = named_run(project, placement.pipeline) if placement.pipeline else None
    if is_place(name):
        call = reached_from(project, only_call(project, name, written_calls(project, name, run), run), run)
        point = point_at(draft, call.run, call.entries[-1 if after else 0], len(call.frames) - 1, after=after)
        warn_of_sharing(draft, [call.written.site])
        return outside_blocks(point) if unguarded else point
    run = run or _run_holding(project, name, home)
    entries = entries_named(project, run, name)
    entry, side = entries[-1 if after else 0], "after" if after else "before"
    if len({each.frames for each in entries}) > 1:
        which = "last" if after else "first"
        draft.warn(f"{run.name} adds {entry.step.name} {len(entries)} times; the call goes {side} the {which}")
    depth = _editable_depth(draft, run, entry, after, unguarded)
    warn_of_sharing(draft, [entry.frames[depth]])
    point = point_at(draft, run, entry, depth, after=after)
    place = outside_guards(point.place) if unguarded else point.place
    return point if place == point.place else _beside_block(point, place, entry.step.name)


def point_at(draft: Draft, run: BuilderCall, entry: ScheduledStep, depth: int, *, after: bool) -> InsertionPoint:
    """The point beside the call `entry.frames[depth]`: that of the pass, or of a helper on the way to it."""
    frame = entry.frames[depth]
    file = call_file(draft, frame.path)
    call = required_call(file, frame.offset) if frame == entry.site and entry.step.kind != "slot" else None
    function = required_function(file, frame.offset)
    place = beside(call, after) if call else PastePoint(statement_at(file, frame.offset) or body_of(function), after)
    around = "" if frame == entry.site else "the helper that adds "
    described = f"{'after' if after else 'before'} {around}{entry.step.name} in {run.name}"
    anchor, handed = (entry, call) if call else None, None if call else handed_manager(draft, entry, depth)
    level = _parameter_level(draft, function, entry, depth)
    return InsertionPoint(run, file, function, place, entry.frames[:depth], described, anchor, handed, level)


def outside_blocks(point: InsertionPoint, staying: Collection[CallLink] = ()) -> InsertionPoint:
    """Moves the point out of each guarded block that it begins or ends, so that the order is the same and the guard
    does not apply. It stays in a block that holds one of the calls `staying`."""
    depth, inner, result = len(point.prefix), point.place.statement, point
    offsets = [entry.frames[depth].offset for entry in point.neighbours]
    own = [frame.offset for frame in staying if frame.path == point.file.path]
    for outer in enclosing(inner):
        if outer.type in ("if_statement", "switch_statement", *LOOPS):
            limit = offset_of(result.place)
            beyond = Span(limit, inner.end_byte) if point.place.after else Span(inner.start_byte, limit)
            if any(map(beyond.covers, offsets)) or any(map(span_of(inner).covers, own)) or outer.type in LOOPS:
                break
            result = _beside_block(point, PastePoint(outer, point.place.after), "")
        is_switch_body = outer.parent is not None and outer.parent.type == "switch_statement"
        inner = inner if is_switch_body else outer
    return result


def handed_manager(draft: Draft, entry: ScheduledStep, depth: int) -> ManagerVariable | None:
    """The pass manager that the helper or hook `entry.frames[depth]` is handed."""
    file = call_file(draft, entry.frames[depth].path)
    if (call := helper_call_at(file, entry.frames[depth].offset)) is None:
        return None
    is_nest = call.link.takes_constructor
    is_hook = depth == len(entry.frames) - 1
    level = entry.level if is_hook else level_of_parameter(draft.project, entry, depth + 1, is_nest)
    return ManagerVariable(file.quote(call.chain.receiver), level, is_nest)


def point_at_edge(draft: Draft, run: BuilderCall, *, at_end: bool) -> InsertionPoint:
    """The start of a builder, or the last place that it is sure to reach."""
    frame = run.entries[0].frames[len(run.prefix)]
    file = call_file(draft, frame.path)
    function = required_function(file, frame.offset)
    place, described = edge_of(function, at_end), f"at the {'end' if at_end else 'start'} of {run.name}"
    if at_end and (early := next(filter(is_early_return, parts(body_of(function))), None)):
        place, described = PastePoint(early, after=False), f"before the first early return of {run.name}"
    level = _parameter_level(draft, function, run.entries[0], len(run.prefix))
    return InsertionPoint(run, file, function, place, run.prefix, described, level=level)


def _parameter_level(draft: Draft, function: Node, entry: ScheduledStep, depth: int) -> Level:
    parameter = manager_parameter(function)
    return level_of_parameter(draft.project, entry, depth, bool(parameter and type_of(parameter).endswith("Nest")))


def _beside_block(point: InsertionPoint, place: PastePoint, name: str) -> InsertionPoint:
    side, _, rest = point.described.partition(" ")
    what = f"{name} in {point.run.name}" if name else rest.removeprefix("the helper that adds ")
    return point._replace(place=place, described=f"{side} the block that adds {what}", anchor=None, handed=None)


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
    the place is in its middle, and not if it is shared, belongs to another component, or may not run."""
    component_of = components(draft.project).of
    start = len(run.prefix)
    for depth in range(start, len(entry.frames) - 1):
        frame, inner = entry.frames[depth], entry.frames[depth + 1]
        is_edge = entry == run._replace(prefix=entry.frames[: depth + 1]).entries[-1 if after else 0]
        ways = {each.frames[: each.frames.index(inner)] for each in run.entries if inner in each.frames}
        statement = statement_at(call_file(draft, frame.path), frame.offset)
        is_guarded = unguarded and statement is not None and any(conditions_around(statement))
        is_foreign = component_of(inner.path) != component_of(entry.frames[start].path)
        if statement and (is_edge or len(ways) > 1 or is_guarded or is_foreign or is_shared(draft.project, inner)):
            if not is_edge:
                helper, place = entry.step.chain[depth].function.rpartition("::")[2], entry.step.location
                inside = f"{draft.base.profile.short(place.path)}:{place.line}"
                draft.warn(f"the call stays outside {helper}, which adds other passes too; name {inside} to go inside")
            return depth
    return len(entry.frames) - 1
