"""`move-symbol`: moves functions, types and constants to another header.

// A/Utils.h                      // B/Utils.h
namespace A { bool f(); }    ->   namespace B { bool f(); }
// C/User.cpp
#include "A/Utils.h"         ->   #include "B/Utils.h"
A::f();                      ->   B::f();
"""

import posixpath

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import did_you_mean, listed
from pipeline_planner._model.cpp.declared import declared_in, is_forward
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.recovery.symbol_requests import request_for
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from pipeline_planner._refactor.steps.cpp.declaration_moves import names_of
from pipeline_planner._refactor.steps.cpp.symbol_moves import move_to_header, move_to_source


def move_symbol(project: Project, request: MoveSymbol, trial: bool = False) -> Plan:
    require_refactorable(project)
    moving, destination = find_entities(project, request), _destination(project, request)
    draft, short = Draft(project), project.profile.short
    names = listed(names_of(moving))
    if here := [entity for entity in moving if entity.home == destination]:
        raise InputError(f"{here[0].name} is in {short(destination)} already")
    origins = listed(short(entity.home) for entity in moving)
    draft.step(f"Move {names} from {origins} to {short(destination)}", "each with its comment and its definitions")
    (move_to_header if destination.endswith(HEADER_SUFFIXES) else move_to_source)(draft, moving, destination)
    return finish(draft, f"Move {names} to {short(destination)}", request.allow, trial)


def find_entities(project: Project, request: MoveSymbol) -> list[Entity]:
    if not request.names:
        raise InputError("name at least one symbol to move")
    origin = project.find_file(request.origin) if request.origin else None
    return list(dict.fromkeys(_find(project, name, origin, request.to) for name in request.names))


def _find(project: Project, name: str, origin: str | None, to: str) -> Entity:
    known, short = entities(project), project.profile.short
    everywhere = known.named(name)
    found = [e for e in everywhere if origin is None or any(part.path == origin for part in known.parts(e))]
    if len(found) > 1 and origin is None:
        found = [entity for entity in found if not entity.is_private] or found
    if len(found) == 1:
        return found[0]
    places = "".join(f"\n  {entity.qualified} in {short(entity.home)}" for entity in found or everywhere)
    if found:
        raise InputError(f"the name {name!r} is ambiguous; qualify it, or give --from:{places}")
    parts = (s for s in symbols(project).named(name) if origin in (None, s.path) and not is_forward(s))
    if owners := [owner for owner in map(known.of_symbol, parts) if owner and owner not in everywhere]:
        reason = f"{name} belongs to {owners[0].name}, whose users rely on it without naming it, so they move together"
        raise Refusal(
            RefusalKind.BINDING,
            reason,
            [str(part) for part in known.parts(owners[0])],
            [request_for(project, owners[:1], to)],
        )
    if everywhere:
        raise InputError(f"{origin} does not declare {name!r}; it is:{places}")
    headers = [origin] if origin else [path for path in cpp_files(project) if path.endswith(HEADER_SUFFIXES)]
    declared = [symbol for file in declared_in(project, headers).values() for symbol in file.symbols]
    if generated := next((s for s in declared if s.name == name and s.generated_from), None):
        raise Refusal(RefusalKind.UNSUPPORTED, f"TableGen generates {name}", [str(generated.location)])
    nearest = did_you_mean(name, {symbol.name for symbol in declared if symbol.declaration})
    raise InputError(f"no function, type or constant is named {name!r}{nearest}")


def _destination(project: Project, request: MoveSymbol) -> str:
    if not request.to.endswith(CPP_SUFFIXES):
        raise InputError(f"--to takes a header, or the one source that uses the symbols, and not {request.to!r}")
    name = posixpath.normpath(request.to)
    path = name if project.is_modelled(name) else project.profile.from_source_root(name)
    if request.create and path not in project:
        if name.startswith(("../", "/")) or not path.endswith(HEADER_SUFFIXES):
            raise InputError(f"--create makes a header inside the tree, which {request.to!r} is not")
        return path
    try:
        return project.find_file(request.to)
    except InputError as error:
        raise InputError(f"{error}\n--create makes a new header.") from error
