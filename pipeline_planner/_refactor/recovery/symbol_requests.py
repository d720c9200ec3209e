"""Writes the `move-symbol` request that names some entities."""

from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol


def request_for(project: Project, moving: list[Entity], to: str) -> MoveSymbol:
    """The shortest request that names exactly these."""
    short, homes, known = project.profile.short, {entity.home for entity in moving}, entities(project)
    create = to not in project and project.profile.from_source_root(to) not in project
    origin = (short(min(homes)),) if len(homes) == 1 else ()
    names = (e.name if origin or len(known.named(e.name)) == 1 else e.qualified for e in moving)
    return MoveSymbol(tuple(dict.fromkeys(names)), short(to), create, origin=origin)
