"""Where `move-call` and `add-call` put a call: exactly where it is asked for, or nowhere."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from pipeline_planner._base.commands import Command
from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint, point_at, point_at_edge
from pipeline_planner._refactor.steps.calls.named_calls import (
    NamedCall,
    call_index,
    is_place,
    is_shared,
    place_of,
)
from pipeline_planner._refactor.steps.calls.schedule import BuilderCall, CallLink
from pipeline_planner._syntax.cpp.pass_calls.chains import body_of


class Position(NamedTuple):
    """What the user asked for."""

    anchor: str  # empty for an end of the pipeline
    after: bool

    @classmethod
    def of(cls, before: str | None, after: str | None, first: bool, last: bool) -> "Position":
        if sum(map(bool, (before, after, first, last))) != 1:
            raise InputError("say where, with one of --before CALL, --after CALL, --first and --last")
        return cls(before or after or "", bool(after or last))


def point_by(
    draft: Draft,
    anchor: NamedCall,
    position: Position,
    instead: Callable[[str], Command],
    moved: Collection[CallLink] = (),
) -> InsertionPoint:
    """The point beside a call. One that was named by its pass is approached from outside a helper that it begins or
    ends, and is refused in the middle of a shared one. `instead` makes the same request with another anchor."""
    run, frames = anchor.run, anchor.frames
    entry = anchor.entries[-1 if position.after else 0]
    for depth in range(len(run.prefix), len(frames) - 1) if not is_place(position.anchor) else ():
        if frames[depth] in moved:
            continue
        if entry == run._replace(prefix=frames[: depth + 1]).entries[-1 if position.after else 0]:
            return point_at(draft, run, entry, depth, after=position.after)
        if is_shared(draft.base, frames[depth + 1]):
            raise _in_shared_helper(draft.base, anchor, depth, instead)
    point = point_at(draft, run, entry, len(frames) - 1, after=position.after)
    if frames != entry.frames:
        point = point._replace(described=f"{point.described.split()[0]} {anchor.written.name} in {run.name}")
    return point


def point_at_end(draft: Draft, run: BuilderCall, *, last: bool) -> InsertionPoint:
    """The start or the end of a builder; beside its first or last call, where that always runs."""
    if not run.entries:
        raise InputError(f"{run.name} adds no pass, so it does not show how to add one")
    edge, entry = point_at_edge(draft, run, at_end=last), run.entries[-1 if last else 0]
    beside = point_at(draft, run, entry, len(run.prefix), after=last)
    is_plain = beside.place.statement.parent == body_of(beside.function) and not (beside.conditions() or entry.in_body)
    is_inside = last and beside.place.statement.end_byte < edge.place.statement.start_byte
    return beside._replace(described=edge.described) if is_plain and not is_inside else edge


def warn_of_guarded_helpers(draft: Draft, point: InsertionPoint, moved: Collection[CallLink] = ()) -> None:
    """Warns of the conditions around the calls that lead to the point's function."""
    for depth in range(len(point.run.prefix), len(point.prefix)):
        if point.prefix[depth] not in moved:
            for condition in point_at(draft, point.run, point.neighbours[0], depth, after=False).conditions():
                draft.warn(f"whether the call {point.described} runs depends on {condition}")


def _in_shared_helper(project: Project, anchor: NamedCall, depth: int, instead: Callable[[str], Command]) -> Refusal:
    index = call_index(project)
    helper, call = index.by_site[anchor.frames[depth + 1]].holder, index.by_site.get(anchor.frames[depth])
    callers = index.callers[helper]
    reason = (
        f"{anchor.written.name} is added in the middle of {helper.name}, which is shared by "
        f"{listed(each.holder.name for each in callers)}; name the place inside that helper, or its call"
    )
    evidence = [f"{each.site.path}:{each.line}: {each.holder.name} calls {helper.name}" for each in callers]
    choices = [instead(place_of(project, each)) for each in (anchor.written, call) if each]
    return Refusal(RefusalKind.CALL, reason, evidence, choices)
