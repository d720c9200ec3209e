"""Helpers that move together, and what their code works on."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipeline_planner._base.naming import listed
from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.linkage import real_declarations
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.cpp.symbols import NameUse
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX, HEADER_SUFFIXES
from pipeline_planner._model.layering.reach import needed_symbols
from pipeline_planner._model.project import Project

# More than this is a library, whose place is for a person to decide.
_MAX_PUBLIC_NAMES = 6


class Immovable(Exception):
    """Says, as a sentence, what ties helpers to their place."""


@dataclass
class HelperGroup:
    public: list[Entity] = field(default_factory=list)
    needs: set[str] = field(default_factory=set)  # the headers of the tree that it goes on using
    uses: list[NameUse] = field(default_factory=list)  # of its private helpers too


def with_companions(project: Project, helpers: Sequence[Symbol], must_come: Callable[[str], bool]) -> HelperGroup:
    """The helpers, what they need from the headers that `must_come`, and all that shares private code with those."""
    known, group = entities(project), HelperGroup()
    todo = list(dict.fromkeys(_movable(project, symbol) for symbol in helpers))
    names = listed(entity.name for entity in todo)
    for entity in todo:  # which grows
        found: list[Entity] = []
        if entity.is_private:
            found += filter(None, (owner_of(project, use) for use in known.users(entity)))
        else:
            _require_one_header(project, entity)
            group.public.append(entity)
        if len(group.public) > _MAX_PUBLIC_NAMES:
            others = (other.name for other in group.public if other.name not in names)
            raise Immovable(f"Moving {names} would take along {listed(others, most=_MAX_PUBLIC_NAMES)}, if not more.")
        for symbol in _note_uses(project, group, entity):
            if symbol.path.endswith(HEADER_SUFFIXES) and not must_come(symbol.path):
                group.needs.add(symbol.path)
            else:
                found.append(_movable(project, symbol, needed_by=entity))
        todo += [other for other in dict.fromkeys(found) if other not in todo]
    if not group.public:
        raise Immovable(f"Nothing outside {project.profile.short(todo[0].home)} uses {names}.")
    return group


def with_what_they_need(project: Project, helpers: Sequence[Entity]) -> HelperGroup:
    """These helpers, with the private code and the names of their own header that they use."""
    group, todo = HelperGroup(), list(helpers)
    for entity in todo:  # which grows
        group.public += [] if entity.is_private and entity not in helpers else [entity]
        for symbol in _note_uses(project, group, entity):
            other = entities(project).of_symbol(symbol)
            if symbol.path.endswith(HEADER_SUFFIXES) and (other is None or symbol.path != helpers[0].home):
                group.needs.add(symbol.path)
            elif other and other not in todo:
                todo.append(other)
    return group


def owner_of(project: Project, use: NameUse) -> Entity | None:
    return entities(project).of(Part(use.path, use.owner)) if use.owner else None


def has_generated_code(project: Project, path: str) -> bool:
    return any(include.spelled.endswith(GENERATED_SUFFIX) for include in include_graph(project).of(path))


def _require_one_header(project: Project, entity: Entity) -> None:
    """A second header declares a function for code that cannot include the first, and would be left behind."""
    headers = [path for path in files_mentioning(project, entity.name) if path.endswith(HEADER_SUFFIXES)]
    for path, declared in declared_in(project, [path for path in headers if path != entity.home]).items():
        for symbol in declared.symbols:
            is_namesake = symbol.qualified == entity.qualified and symbol.kind == "function"
            if is_namesake and any(real.path == entity.home for real in real_declarations(project, symbol)):
                where = project.profile.short(path)
                raise Immovable(f"{where} declares {entity.name} again, for code that cannot include its header.")


def _note_uses(project: Project, group: HelperGroup, entity: Entity) -> list[Symbol]:
    uses = [use for part in _parts(project, entity) for use in entities(project).uses_in(part)]
    group.uses += uses
    return [symbol for use in uses for symbol in needed_symbols(project, use)]


def _movable(project: Project, symbol: Symbol, needed_by: Entity | None = None) -> Entity:
    """A class beside generated code is a type, an extension or a pass, and no helper."""
    entity, home = entities(project).of_symbol(symbol), project.profile.short(posixpath.dirname(symbol.path))
    if entity is None or (symbol.kind == "class" and has_generated_code(project, entity.home)):
        subject = f"{needed_by.name} needs {symbol.name}, which" if needed_by else symbol.name
        raise Immovable(f"{subject} is part of {home} and cannot leave it.")
    return entity


def _parts(project: Project, entity: Entity) -> list[Part]:
    """Most helpers are defined in their header or the source beside it, which spares parsing all that mention them."""
    known = entities(project)
    nearby = dict.fromkeys((entity.home, f"{posixpath.splitext(entity.home)[0]}.cpp"))
    declared = (part for path in nearby if path in project for part in known.in_file(path))
    named = (part for part in declared if entity.name in (part.declaration.name, *part.declaration.qualifier))
    parts = [part for part in named if known.of(part) == entity]
    return parts if any(part.declaration.defines for part in parts) else known.parts(entity)
