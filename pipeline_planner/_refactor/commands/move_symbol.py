"""`move-symbol`: moves functions, types and constants to another header.

// A/Utils.h                      // B/Utils.h
namespace A { bool f(); }    ->   namespace B { bool f(); }
// C/User.cpp
#include "A/Utils.h"         ->   #include "B/Utils.h"
A::f();                      ->   B::f();
"""

import posixpath
import re
from collections.abc import Sequence

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import did_you_mean, listed
from pipeline_planner._model.cpp.declared import Part, declared_in, is_forward
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.recovery.symbol_requests import request_for
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from pipeline_planner._refactor.steps.cpp.declaration_moves import names_of
from pipeline_planner._refactor.steps.cpp.definition_moves import move_definitions
from pipeline_planner._refactor.steps.cpp.symbol_moves import move_to_header, move_to_source
from pipeline_planner._refactor.steps.cpp.symbol_renames import rename_entity
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name


def move_symbol(project: Project, request: MoveSymbol, trial: bool = False) -> Plan:
    require_refactorable(project)
    draft, destination = Draft(project), _destination(project, request)
    names = (_move_definitions if request.definitions_only else _move_entities)(draft, request, destination)
    return finish(draft, f"Move {names} to {project.profile.short(destination)}", request.allow, trial)


def find_entities(project: Project, request: MoveSymbol) -> list[Entity]:
    origins = _origins(project, request)
    return list(dict.fromkeys(_find(project, name, origins, request.to) for name in request.names))


def new_names(request: MoveSymbol, moving: Sequence[Entity]) -> dict[Entity, str]:
    found = {}
    for value in request.rename:
        old, _, new = value.rpartition("=")
        named = [
            entity for entity in moving if not old or f"::{entity.qualified}".endswith(f"::{old.removeprefix('::')}")
        ]
        if len(named) != 1:
            raise InputError(f"--rename {value} must name one of the symbols that move, as in NAME={new}")
        found[named[0]] = new
    return found


def _move_entities(draft: Draft, request: MoveSymbol, destination: str) -> str:
    project, short = draft.base, draft.base.profile.short
    found = find_entities(project, request)
    renames, scope = new_names(request, found), _namespace(project, request.namespace)
    # What is there already can still get another name.
    moving = [entity for entity in found if entity.home != destination or entity not in renames]
    if here := [entity for entity in moving if entity.home == destination]:
        raise InputError(f"{here[0].name} is in {short(destination)} already")
    if moving:
        origins = listed(short(entity.home) for entity in moving)
        what = f"Move {listed(names_of(moving))} from {origins} to {short(destination)}"
        draft.step(what, "each with its comment and its definitions")
        (move_to_header if destination.endswith(HEADER_SUFFIXES) else move_to_source)(draft, moving, destination, scope)
    for entity, name in renames.items():
        rename_entity(draft, entity, name)
    return listed(names_of(found))


def _move_definitions(draft: Draft, request: MoveSymbol, source: str) -> str:
    project, short = draft.base, draft.base.profile.short
    if request.namespace or request.rename:
        raise InputError("--namespace and --rename change declarations, so they do not go with --definitions-only")
    origins = _origins(project, request)
    parts = list(dict.fromkeys(part for name in request.names for part in _definitions(project, name, origins, source)))
    names = f"the {'definitions' if len(parts) > 1 else 'definition'} of {listed(request.names)}"
    draft.step(f"Move {names} from {listed(short(p.path) for p in parts)} to {short(source)}", "the declarations stay")
    move_definitions(draft, parts, source)
    return names


def _definitions(project: Project, name: str, origins: Sequence[str], source: str) -> list[Part]:
    """The definitions in sources of a function, a member or a variable, or of all the members of a class."""
    known = entities(project)
    named = [s for s in symbols(project).named(name) if s.kind in ("function", "variable") and s.part]
    if origins:
        named = [s for s in named if s.path in origins or ((owner := known.of_symbol(s)) and owner.home in origins)]
    if len(homes := {symbol.qualified for symbol in named}) > 1:
        raise InputError(f"the name {name!r} is ambiguous; qualify it, or give --from: {listed(sorted(homes))}")
    parts = [s.part for s in named if s.part] or known.parts(_find(project, name, origins, source))
    defined = [p for p in parts if p.declaration.defines and p.declaration.kind in ("function", "variable")]
    movable = [part for part in defined if part.path.endswith(SOURCE_SUFFIXES) and part.path != source]
    if not movable:
        where = listed(project.profile.short(part.path) for part in defined or parts)
        raise InputError(f"{name} has no definition in another source: it is in {where}")
    return movable


