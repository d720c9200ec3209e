"""`move-call`: runs passes at another place. Their code stays where it is.

pm.addPass(createA());           ->   if (clB) pm.addPass(createB());
if (clB) pm.addPass(createB());       pm.addPass(createA());
"""

from collections.abc import Sequence
from dataclasses import replace

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.terms import any_of
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.move_call import MoveCall
from pipeline_planner._refactor.steps.calls.call_placement import (
    Position,
    point_at_end,
    point_by,
    warn_of_guarded_helpers,
)
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint, alike, handed_manager, outside_blocks
from pipeline_planner._refactor.steps.calls.named_calls import (
    NamedCall,
    WrittenCall,
    only_call,
    reached_from,
    warn_of_sharing,
    written_calls,
)
from pipeline_planner._refactor.steps.calls.new_calls import way_down
from pipeline_planner._refactor.steps.calls.new_order import emptied, repetitions, require_none_lost, require_placed
from pipeline_planner._refactor.steps.calls.relocation import move_calls
from pipeline_planner._refactor.steps.calls.schedule import BuilderCall, Level, ScheduledStep, named_run


def move_call(project: Project, request: MoveCall, trial: bool = False) -> Plan:
    if not request.calls:
        raise InputError("name at least one call to move")
    position, draft = Position.of(request.before, request.after, request.first, request.last), Draft(project)
    calls, point = _calls_and_point(draft, request, position)
    title = f"Move the {'call' if len(calls) == 1 else 'calls'} of {listed(call.written.name for call in calls)}"
    if _is_there_already(calls, point):
        draft.warn(f"{listed(call.written.name for call in calls)} runs {point.described} already")
        return finish(draft, title, request.allow, trial)
    warn_of_sharing(draft, [*(call.written.site for call in calls), point.neighbours[0].frames[len(point.prefix)]])
    warn_of_guarded_helpers(draft, point, calls[0].frames)
    _warn_of_barriers(draft, calls, point)
    origin, entries = _as_entries(draft, calls, point)
    is_same_order = calls[0].run.order == point.run.order
    move_calls(
        draft, origin, entries, point._replace(run=point.run._replace(order=origin.order)) if is_same_order else point
    )
    plan = finish(draft, title, request.allow, trial)
    require_placed(draft, point, [entry.step.name for call in calls for entry in call.entries])
    require_none_lost(draft)
    oddities = [*repetitions(draft), *emptied(draft, [call.written.holder for call in calls])]
    return replace(plan, warnings=(*plan.warnings, *oddities))


def _calls_and_point(draft: Draft, request: MoveCall, position: Position) -> tuple[list[NamedCall], InsertionPoint]:
    """Finds the calls and the place, in one pipeline where one has both."""
    project = draft.base
    named = named_run(project, request.pipeline) if request.pipeline else None
    names = [*request.calls, *filter(None, [position.anchor])]
    if named and position.anchor and not any(written_calls(project, name, named) for name in names):
        raise InputError(f"{named.name} does not run {listed(names)}")
    anchor = _written(project, position.anchor, named) if position.anchor else None
    near = reached_from(project, anchor).run if anchor and not named else named
    moved = list(dict.fromkeys(_written(project, name, near) for name in request.calls))
    if anchor in moved:
        raise InputError(f"{position.anchor} cannot be put beside itself")
    holders = {call.holder for call in (*moved, anchor) if call}
    own = named_run(project, moved[0].holder.name) if len(holders) == 1 else None
    run = (own or reached_from(project, anchor, named).run) if anchor else named or own
    if run is None:
        raise InputError("the calls are in several functions; say with --in which pipeline --first or --last means")
    first = reached_from(project, moved[0], run, named)
    calls = [reached_from(project, call, first.run) for call in moved]
    if strays := [call for call in calls if call.run != first.run]:
        raise InputError(f"{strays[0].written.name} is not in {first.run.name}; move it with a command of its own")
    if anchor is None:
        point = point_at_end(draft, run, last=position.after)
    else:
        side = "after" if position.after else "before"
        # The pipeline of the calls may reach the anchor's helper, where that of the anchor does not reach the calls.
        beside = reached_from(project, anchor, first.run, run)
        point = point_by(draft, beside, position, lambda place: replace(request, **{side: place}), first.frames)  # type: ignore[arg-type]
        point = outside_blocks(point, [frame for call in calls for frame in call.frames])
    for call in calls:
        others = (point.prefix, *(other.frames[:-1] for other in calls))
        if any(call.written.site in frames for frames in others):
            raise InputError(
                f"{call.written.name} holds the place or another of the calls, so it cannot move with them"
            )
    return sorted(calls, key=lambda call: call.run.order.index(call.entries[0])), point


