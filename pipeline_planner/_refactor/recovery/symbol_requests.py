"""Writes the `move-symbol` request that names some entities."""

from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol


def request_for(project: Project, moving: list[Entity], to: str) -> MoveSymbol:
    """The shortest request that names exactly these."""
    short, known = project.profile.short, entities(project)
    create = to not in project and project.profile.from_source_root(to) not in project

    def is_ambiguous(entity: Entity) -> bool:
        """A public name wins over private ones, and counting the headers that have a word takes no parse."""
        headers = [path for path in files_mentioning(project, entity.name) if path.endswith(HEADER_SUFFIXES)]
        if headers == [entity.home]:
            return False
        return any(
            other != entity and (entity.is_private or not other.is_private) for other in known.named(entity.name)
        )

    ambiguous, homes = [entity for entity in moving if is_ambiguous(entity)], {entity.home for entity in moving}
    # Among several files a qualifier is shorter, where it is enough.
    if not any(other.qualified == e.qualified for e in ambiguous for other in known.named(e.name) if other != e):
        homes = homes if len(homes) == 1 else set()
    origin = tuple(map(short, sorted(homes))) if ambiguous else ()
    names = (entity.qualified if entity in ambiguous and not origin else entity.name for entity in moving)
    return MoveSymbol(tuple(dict.fromkeys(names)), short(to), create, origin=origin)
