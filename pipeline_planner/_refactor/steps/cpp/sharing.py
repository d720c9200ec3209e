"""Decides whether private code that both moving and staying code need is copied, or shared through a header."""

from collections.abc import Sequence
from typing import Literal

from pipeline_planner._model.build.needs import compilers_of
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.cpp.storage import holds_state

_TRIVIAL_LINES = 6


def worth_sharing(project: Project, shared: Sequence[Entity]) -> list[Entity]:
    """The functions and classes that are too long to copy. An operator has no name to share it by, and state stays
    private."""
    known = entities(project)

    def is_worth_it(entity: Entity) -> bool:
        parts = [(project.read(path), found) for path, found in known.parts(entity)]
        is_code = all(found.kind in ("function", "class") and not holds_state(data, found) for data, found in parts)
        lines = sum(found.span.of(data).count(b"\n") + 1 for data, found in parts)
        return (
            is_code and entity.name.isidentifier() and lines > _TRIVIAL_LINES and not known.forward_declarations(entity)
        )

    return list(filter(is_worth_it, shared))


def lower_side(project: Project, source: str, directory: str) -> Literal["origin", "destination"] | None:
    """Which of the two the other may use without a new dependency between them. None if neither."""
    graph, here = build_graph(project), source.rpartition("/")[0]
    origin = {target.label for target in compilers_of(graph, source)}
    destination = {target.label for target in graph.targets_in(directory) if target.kind == "library"}
    if here == directory or (destination & graph.reached(origin) and not forbidden(project, source, directory)):
        return "destination"
    return "origin" if origin & graph.reached(destination) and not forbidden(project, directory, here) else None