def _written(project: Project, name: str, run: BuilderCall | None) -> WrittenCall:
    """A call of that pipeline, or else of the tree: a move between pipelines names only one of them."""
    found = written_calls(project, name, run) if run else []
    return only_call(project, name, found or written_calls(project, name), run if found else None)


def _is_there_already(calls: Sequence[NamedCall], point: InsertionPoint) -> bool:
    if any(call.frames[:-1] != point.prefix or call.run.order != point.run.order for call in calls):
        return False
    places = [point.run.order.index(entry) for call in calls for entry in call.entries]
    return places[-1] - places[0] == len(places) - 1 and places[0] <= point.position <= places[-1] + 1


def _as_entries(
    draft: Draft, calls: Sequence[NamedCall], point: InsertionPoint
) -> tuple[BuilderCall, list[ScheduledStep]]:
    """The calls' pipeline, in which each call of a helper that moves is one entry, and the entries that move."""
    run, order = calls[0].run, list(calls[0].run.order)
    for call in calls:
        if call.entries[0].frames != call.frames:
            start = order.index(call.entries[0])
            order = [entry for entry in order if entry.frames[: len(call.frames)] != call.frames]
            order.insert(start, _helper_entry(draft, call))
    sites = {call.written.site for call in calls}
    if run.order != point.run.order:
        levels = {entry.level: _level_at(draft, point, run, entry) for entry in order if entry.site in sites}
        order = [entry._replace(level=levels.get(entry.level, entry.level)) for entry in order]
    run = run._replace(order=tuple(order))
    return run, [entry for entry in run.entries if entry.site in sites]


def _helper_entry(draft: Draft, call: NamedCall) -> ScheduledStep:
    first, depth = call.entries[0], len(call.frames) - 1
    location = first.step.chain[depth].location
    if (handed := handed_manager(draft, first, depth)) is None:
        reason = f"the call of {call.written.name} is not a statement that is handed one pass manager"
        raise Refusal(RefusalKind.CALL, reason, [str(location)])
    step = first.step._replace(
        kind="slot",
        name=call.written.name,
        location=location,
        offset=call.written.site.offset,
        guard=any_of(entry.step.guard for entry in call.entries),
        options=tuple(option for entry in call.entries for option in entry.step.options),
        chain=first.step.chain[:depth],
        children=(),
        factory="",
    )
    return ScheduledStep(step, handed.level, call.frames, all(entry.in_body for entry in call.entries))


def _level_at(draft: Draft, point: InsertionPoint, run: BuilderCall, entry: ScheduledStep) -> Level:
    """The level of the point's pipeline that has the entry's ops. Each pipeline counts levels from its own op."""
    ops, levels = run.ops_at(entry.level), (point.level, *(each.level for each in point.neighbours))
    if found := [level for level in levels if alike((point.run.ops_at(level),), (ops,))]:
        return entry.level if run.op == point.run.op and entry.level in found else found[0]
    if (below := way_down(draft, point, point.level, ops[0])) is None:
        outer = ", ".join(point.run.ops_at(point.level))
        reason = f"{entry.step.name} runs on {', '.join(ops)}, which {point.run.name} cannot reach from {outer}"
        raise Refusal(RefusalKind.CALL, reason, [str(entry.step.location)])
    return (*point.level, *((op,) for op in below[:-1]), ops)


def _warn_of_barriers(draft: Draft, calls: Sequence[NamedCall], point: InsertionPoint) -> None:
    barriers, by_flag = draft.base.profile.table(Lifecycle).barriers, pass_index(draft.base).by_flag
    for call in (call for call in calls if call.run.order == point.run.order):
        start = point.run.order.index(call.entries[0])
        for entry in point.run.order[min(start, point.position) : max(start, point.position)]:
            if (found := by_flag.get(entry.step.name)) and found.name in barriers and entry not in call.entries:
                side = "before" if point.position <= start else "after"
                draft.warn(f"{call.written.name} now runs {side} {found.flag}, which {barriers[found.name]}")
