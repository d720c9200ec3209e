"""Finds the way past a refused `move-symbol`: the same move with the helpers that cannot stay behind."""

from collections.abc import Iterator
from dataclasses import replace

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.commands.move_symbol import find_entities, new_names
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.recovery.idle_options import without_idle_options
from pipeline_planner._refactor.recovery.obstacles import Obstructed
from pipeline_planner._refactor.recovery.symbol_requests import request_for
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from pipeline_planner._refactor.steps.cpp.symbol_moves import SharedHelperRefusal

# How often a move is widened by the helpers that it turns out to need.
_MAX_WIDENINGS = 4


def recover(project: Project, request: MoveSymbol, refusal: Refusal) -> Plan:
    if isinstance(refusal, Obstructed | SharedHelperRefusal) and not request.definitions_only:
        refusal.ways_forward = tuple(_ways_forward(project, request, refusal))
    raise refusal


def widened(project: Project, request: MoveSymbol) -> tuple[MoveSymbol, Plan] | None:
    """The request with the helpers added that cannot stay behind, and its trial plan. None if that is not enough."""
    for _ in range(_MAX_WIDENINGS):
        try:
            return request, plan(project, request, trial=True)
        except (Obstructed, SharedHelperRefusal) as refusal:
            moving = find_entities(project, request)
            needed = [entity for entity in _must_go_too(project, refusal) if entity not in moving]
            if not needed:
                return None
            wider = request_for(project, [*moving, *needed], request.to)
            renames = [f"{entity.name}={name}" for entity, name in new_names(request, moving).items()]
            request = replace(wider, namespace=request.namespace, rename=tuple(renames), allow=request.allow)
        except (Refusal, InputError):  # no command names some sets, such as one of two specialisations
            return None
    return None


def helpers_left_behind(project: Project, refusal: Obstructed) -> list[Entity]:
    """What the moved code needs and cannot reach. Empty if some of that is generated, and so cannot follow it."""
    uses = [use for crossing in refusal.crossings if not crossing.names_moved_code for use in crossing.uses]
    needs = [entities(project).meant_by(use) for use in uses]
    return list(dict.fromkeys(entity for need in needs for entity in need)) if all(needs) else []


def _must_go_too(project: Project, refusal: Obstructed | SharedHelperRefusal) -> list[Entity]:
    """The helpers left behind; or the public code that uses what cannot be copied, directly or not."""
    if isinstance(refusal, Obstructed):
        return helpers_left_behind(project, refusal)
    known, shared = entities(project), refusal.shared
    public = (entity for entity in map(known.of, known.in_file(shared.home)) if entity and not entity.is_private)
    users = [e for e in dict.fromkeys(public) if shared in known.reachable(known.parts(e), lambda h: h.is_private)]
    return [*users, shared] if known.forward_declarations(shared) else users


def _ways_forward(
    project: Project, request: MoveSymbol, refusal: Obstructed | SharedHelperRefusal
) -> Iterator[MoveSymbol]:
    if _must_go_too(project, refusal) and (found := widened(project, request)):
        yield without_idle_options(project, found[0], found[1].changes)
    elif refusal.kind == RefusalKind.LAYERING:
        yield replace(request, allow=(*request.allow, "layering"))
