"""Where the helpers on either side of a forbidden include could go.

A helper is misplaced when it needs nothing of its own component but other such helpers. It takes those along, and its
siblings: the public functions that share a private callee with it.
"""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._advice.reach import may_depend_on, needed_symbols
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.declared import Part, Symbol
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.symbols import NameUse
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX, HEADER_SUFFIXES
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.recovery.homes import shared_homes
from pipeline_planner._refactor.recovery.symbol_requests import request_for

# More than this is a library, whose place is for a person to decide.
_MAX_PUBLIC_NAMES = 6


@dataclass
class _Bundle:
    """What has to move together."""

    public: list[Entity] = field(default_factory=list)
    needs: set[str] = field(default_factory=set)  # the headers of the tree that it goes on using
    words: set[str] = field(default_factory=set)


def moves_down(project: Project, user: str, used: Sequence[Symbol]) -> Iterator[Candidate]:
    """The moves, likeliest first, after which `user` reaches what it `used` by an include that is allowed."""
    helpers = [entities(project).of_symbol(symbol) for symbol in used]
    bundle = _bundle(project, helpers, must_come=lambda header: bool(forbidden(project, user, header)))
    if bundle is None:
        return
    first, wanted = bundle.public[0], [helper.name for helper in helpers if helper]
    home, caller = (components(project).of(path) for path in (first.home, user))
    needs, them = ("needs", "it") if len(set(wanted)) == 1 else ("need", "them")
    why = f"{listed(wanted)} {needs} nothing else of {home}, yet {caller} depends on {home} for {them}."
    if along := [entity.name for entity in bundle.public if entity.name not in wanted]:
        why += f" {listed(along)} cannot be parted from {them}."
    for header, reason in shared_homes(project, first.name, bundle.words, bundle.needs):
        is_reachable = not forbidden(project, user, header) and not forbidden(project, first.home, header)
        if is_reachable and may_depend_on(project, header, bundle.needs, used_by=[user, first.home]):
            yield Candidate(request_for(project, bundle.public, header), f"{why} {reason}")


def moves_up(project: Project, uses: Sequence[NameUse]) -> Iterator[Candidate]:
    """The move of the helpers that make these forbidden `uses` into the one source that calls them, if there is one."""
    if pass_index(project).in_source(uses[0].path):
        return
    bundle = _bundle(project, [_owner(project, use) for use in uses], must_come=lambda _: False)
    if bundle is None:
        return
    known = entities(project)
    outside = (use for entity in bundle.public for use in known.users(entity))
    callers = {use.path for use in outside if _owner(project, use) not in bundle.public}
    if len(callers) != 1:
        return
    caller, short = callers.pop(), project.profile.short
    if not caller.endswith(HEADER_SUFFIXES) and caller != uses[0].path and may_depend_on(project, caller, bundle.needs):
        names, used = listed(entity.name for entity in bundle.public), listed(use.symbols[0].name for use in uses)
        why = f"{components(project).of(uses[0].path)} uses {used} only in {names}, which only {short(caller)} calls."
        yield Candidate(request_for(project, bundle.public, caller), f"{why} That file may use it.")


def _bundle(project: Project, helpers: Sequence[Entity | None], must_come: Callable[[str], bool]) -> _Bundle | None:
    """None if the helpers are tied to their place, by generated code or by too much else."""
    known, bundle = entities(project), _Bundle()
    todo = list(dict.fromkeys(helpers))
    for entity in todo:  # which grows
        if entity is None or _is_part_of_a_dialect(project, entity):
            return None
        found: list[Entity | None] = []
        if entity.is_private:
            found += (_owner(project, use) for use in known.users(entity))
        elif len(bundle.public) == _MAX_PUBLIC_NAMES or any(other.home != entity.home for other in bundle.public):
            return None
        else:
            bundle.public.append(entity)
        for use in (use for part in _parts(project, entity) for use in known.uses_in(part)):
            bundle.words.update(use.reference.parts)
            for symbol in needed_symbols(project, use):
                if symbol.path.endswith(HEADER_SUFFIXES) and not must_come(symbol.path):
                    bundle.needs.add(symbol.path)
                else:
                    found.append(known.of_symbol(symbol))
        todo += [other for other in dict.fromkeys(found) if other not in todo]
    return bundle if bundle.public else None


def _parts(project: Project, entity: Entity) -> list[Part]:
    """Most helpers are defined in their header or the source beside it, which spares parsing all that mention them."""
    known = entities(project)
    nearby = dict.fromkeys((entity.home, f"{posixpath.splitext(entity.home)[0]}.cpp"))
    declared = (part for path in nearby if path in project for part in known.in_file(path))
    named = (part for part in declared if entity.name in (part.declaration.name, *part.declaration.qualifier))
    parts = [part for part in named if known.of(part) == entity]
    return parts if any(part.declaration.defines for part in parts) else known.parts(entity)


def _owner(project: Project, use: NameUse) -> Entity | None:
    return entities(project).of(Part(use.path, use.owner)) if use.owner else None


def _is_part_of_a_dialect(project: Project, entity: Entity) -> bool:
    """A class beside generated code is a type, an extension or a pass, and no helper."""
    declarations = (part.declaration for part in entities(project).in_file(entity.home))
    is_class = any(found.name == entity.name and found.kind == "class" for found in declarations)
    return is_class and any(i.spelled.endswith(GENERATED_SUFFIX) for i in include_graph(project).of(entity.home))