def _origins(project: Project, request: MoveSymbol) -> list[str]:
    if not request.names:
        raise InputError("name at least one symbol to move")
    return [project.find_file(name) for name in request.origin]


def _namespace(project: Project, spelled: str) -> Scope:
    """A namespace may be given in full, or from the tree's own on."""
    if spelled and not re.fullmatch(r"(?:::)?[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*", spelled):
        raise InputError(f"{spelled!r} is not a C++ namespace")
    scope, root = split_name(spelled), split_name(root_namespace(project))
    return scope if not scope or spelled.startswith("::") or scope[:1] == root[:1] else (*root, *scope)


def _find(project: Project, name: str, origins: Sequence[str], to: str) -> Entity:
    known, short = entities(project), project.profile.short
    everywhere = known.named(name)
    found = [e for e in everywhere if not origins or any(part.path in origins for part in known.parts(e))]
    found = found or _through_usings(project, name, origins)
    if len(found) > 1 and not origins:
        found = [entity for entity in found if not entity.is_private] or found
    if len(found) == 1:
        return found[0]
    places = "".join(f"\n  {entity.qualified} in {short(entity.home)}" for entity in found or everywhere)
    if found:
        raise InputError(f"the name {name!r} is ambiguous; qualify it, or give --from:{places}")
    parts = (
        s
        for s in symbols(project).named(name)
        if (not origins or s.path in origins) and not is_forward(s) and s.kind != "using"
    )
    if owners := [owner for owner in map(known.of_symbol, parts) if owner and owner not in everywhere]:
        reason = f"{name} belongs to {owners[0].name}, and only moves with it"
        raise Refusal(
            RefusalKind.BINDING,
            reason,
            [str(part) for part in known.parts(owners[0])],
            [request_for(project, owners[:1], to)],
        )
    if everywhere:
        raise InputError(f"{listed(origins)} does not declare {name!r}; it is:{places}")
    headers = origins or [path for path in cpp_files(project) if path.endswith(HEADER_SUFFIXES)]
    declared = [symbol for file in declared_in(project, headers).values() for symbol in file.symbols]
    if generated := next((s for s in declared if s.name == name and s.generated_from), None):
        raise Refusal(RefusalKind.UNSUPPORTED, f"TableGen generates {name}", [str(generated.location)])
    nearest = did_you_mean(name, {symbol.name for symbol in declared if symbol.declaration})
    raise InputError(f"no function, type or constant is named {name!r}{nearest}")


def _through_usings(project: Project, name: str, origins: Sequence[str]) -> list[Entity]:
    """What the using-declarations of that name stand for."""
    usings = (s for s in symbols(project).named(name) if s.kind == "using" and (not origins or s.path in origins))
    uses = (use for using in usings if using.part for use in entities(project).uses_in(using.part))
    return list(dict.fromkeys(entity for use in uses for entity in entities(project).meant_by(use)))


def _destination(project: Project, request: MoveSymbol) -> str:
    if request.definitions_only and not request.to.endswith(SOURCE_SUFFIXES):
        raise InputError(f"with --definitions-only, --to takes a source, and not {request.to!r}")
    if not request.to.endswith(CPP_SUFFIXES):
        raise InputError(f"--to takes a header, or the one source that uses the symbols, and not {request.to!r}")
    name = posixpath.normpath(request.to)
    path = name if project.is_modelled(name) else project.profile.from_source_root(name)
    if request.create and path not in project:
        if name.startswith(("../", "/")) or not (request.definitions_only or path.endswith(HEADER_SUFFIXES)):
            advice = "; with --definitions-only it makes a source" if path.endswith(SOURCE_SUFFIXES) else ""
            raise InputError(f"--create makes a header inside the tree, which {request.to!r} is not{advice}")
        return path
    try:
        return project.find_file(request.to)
    except InputError as error:
        raise InputError(f"{error}\n--create makes a new header.") from error
