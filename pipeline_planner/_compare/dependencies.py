"""Deps that build targets gained and lost."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.build.packages import CODE_KINDS
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import BUILD_INPUTS
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Key
from pipeline_planner._rules.matching import with_moved_labels


class Dependency(NamedTuple):
    target: str
    dep: str
    location: Location


class DependencyChanges(NamedTuple):
    added: tuple[Dependency, ...] = ()
    removed: tuple[Dependency, ...] = ()


def compare_dependencies(
    before: Project, after: Project, changed: Collection[str], moves: Mapping[str, str]
) -> DependencyChanges:
    if not any(path.endswith(BUILD_INPUTS) for path in changed):
        return DependencyChanges()
    old, new = _dependencies(before), _dependencies(after)
    renames = with_moved_labels(moves, (Key("", edge) for edge in old))
    followed = {(renames.get(target, target), renames.get(dep, dep)): (target, dep) for target, dep in old}
    return DependencyChanges(
        tuple(Dependency(*edge, new[edge]) for edge in sorted(new.keys() - followed.keys() - old.keys())),
        tuple(
            Dependency(*edge, old[edge]) for now, edge in sorted(followed.items()) if now not in new and edge not in new
        ),
    )


def _dependencies(project: Project) -> dict[tuple[str, str], Location]:
    targets = (target for target in build_graph(project).targets.values() if target.kind in CODE_KINDS)
    return {(t.label, dep.label): Location(t.build_file, dep.line) for t in targets for dep in t.deps}
