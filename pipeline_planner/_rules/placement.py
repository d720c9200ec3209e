"""`placement`: a pass in a dialect's own component that works on none of its ops."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pipeline_planner._base.paths import is_within
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.file_kinds import CODE_SUFFIXES
from pipeline_planner._model.layering.layers import directories_matching, layer_of, stage_of
from pipeline_planner._model.passes.dialect_use import DialectUse
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.schedulers import is_test_pass, schedulers, scheduling_components
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import NamedFiles
from pipeline_planner._profiles.layers import Layers
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._rules.finding import Evidence, Finding, command_line
from pipeline_planner._rules.pass_findings import pass_finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if not scope.touches(*CODE_SUFFIXES):
        return
    layers = project.profile.table(Layers)
    by_dialect: dict[str, list[Pass]] = defaultdict(list)
    for found in pass_index(project).all:
        dialect = layer_of(project, found.component.directory, layers.dialects)
        if dialect and scope.touches_subtree(dialect) and not _is_exempt(project, found):
            by_dialect[dialect].append(found)
    for dialect, passes in by_dialect.items():
        unrelated = _unrelated_passes(project, dialect, tuple(found.label for found in passes))
        yield from (_finding(project, found, dialect) for found in passes if found.label in unrelated)


def _files_of(project: Project, dialect: str, _: tuple[str, ...]) -> list[str]:
    return [path for path in project.files(*CODE_SUFFIXES) if is_within(path, dialect)]


@query_of(NamedFiles(_files_of), stored=True)
def _unrelated_passes(project: Project, dialect: str, labels: tuple[str, ...]) -> list[str]:
    use = DialectUse(project, dialect)
    return [
        found.label for found in pass_index(project).all if found.label in labels and not use.is_worked_on_by(found)
    ]


def _is_exempt(project: Project, found: Pass) -> bool:
    """A pass that several other components schedule, as a canonicalizer is, has no one better home."""
    in_shared_home = layer_of(project, found.component.directory, project.profile.table(Layers).shared_passes)
    serves_many = len(scheduling_components(project, found) - {found.component}) > 1
    return bool(in_shared_home) or serves_many or is_test_pass(found) or _follows_barrier(project, found)


def _follows_barrier(project: Project, found: Pass) -> bool:
    """Whether its own pipeline adds it below the last barrier, from where on the IR is the dialect's: such a pass
    reaches those ops through traits and interfaces."""
    names = project.profile.table(Lifecycle).barriers
    barriers = [p for p in pass_index(project).in_component(found.component) if p.name in names]
    last_lines = dict(sorted(place for barrier in barriers for place in schedulers(project, barrier)))
    return any(path in last_lines and line > last_lines[path] for path, line in schedulers(project, found))


def _finding(project: Project, found: Pass, dialect: str) -> Finding:
    name = posixpath.basename(dialect)
    message = f"{found.label} is in {found.component}, but names no op, type or attribute of {name}, even by a helper."
    evidence = [Evidence(*place, "schedules it") for place in schedulers(project, found)]
    home = _better_home(project, found)
    if home is None:
        return pass_finding("placement", "note", found, message, evidence)
    component, reason, options = home
    remedy = command_line("move-pass", found.label, "--to", component.name, *options)
    return pass_finding(
        "placement", "note", found, f"{message} A better home is {component}, {reason}.", evidence, remedy
    )


def _better_home(project: Project, found: Pass) -> tuple[Component, str, tuple[str, ...]] | None:
    """The component, why, and what `move-pass` needs to get there."""
    passes, layers = pass_index(project), project.profile.table(Layers)
    users = scheduling_components(project, found)
    if len(users) == 1 and found.component not in users and passes.in_component(*users):
        return users.pop(), "which alone schedules it", ()

    def with_passes(directory: str) -> Component | None:
        component = components(project).at(project.profile.from_source_root(directory))
        return component if passes.tablegen_file(component) else None

    own_stage = stage_of(project, found.component.directory)
    # An older revision may lack some of the profile's stages.
    present = [stage for stage in project.profile.tree.stages if directories_matching(project, stage.directory)]
    for earlier, stage in pairwise(present):
        home = with_passes(earlier.directory) if stage.name == own_stage else None
        if home and not layer_of(project, home.directory, layers.dialects):
            return home, f"the stage that runs just before {stage.name}", ("--relocate",) * (found.component in users)
    shared = next(filter(None, map(with_passes, layers.shared_passes)), None)
    if shared and found.component not in users:
        return shared, "which holds the passes that belong to no stage", ()
    return None
