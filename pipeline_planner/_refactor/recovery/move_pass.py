"""Finds the way past a move that dependencies obstruct, by trying it: each command offered has been planned."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline_planner._base.commands import Applied, Command
from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.cpp.symbols import needed_files
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.commands.move_pass import NoPassesThere, find_destination, find_passes
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.engine.series import Series
from pipeline_planner._refactor.recovery.homes import shared_homes
from pipeline_planner._refactor.recovery.move_symbol import helpers_left_behind, widened
from pipeline_planner._refactor.recovery.obstacles import Obstructed
from pipeline_planner._refactor.recovery.symbol_requests import request_for
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from pipeline_planner._refactor.steps.calls.relocation import nearest_placement

_MAX_ROUNDS = 6


@dataclass(frozen=True)
class _Route:
    """Helper moves, and then the move of the passes, as it has to be asked for."""

    request: MovePass
    series: Series
    helper_moves: tuple[MoveSymbol, ...] = ()


def recover(project: Project, request: MovePass, refusal: Refusal) -> Plan:
    """Plans the helpers' moves and then the passes', if that was asked for. Otherwise offers them."""
    if isinstance(refusal, Obstructed):
        route = _find_route(project, request, refusal)
        if route and request.with_prerequisites and route.request == request:
            return _plan_route(project, route)
        refusal.ways_forward = tuple(_commands(request, route, refusal))
    # What is offered instead may itself need helpers to move first, or not work at all.
    elif other := _amended(project, request, refusal):
        refusal.ways_forward = (
            tuple(_commands(request, _find_route(project, other, None), refusal)) or refusal.ways_forward
        )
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
            plan(route.series.project, route.request, trial=True)
            return route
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
        return _Route(request, route.series.then(found[1]), (*route.helper_moves, found[0]))
    if is_called and not request.moves_calls and (placed := _placed(project, request)):
        return replace(route, request=placed)
    if companions := _companions(project, request, refusal):
        return replace(route, request=replace(request, passes=(*request.passes, *(p.label for p in companions))))
    return None


def _helper_move(project: Project, request: MovePass, helpers: Sequence[Entity]) -> tuple[MoveSymbol, Plan] | None:
    """The first move of the helpers of one header that plans, if possible one that adds no warning."""
    group = [entity for entity in helpers if entity.home == helpers[0].home]
    second_best = None
    for header in _homes(project, request, group):
        if found := widened(project, request_for(project, group, header)):
            if not found[1].new_findings:
                return found
            second_best = second_best or found
    return second_best


def _homes(project: Project, request: MovePass, helpers: Sequence[Entity]) -> list[str]:
    """The tree's places for shared helpers, and then the destination itself; headers that exist come first."""
    known = entities(project)
    uses = [use for entity in helpers for part in known.parts(entity) for use in known.uses_in(part)]
    words = {word for use in uses for word in use.reference.parts}
    needs = {path for use in uses for path in needed_files(use)}
    homes = [home.header for home in shared_homes(project, helpers[0].name, words, needs)]
    directory = find_destination(project, request).directory
    beside = [path for path in cpp_files(project) if posixpath.dirname(path) == directory]
    utilities = [path for path in beside if path.endswith(HEADER_SUFFIXES) and "Utils" in posixpath.basename(path)]
    homes.append(utilities[0] if utilities else f"{directory}/Utils.h")
    elsewhere = (home for home in homes if posixpath.dirname(home) != posixpath.dirname(helpers[0].home))
    return sorted(dict.fromkeys(elsewhere), key=lambda home: home not in project)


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
        series = series.then(plan(series.project, helper_move, recover=False))
    last = plan(series.project, route.request, recover=False)
    return series.then(last).plan(f"{last.title}, after the helpers that it needs")


def _commands(request: MovePass, route: _Route | None, refusal: Refusal) -> Iterator[Command]:
    """The commands to offer, in the order to run them."""
    if route is None:
        if refusal.kind == RefusalKind.LAYERING:
            yield replace(request, allow=(*request.allow, "layering"))
    else:
        yield from () if request.with_prerequisites else map(Applied, route.helper_moves)
        yield route.request
