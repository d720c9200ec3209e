"""Areas: the few groups of components that fit on one screen."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from pipeline_planner._base.paths import directories_above, is_within
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.file_kinds import CODE_SUFFIXES
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._profiles.graph import GraphSettings

_FITS_A_SCREEN, _FEWEST_GROUPS, _MOST_GROUPS = 26, 4, 20
_FILES_PER_PASS = 2  # what a pass adds to a directory's size, beside its own files
_PUBLIC_HEADERS = re.compile(r"(.*/)?include/[^/]+?(-c)?(/.*)?")
_DIALECT = re.compile(r"(?:.*?/)?Dialects?/[^/]+")


class Area(NamedTuple):
    name: str
    role: str  # stage, driver, backend, dialect, library, or other where the profile does not say
    components: tuple[Component, ...]


@query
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
    for name, group in sorted(
        _by_size(project, members[None], max(_FEWEST_GROUPS, _FITS_A_SCREEN - len(roles))).items()
    ):
        roles.setdefault(name, "other")
        members[name] += group
    return [Area(name, role, tuple(members[name])) for name, role in roles.items()]


@query
def area_names(project: Project) -> dict[str, str]:
    """The area of each component, by name."""
    return {component.name: area.name for area in areas(project) for component in area.components}


def nearest_area(project: Project, name: str) -> str:
    """The area of a component, or of a directory without code, such as one that only has a build file."""
    known = area_names(project)
    if name in known or not known:
        return known.get(name, name)
    while name and not any(is_within(other, name) for other in known):
        name = posixpath.dirname(name)
    return next(area for other, area in known.items() if not name or is_within(other, name))


def _by_size(project: Project, members: list[Component], limit: int) -> dict[str, list[Component]]:
    """Groups components into at most `limit` directories, of which the large ones stand alone."""
    if len(members) <= limit:
        return {component.name: [component] for component in members}
    sizes = Counter(components(project).of(path) for path in project.files(*CODE_SUFFIXES))
    sizes.update({each: _FILES_PER_PASS * len(pass_index(project).in_component(each)) for each in members})
    names = [component.name for component in members]
    homes = {component: _home(component.name, names) for component in members}
    smallest = 1.0
    while len(groups := _gathered(homes, sizes, smallest)) > min(limit, _MOST_GROUPS):
        smallest *= 1.05
    return groups


def _home(name: str, others: list[str]) -> str:
    """The directory that a component counts under. Headers go with their library, and a dialect stays in one piece."""
    if headers := _PUBLIC_HEADERS.fullmatch(name):
        above, is_c_api, below = headers.groups("")
        library = f"{above}lib{'/CAPI' * bool(is_c_api)}{below}"
        name = library if any(is_within(other, library) for other in others) else name
    dialect = _DIALECT.match(name)
    return dialect[0] if dialect else name


def _gathered(homes: Mapping[Component, str], sizes: Counter[Component], smallest: float) -> dict[str, list[Component]]:
    """From the deepest directory up: one that is large enough is a group, and any other joins its parent.

    A deeper directory must be larger, since those near the top divide the tree by purpose.
    """
    waiting, groups = defaultdict(list), dict[str, list[Component]]()
    for component, home in homes.items():
        waiting[home].append(component)
    holding_groups: set[str] = set()
    directories = {above for home in waiting for above in directories_above(f"{home}/")}
    for directory in sorted(directories, key=lambda name: (len(name), name), reverse=True):
        if not (group := waiting.get(directory)):
            continue
        if directory and sum(sizes[component] for component in group) < smallest * (1 + directory.count("/")) ** 2:
            waiting[posixpath.dirname(directory)] += group
            continue
        shared = posixpath.commonpath([homes[component] for component in group])
        is_rest = not shared or shared in holding_groups
        holding_groups.update(above for component in group for above in directories_above(f"{homes[component]}/"))
        groups[f"rest of {shared or 'the tree'}" if is_rest else shared] = sorted(group)
    return groups
