"""Finds the way past a move that dependencies obstruct, by trying it: each command offered has been planned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pipeline_planner._base.commands import Applied
from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model.cpp.entities import Entity
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.commands.move_pass import find_destination, find_passes
from pipeline_planner._refactor.engine.plan import Plan, Step
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.engine.series import Series
from pipeline_planner._refactor.recovery.helper_groups import with_what_they_need
from pipeline_planner._refactor.recovery.homes import explained, ranked_homes
from pipeline_planner._refactor.recovery.idle_options import without_idle_options
from pipeline_planner._refactor.recovery.move_symbol import helpers_left_behind, widened
from pipeline_planner._refactor.recovery.obstacles import Obstructed
from pipeline_planner._refactor.requests.move_file import MoveFile
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from pipeline_planner._refactor.steps.calls.relocation import nearest_placement
from pipeline_planner._refactor.steps.passes.components import NoPassesThere

_MAX_ROUNDS = 6


class _HelperMove(NamedTuple):
    request: MoveSymbol | MoveFile
    trial: Plan
    why: str


@dataclass(frozen=True)
class _Route:
    """Helper moves, and then the move of the passes, as it has to be asked for."""

    request: MovePass
    series: Series
    helper_moves: tuple[_HelperMove, ...] = ()
    changes: ChangeSet = field(default_factory=ChangeSet)  # of the trial of `request`, once that has passed


def recover(project: Project, request: MovePass, refusal: Refusal) -> Plan:
    """Plans the helpers' moves and then the passes', if that was asked for. Otherwise offers them."""
    if isinstance(refusal, Obstructed):
        route = _find_route(project, request, refusal)
        if route and request.with_prerequisites and route.request == request:
            return _plan_route(project, route)
        if route:
            _offer(route, refusal)
        elif refusal.kind == RefusalKind.LAYERING:
            refusal.ways_forward = (replace(request, allow=(*request.allow, "layering"), with_prerequisites=False),)
    # What is offered instead may itself need helpers to move first, or not work at all.
    elif (other := _amended(project, request, refusal)) and (route := _find_route(project, other, None)):
        _offer(route, refusal)
    raise refusal


def _amended(project: Project, request: MovePass, refusal: Refusal) -> MovePass | None:
    """The request without what it was refused for."""
    if refusal.kind == RefusalKind.BARRIER:
        return _placed(project, request)
    if refusal.kind == RefusalKind.CALL:
        return replace(request, relocate=False, pipeline=None, before=None, after=None)
    if refusal.kind == RefusalKind.BINDING:
        moving = find_passes(project, request)
        sharing = (other for pass_ in moving for other in pass_index(project).in_source(pass_.source or ""))
        others = [other.label for other in dict.fromkeys(sharing) if other not in moving]
        return replace(request, passes=(*request.passes, *others)) if others else None
    return replace(request, create=True) if isinstance(refusal, NoPassesThere) else None


def _find_route(project: Project, request: MovePass, refusal: Obstructed | None) -> _Route | None:
    route: _Route | None = _Route(request, Series(project))
    for _ in range(_MAX_ROUNDS):
        if route and refusal:
            route = _past(route, refusal)
        if route is None:
            return None
        try:
            return replace(route, changes=plan(route.series.project, route.request, trial=True).changes)
        except Obstructed as again:
            refusal = again
        except Refusal:
            return None
    return None


def _past(route: _Route, refusal: Obstructed) -> _Route | None:
    """The route with one more obstacle cleared. Moving a helper is tried first, since it changes no pipeline."""
    project, request = route.series.project, route.request
    helpers = helpers_left_behind(project, refusal)
    is_called = any(crossing.names_moved_code for crossing in refusal.crossings)
    if helpers and (found := _helper_move(project, request, helpers)):
        return _Route(request, route.series.then(found.trial), (*route.helper_moves, found))
    if is_called and not request.moves_calls and (placed := _placed(project, request)):
        return replace(route, request=placed)
    if companions := _companions(project, request, refusal):
        return replace(route, request=replace(request, passes=(*request.passes, *(p.label for p in companions))))
    return None


def _helper_move(project: Project, request: MovePass, helpers: Sequence[Entity]) -> _HelperMove | None:
    """The best move of the helpers of one header that plans, if possible one that adds no warning."""
    group = with_what_they_need(project, [entity for entity in helpers if entity.home == helpers[0].home])
    destination = find_destination(project, request)
    neighbours = (found.source for found in pass_index(project).in_component(destination))
    user = next(filter(None, neighbours), f"{destination.directory}/Passes.cpp")
    homes, second_best = ranked_homes(project, group, user, is_moving=True), None
    for home in homes:
        if found := _tried(project, home.request):
            why = f"For {listed(entity.name for entity in group.public)}, {home.header}: {explained(home, homes)}"
            if not any(finding.rule == "layering" for finding in found[1].new_findings):
                return _HelperMove(*found, why)
            second_best = second_best or _HelperMove(*found, why)
    return second_best


def _tried(project: Project, request: MoveSymbol | MoveFile) -> tuple[MoveSymbol | MoveFile, Plan] | None:
    if isinstance(request, MoveSymbol):
        return widened(project, request)
    try:
        return request, plan(project, request, trial=True)
    except (Refusal, InputError):
        return None


def _placed(project: Project, request: MovePass) -> MovePass | None:
    """The request with the calls going to the nearest place in the destination's pipeline."""
    place = nearest_placement(project, find_passes(project, request), find_destination(project, request))
    return None if place is None else replace(request, relocate=not place.anchor, **place._asdict())


def _companions(project: Project, request: MovePass, refusal: Obstructed) -> list[Pass]:
    """Passes of the same component that run the moved ones from inside themselves, or are run by them."""
    index, moving = pass_index(project), find_passes(project, request)
    uses = [use for crossing in refusal.crossings for use in crossing.uses]
    found = [index.by_factory(use.symbols[0].qualified) for use in uses]
    found += [pass_ for use in uses for pass_ in index.in_source(use.path)]
    return [p for p in dict.fromkeys(found) if p and p not in moving and p.component == moving[0].component]


def _plan_route(project: Project, route: _Route) -> Plan:
    series = Series(project)
    for helper_move in route.helper_moves:
        part = plan(series.project, helper_move.request, recover=False)
        series = series.then(replace(part, steps=(Step("Choose a home", helper_move.why), *part.steps)))
    last = plan(series.project, route.request, recover=False)
    return series.then(last).plan(f"{last.title}, after the helpers that it needs")


def _offer(route: _Route, refusal: Refusal) -> None:
    """Gives the refusal the commands, in the order to run them, and the reasons for the helpers' homes."""
    in_one = route.request.with_prerequisites and bool(route.helper_moves)
    request = replace(route.request, with_prerequisites=False)
    request = replace(without_idle_options(route.series.project, request, route.changes), with_prerequisites=in_one)
    refusal.ways_forward = (*(Applied(move.request) for move in route.helper_moves if not in_one), request)
    refusal.reasons_for_steps = tuple(move.why for move in route.helper_moves)
