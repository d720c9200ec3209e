"""Moves the definitions of functions and variables to another source, and leaves their declarations."""

import posixpath
from collections.abc import Sequence
from itertools import groupby

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.build.needs import compilers_of
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.cpp.declaration_moves import DeclarationMover, create_cpp_file
from pipeline_planner._refactor.steps.cpp.symbol_moves import private_helpers


def move_definitions(draft: Draft, parts: Sequence[Part], source: str) -> None:
    """Each stays in its namespace, and takes along the private helpers that it needs."""
    for part in parts:
        _require_linked(draft.base, part, source)
    if source not in draft:
        create_cpp_file(draft, source, parts[0].declaration.scope, like=parts[0].path)
    own, copied = private_helpers(draft, parts, [])
    mover = DeclarationMover(draft)
    mover.remove([*parts, *own])
    order = sorted((*parts, *own, *copied), key=lambda part: (part.path, part.declaration.span))
    for scope, run in groupby(order, lambda part: part.declaration.scope):
        mover.insert(source, scope, [(part, mover.text_of(part)) for part in run])
    mover.commit()


def _require_linked(project: Project, part: Part, source: str) -> None:
    """Whoever links the old source for this definition must get the new one too."""
    graph, entity = build_graph(project), entities(project).of(part)
    if entity is None or entity.is_private:
        reason = f"{part.declaration.name} is private to {part.path}, so it has no declaration to leave"
        raise Refusal(RefusalKind.BINDING, reason, [str(part)])
    old = compilers_of(graph, part.path)
    new = compilers_of(graph, source) if source in project else graph.targets_in(posixpath.dirname(source))
    linked = graph.reached(target.label for target in old) | {t.label for t in graph.providers(entity.home)}
    if old and not any(target.label in linked for target in new):
        reason = f"the users of {part.declaration.name} would not link {source}; move its declaration too"
        raise Refusal(RefusalKind.BINDING, reason, [f"{old[0].build_file}:{old[0].line}: what they link"])
