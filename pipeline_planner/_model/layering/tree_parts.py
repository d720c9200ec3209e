"""A part of the tree that a user named: a layer, a component, a pass, a file or a build target."""

import posixpath
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import choose, did_you_mean
from pipeline_planner._model.components import components
from pipeline_planner._model.layering.areas import areas
from pipeline_planner._model.layering.dependencies import Use, uses
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project


class TreePart(NamedTuple):
    name: str
    components: frozenset[str] = frozenset()
    member: str = ""  # the one file or label, when it is not whole components

    def holds(self, file_or_label: str, component: str) -> bool:
        return file_or_label == self.member or component in self.components

    def is_source_of(self, use: Use) -> bool:
        return self.holds(use.source, use.source_component)

    def is_target_of(self, use: Use) -> bool:
        return self.holds(use.target, use.target_component)


def find_place(project: Project, name: str) -> TreePart:
    """A directory stands for everything below it, and a pass for its source file."""
    name = name.rstrip("/") or name
    if name.startswith("//"):
        return _target(project, name)
    directories = _directories(project)
    spellings = {spelling.casefold(): spelling for spelling in directories} | {key: key for key in directories}
    if spelled := spellings.get(name) or spellings.get(name.casefold()):
        return TreePart(spelled, directories[spelled])
    passes = pass_index(project)
    if posixpath.splitext(name)[1]:
        path = project.find_file(name)
        return TreePart(project.profile.short(path), member=path)
    if name.partition(":")[2] or passes.knows(name):
        found = passes.find(name)
        return TreePart(found.label, member=found.source or found.definition.path)
    longest_first = sorted(directories, key=len, reverse=True)
    if endings := {directories[d]: d for d in longest_first if d.casefold().endswith(f"/{name.casefold()}")}:
        spelled = choose("directory", name, endings.values(), lambda _: [name], str)
        return TreePart(spelled, directories[spelled])
    known = [*directories, *(spelling for found in passes.all for spelling in (found.flag, found.name))]
    raise InputError(f"no component, layer, pass or file is named {name!r}{did_you_mean(name, known)}")


def _directories(project: Project) -> dict[str, frozenset[str]]:
    """The components that each name of a directory, alias or area stands for. The last wins."""
    index = components(project)
    below: dict[str, set[str]] = {}
    for component in index.all:
        for directory in {component.name, component.directory}:
            while directory:
                below.setdefault(directory, set()).add(component.name)
                directory = directory.rpartition("/")[0]
    aliases = {alias: below[name] for alias, name in project.profile.tree.aliases.items() if name in below}
    by_area = {area.name: {component.name for component in area.components} for area in areas(project)}
    return {name: frozenset(members) for name, members in (aliases | by_area | below).items()}


def _target(project: Project, label: str) -> TreePart:
    full = label if ":" in label else f"{label}:{posixpath.basename(label)}"
    labels = sorted({end for use in uses(project) if use.kind == "dep" for end in (use.source, use.target)})
    found = choose("target", full, labels, lambda known: [known], str)
    return TreePart(found, member=found)
