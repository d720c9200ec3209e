"""Passes that would be better off in another component."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._base.naming import listed
from pipeline_planner._base.paths import is_within
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.flags.prefixes import with_prefix
from pipeline_planner._model.layering.layers import forbidden, layer_of, stage_of
from pipeline_planner._model.layering.reach import may_depend_on, needed_symbols
from pipeline_planner._model.passes.dialect_use import DialectUse
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.schedulers import schedulers, scheduling_components
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import Layers
from pipeline_planner._refactor.requests.move_pass import MovePass

_UNDOING = re.compile(r"(?:Remove|Strip|Drop|Erase|Inline|Un)(\w{8,})")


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
            prefixes = pass_index(project).prefix(origin), pass_index(project).prefix(home)
            keep_flag = any(with_prefix(found.flag, *prefixes) != found.flag for found in passes)
            yield Candidate(MovePass(labels, home.name, keep_flag=keep_flag, create=is_new, namespace=namespace), why)


def moves_to_the_scheduling_stage(project: Project) -> Iterator[Candidate]:
    """A move for each pass of one stage that only another stage schedules, in any of its pipelines."""
    dialects = project.profile.table(Layers).dialects
    for found in pass_index(project).all:
        stage, users = stage_of(project, found.component.directory), scheduling_components(project, found)
        stages = {stage_of(project, user.directory) for user in users}
        if stage is None or len(stages) != 1 or stages & {None, stage} or not (home := _holder(project, min(users))):
            continue
        dialect = layer_of(project, found.component.directory, dialects)
        is_at_home = dialect and DialectUse(project, dialect).is_worked_on_by(found)
        if not is_at_home and _could_live_in(project, found, home):
            why = f"{found.name} sits in {found.component}, but {stages.pop()} is the only stage that schedules it."
            other = _counterpart(project, found)
            objection = f"It belongs with its counterpart, {other.name}, which stays." if other else ""
            yield Candidate(MovePass((found.label,), home.name), why, is_remedy=False, objection=objection)


def needs_of_pass(project: Project, found: Pass) -> list[Symbol]:
    """What its source uses of other files. Its own header does not count: a move takes from there what it needs."""
    uses = symbols(project).bindings(found.source) if found.source else ()
    return [s for use in uses for s in needed_symbols(project, use) if s.path not in (found.source, found.header)]


def _holder(project: Project, scheduler: Component) -> Component | None:
    """Where a component that builds pipelines keeps its passes: in itself, or where most of those below it are."""
    passes = pass_index(project)
    if passes.tablegen_file(scheduler):
        return scheduler
    below = Counter(
        found.component for found in passes.all if is_within(found.component.directory, scheduler.directory)
    )
    return next((component for component, _ in below.most_common(1) if passes.tablegen_file(component)), None)


def _counterpart(project: Project, found: Pass) -> Pass | None:
    """A pass of the same component that undoes this one, or that this one undoes, going by their names."""

    def undoes(first: Pass, second: Pass) -> bool:
        undoing = _UNDOING.fullmatch(first.name)
        return undoing is not None and second.name.lower().endswith(undoing[1].lower())

    neighbours = (other for other in pass_index(project).in_component(found.component) if other != found)
    return next((other for other in neighbours if undoes(found, other) or undoes(other, found)), None)


def _could_live_in(project: Project, found: Pass, home: Component) -> bool:
    if found.source is None or found.hand_written or found.component == home:
        return False
    needs = {symbol.path for symbol in needs_of_pass(project, found)}
    if len(pass_index(project).in_source(found.source)) > 1:
        # Much of what the source needs may be for its other passes, and the trial will tell.
        needs = set()
    place = pass_index(project).header(home) or f"{home.directory}/"
    return may_depend_on(project, place, needs, used_by=[call.path for call in schedulers(project, found)])
