"""Where the helpers on either side of a forbidden include could go.

A helper is misplaced when it needs nothing of its own component but other such helpers. It takes those along, and its
siblings: the public functions that share a private callee with it.
"""

from collections.abc import Iterator, Sequence

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.declared import Symbol, declared_in
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.symbols import NameUse
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.layering.reach import may_depend_on
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.recovery.helper_groups import HelperGroup, Immovable, owner_of, with_companions
from pipeline_planner._refactor.recovery.homes import explained, ranked_homes
from pipeline_planner._refactor.recovery.symbol_requests import request_for
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol


def group_to_move_down(project: Project, user: str, used: Sequence[Symbol]) -> HelperGroup:
    """All that has to move for `user` to reach what it `used`. Raises `Immovable`."""
    ordered = sorted(used, key=lambda symbol: (symbol.path, symbol.offset))
    return with_companions(project, ordered, must_come=lambda header: bool(forbidden(project, user, header)))


def moves_down(project: Project, user: str, used: Sequence[Symbol]) -> Iterator[Candidate]:
    """The moves, likeliest first, after which `user` reaches what it `used` by an include that is allowed."""
    try:
        group = group_to_move_down(project, user, used)
    except Immovable:
        return
    wanted = [symbol.name for symbol in used]
    origin, caller = (components(project).of(path) for path in (group.public[0].home, user))
    why = f"{caller} depends on {origin} for {listed(wanted)}."
    along = [entity.name for entity in group.public if entity.name not in wanted]
    homes = ranked_homes(project, group, user)
    for home in homes:
        also = f" {listed(along)} must go too." if along and isinstance(home.request, MoveSymbol) else ""
        yield Candidate(home.request, f"{why}{also} {explained(home, homes)}")


def moves_up(project: Project, uses: Sequence[NameUse]) -> Iterator[Candidate]:
    """The move of the helpers that make these forbidden `uses` into the one source that calls them, if there is one."""
    path, owners = uses[0].path, [use.owner for use in uses]
    helpers = [s for s in declared_in(project, [path])[path].symbols if s.declaration and s.declaration in owners]
    if pass_index(project).in_source(path) or not all(owners) or not helpers:
        return
    try:
        group = with_companions(project, helpers, must_come=lambda _: False)
    except Immovable:
        return
    outside = (use for entity in group.public for use in entities(project).users(entity))
    callers = {use.path for use in outside if owner_of(project, use) not in group.public}
    if len(callers) != 1:
        return
    caller, short = callers.pop(), project.profile.short
    if not caller.endswith(HEADER_SUFFIXES) and caller != path and may_depend_on(project, caller, group.needs):
        names, used = listed(entity.name for entity in group.public), listed(use.symbols[0].name for use in uses)
        why = f"{components(project).of(path)} uses {used} only in {names}, which only {short(caller)} calls."
        yield Candidate(request_for(project, group.public, caller), f"{why} That file may use it.")
