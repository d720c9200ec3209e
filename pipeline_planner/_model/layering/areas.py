"""Areas: the few groups of components that fit on one screen."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pipeline_planner._base.paths import is_within
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._profiles.graph import GraphSettings

_FITS_A_SCREEN = 26


class Area(NamedTuple):
    name: str
    role: str  # stage, driver, backend, dialect, library, or other where the profile does not say
    components: tuple[Component, ...]


@per_project
def areas(project: Project) -> list[Area]:
    """The stages in their order, the profile's other areas, then the remaining components by directory."""
    declared: list[tuple[str, str, tuple[str, ...]]]
    declared = [(stage.name, "stage", (stage.directory,)) for stage in project.profile.tree.stages]
    declared += [(area.name, area.role, area.directories) for area in project.profile.table(GraphSettings).areas]
    owners = {directory: name for name, _, directories in declared for directory in directories}
    members: dict[str | None, list[Component]] = defaultdict(list)
    for component in components(project).all:
        holder = max((directory for directory in owners if is_within(component.name, directory)), key=len, default="")
        members[owners.get(holder)].append(component)
    roles = {name: role for name, role, _ in declared if members[name]}
    for name, group in sorted(_by_directory(members[None], _FITS_A_SCREEN - len(roles)).items()):
        roles.setdefault(name, "other")
        members[name] += group
    return [Area(name, role, tuple(members[name])) for name, role in roles.items()]


@per_project
def area_names(project: Project) -> dict[str, str]:
    """The area of each component, by name."""
    return {component.name: area.name for area in areas(project) for component in area.components}


def _by_directory(members: Iterable[Component], limit: int) -> dict[str, list[Component]]:
    """Opens the largest directories for as long as the groups stay within `limit`."""
    groups = _split("", members)
    while True:
        for name in sorted(groups, key=lambda name: (-len(groups[name]), name)):
            parts = _split(name, groups[name])
            if list(parts) != [name] and len(groups) - 1 + len(parts) <= limit:
                del groups[name]
                groups |= parts
                break
        else:
            return groups


def _split(directory: str, members: Iterable[Component]) -> dict[str, list[Component]]:
    depth = directory.count("/") + 2 if directory else 1
    groups = defaultdict(list)
    for component in members:
        groups["/".join(component.name.split("/")[:depth])].append(component)
    return dict(groups)
