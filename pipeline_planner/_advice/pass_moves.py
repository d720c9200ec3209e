"""Passes that would be better off in another component."""

from collections.abc import Iterator, Sequence

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._advice.reach import may_depend_on, needed_symbols
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.layering.layers import forbidden, layer_of, stage_of
from pipeline_planner._model.passes.dialect_use import DialectUse
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.schedulers import schedulers, scheduling_components
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import Layers
from pipeline_planner._refactor.requests.move_pass import MovePass


def moves_within_reach(project: Project, user: str, passes: Sequence[Pass]) -> Iterator[Candidate]:
    """The moves, likeliest first, after which `user` may schedule `passes`. They keep their flags: no one who runs the
    compiler should have to care that a dependency went."""
    users = {component for found in passes for component in scheduling_components(project, found)}
    homes = [(home, "It is the only component that schedules") for home in users if len(users) == 1]
    for directory in project.profile.table(Layers).shared_passes:
        home = components(project).at(project.profile.from_source_root(directory))
        homes.append((home, "It lies below every component that schedules"))
    labels, them = tuple(found.label for found in passes), "it" if len(passes) == 1 else "them"
    for home, reason in homes:
        if not forbidden(project, user, f"{home.directory}/") and all(_could_live_in(project, p, home) for p in passes):
            is_new = pass_index(project).tablegen_file(home) is None
            namespace = project.profile.tree.root_namespace if is_new else ""
            origin, caller = passes[0].component, components(project).of(user)
            why = (
                f"{listed(labels)} {'needs' if len(passes) == 1 else 'need'} nothing of {origin}, yet {caller} depends "
                f"on {origin} to run {them}. {home} is a better home. {reason} {them}."
            )
            yield Candidate(MovePass(labels, home.name, keep_flag=True, create=is_new, namespace=namespace), why)


def moves_to_the_scheduling_stage(project: Project) -> Iterator[Candidate]:
    """A move for each pass of one stage that only another stage schedules."""
    passes, dialects = pass_index(project), project.profile.table(Layers).dialects
    for found in passes.all:
        stage, users = stage_of(project, found.component.directory), scheduling_components(project, found)
        if stage is None or len(users) != 1:
            continue
        home = users.pop()
        if stage_of(project, home.directory) in (None, stage) or not passes.tablegen_file(home):
            continue
        dialect = layer_of(project, found.component.directory, dialects)
        is_at_home = dialect and DialectUse(project, dialect).is_worked_on_by(found)
        if not is_at_home and _could_live_in(project, found, home):
            why = f"{found.name} sits in {found.component}, but {home} is the only stage that schedules it."
            yield Candidate(MovePass((found.label,), home.name), why, is_remedy=False)


def _could_live_in(project: Project, found: Pass, home: Component) -> bool:
    """Its own header does not count: the move takes from there what the pass needs."""
    if found.source is None or found.hand_written or found.component == home:
        return False
    needs = {
        symbol.path for use in symbols(project).bindings(found.source) for symbol in needed_symbols(project, use)
    } - {found.source, found.header}
    place = pass_index(project).header(home) or f"{home.directory}/"
    return may_depend_on(project, place, needs, used_by=[call.path for call in schedulers(project, found)])
