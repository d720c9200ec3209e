"""Finds the way past a move that dependencies obstruct, by trying it: each command offered has been planned."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.cpp.symbols import needed_files
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.commands.move_pass import NoPassesThere, find_destination, find_passes, plan_pass_move
from pipeline_planner._refactor.commands.move_symbol import helpers_left_behind, plan_symbol_move, widened
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.requests import MovePass, MoveSymbol, request_for
from pipeline_planner._refactor.engine.series import Series
from pipeline_planner._refactor.recovery.homes import shared_homes
from pipeline_planner._refactor.recovery.obstacles import Obstructed
from pipeline_planner._refactor.steps.calls.relocation import placement_options

_MAX_ROUNDS = 6


@dataclass(frozen=True)
class _Route:
    """Helper moves, and then the move of the passes, as it has to be asked for."""

    request: MovePass
    series: Series
    helper_moves: tuple[MoveSymbol, ...] = ()


def move_pass(project: Project, request: MovePass, with_prerequisites: bool = False) -> Plan:
    try:
        return plan_pass_move(project, request)
    except Obstructed as refusal:
        route = _find_route(project, request, refusal)
        if route and with_prerequisites and route.request == request:
            return _plan_route(project, route)
        refusal.next_steps = tuple(_commands(request, route, refusal, with_prerequisites))
        raise
    except Refusal as refusal:
        # What is offered instead may itself need helpers to move first, or not work at all.
        if other := _amended(project, request, refusal):
            commands = tuple(_commands(request, _find_route(project, other, None), refusal, with_prerequisites))
            refusal.next_steps = commands or tuple(step for step in refusal.next_steps if "move-pass" not in step)
        raise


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
            plan_pass_move(route.series.project, route.request, trial=True)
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
    if helpers and (found := _rehoused(project, request, helpers)):
        return _Route(request, route.series.then(found[1]), (*route.helper_moves, found[0]))
    if is_called and not request.moves_calls and (placed := _placed(project, request)):
        return replace(route, request=placed)
    if companions := _companions(project, request, refusal):
        return replace(route, request=replace(request, passes=(*request.passes, *(p.label for p in companions))))
    return None


def _rehoused(project: Project, request: MovePass, helpers: Sequence[Entity]) -> tuple[MoveSymbol, Plan] | None:
    """The first move of the helpers of one header that plans, if possible one that adds no warning."""
    group = [entity for entity in helpers if entity.home == helpers[0].home]
    second_best = None
    for header in _homes(project, request, group):
        if found := widened(project, request_for(project, group, header)):
            if not any(warning.startswith("New ") for warning in found[1].warnings):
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
    options = placement_options(project, find_passes(project, request), find_destination(project, request))
    if options is None:
        return None
    given = dict(zip(options[::2], options[1::2], strict=False))
    pipeline, before, after = (given.get(option) for option in ("--in", "--before", "--after"))
    return replace(request, relocate="--relocate" in options, pipeline=pipeline, before=before, after=after)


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
        series = series.then(plan_symbol_move(series.project, helper_move))
    last = plan_pass_move(series.project, route.request)
    return series.then(last).plan(f"{last.title}, after the helpers that it needs")


def _commands(request: MovePass, route: _Route | None, refusal: Refusal, with_prerequisites: bool) -> Iterator[str]:
    """To be run in this order."""
    if route is None:
        if refusal.kind == RefusalKind.LAYERING:
            yield replace(request, allow=(*request.allow, "layering")).command()
    elif with_prerequisites:
        yield shlex.join([*route.request.words(), "--with-prerequisites"])
    else:
        yield from (f"{helper_move.command()} --apply" for helper_move in route.helper_moves)
        yield route.request.command()
