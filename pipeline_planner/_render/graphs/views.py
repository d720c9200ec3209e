"""The views of components, targets and passes."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise

from pipeline_planner._base.commands import command_line
from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.layering.areas import area_names, areas, nearest_area
from pipeline_planner._model.layering.dependencies import Use, grouped, uses
from pipeline_planner._model.layering.tree_parts import TreePart, find_place
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._render.graphs.graph import ROWS, Edge, Graph, Node, edges_of, with_implied_marked


def overview(project: Project) -> Graph:
    """One node for each area."""
    area = area_names(project)
    known = (use for use in uses(project) if use.source_component in area and use.target_component in area)
    edges = edges_of(grouped(known, lambda use: (area[use.source_component], area[use.target_component])))
    row = {each.name: ROWS[each.role] for each in areas(project)}
    # Drivers use nearly everything, which would only hide the rest. And a path that climbs a row is too
    # roundabout to stand for an edge.
    of_drivers = {e: replace(e, implied=not e.severity) for e in edges if ROWS["driver"] in (row[e.from_], row[e.to])}
    rest = with_implied_marked((e for e in edges if e not in of_drivers), lambda e: row[e.from_] <= row[e.to])
    nodes = _area_nodes(project)
    # Neighbouring stages keep their arrow: there is room for it, and its absence would mislead.
    neighbours = {frozenset((a.id, b.id)) for a, b in pairwise(node for node in nodes.values() if node.stage)}
    kept = (replace(edge, implied=False) if {edge.from_, edge.to} in neighbours else edge for edge in rest)
    return Graph("components", "Components", None, tuple(nodes.values()), (*kept, *of_drivers.values()))


def component_graph(project: Project, focus: str | None) -> Graph:
    """The overview, or each component of the focus together with the areas next to it."""
    if focus is None:
        return overview(project)
    place = find_place(project, focus)
    inside = place.components or {_component_of(project, place).name}
    shared = posixpath.commonpath(sorted(inside))
    area, area_nodes = area_names(project), _area_nodes(project, without=inside)
    # Short labels, unless one of them would also be that of an area.
    if {name.removeprefix(f"{shared}/") for name in inside} & {n.label for n in area_nodes.values() if n.components}:
        shared = posixpath.dirname(shared)
    nodes = {
        component.name: Node(
            component.name,
            component.name.removeprefix(f"{shared}/"),
            _role(project, component.name),
            group=place.name,
            passes=_pass_count(project, [component]),
            components=(component.name,),
            area=area[component.name],
        )
        for component in components(project).all
        if component.name in inside
    }

    def end(component: str) -> str:
        return component if component in inside else area_nodes[area[component]].id

    known = (use for use in uses(project) if use.source_component in area and use.target_component in area)
    near = (use for use in known if use.source_component in inside or use.target_component in inside)
    edges = edges_of(grouped(near, lambda use: (end(use.source_component), end(use.target_component))))
    shown = (*nodes.values(), *_touched(area_nodes.values(), edges))
    return Graph("components", f"Components in and around {place.name}", place.name, shown, with_implied_marked(edges))


def target_graph(project: Project, focus: str | None) -> Graph:
    """The build's libraries and binaries: all, or those of the focus with their direct neighbours."""
    from pipeline_planner._model.build.packages import CODE_KINDS
    from pipeline_planner._model.build.targets import build_graph

    builds, directory = build_graph(project), components(project)
    place = find_place(project, focus) if focus else None
    owners = {target.label for target in builds.owners(place.member)} if place else set()
    nodes = {}
    for label, target in builds.targets.items():
        if target.kind in CODE_KINDS and not target.is_test and not directory.is_test(target.build_file):
            home = directory.of(target.build_file).name
            is_focus = place and (place.holds(label, home) or label in owners)
            nodes[label] = Node(
                label,
                project.profile.short(target.directory)
                + f":{target.name}" * (target.name != posixpath.basename(target.directory)),
                _role(project, home),
                group=place.name if place and is_focus else "",
                components=(home,),
                area=nearest_area(project, home),
                location=Location(target.build_file, target.line),
            )
    deps = [use for use in uses(project) if use.source in nodes and use.target in nodes]
    if place:
        deps = [use for use in deps if nodes[use.source].group or nodes[use.target].group]
    edges = edges_of(grouped(deps, lambda use: (use.source, use.target)))
    touched = set(_touched(nodes.values(), edges))
    rank = {area.name: number for number, area in enumerate(areas(project))}
    in_order = sorted(nodes.values(), key=lambda node: rank.get(node.area, len(rank)))
    shown = tuple(node for node in in_order if not place or node.group or node in touched)
    title = f"Targets in and around {place.name}" if place else "Targets"
    return Graph("targets", title, place.name if place else None, shown, with_implied_marked(edges))


def pass_graph(project: Project, focus: str | None) -> Graph:
    """Builds the graph of passes, in running order, and the other areas whose headers their sources include."""
    from pipeline_planner._render.graphs.running_order import in_running_order

    place = find_place(project, focus) if focus else None
    passes = [p for p in pass_index(project).all if not place or place.holds(p.source or "", p.component.name)]
    if place and not passes:
        raise InputError(f"{place.name} holds no pass; `{command_line('passes')}` lists those of the tree")
    area = area_names(project)
    includes: dict[str | None, list[Use]] = {found.source: [] for found in passes}
    for use in uses(project):
        if use.source in includes and area.get(use.target_component) not in (None, area.get(use.source_component)):
            includes[use.source].append(use)
    nodes, edges = [], []
    rank = {component: number for number, component in enumerate(area)}
    passes.sort(key=lambda found: rank.get(found.component.name, len(rank)))
    groups = [passes] if place else [list(group) for _, group in groupby(passes, lambda found: found.component)]
    for found, pipeline, order in (each for group in groups for each in in_running_order(project, group)):
        node = Node(found.label, found.label, "pass", group=found.component.name, location=found.definition)
        nodes.append(replace(node, pipeline=pipeline, order=order))
        by_area = grouped(includes[found.source], lambda use: ("", area[use.target_component]))
        edges += [replace(edge, from_=found.label) for edge in edges_of(by_area)]
    nodes += _touched(_area_nodes(project).values(), edges)
    title = f"Passes of {place.name}, and what they include" if place else "Passes"
    return Graph("passes", title, place.name if place else None, tuple(nodes), tuple(edges))


def _area_nodes(project: Project, without: Iterable[str] = ()) -> dict[str, Node]:
    """Makes a node for each area. An area that loses components to `without` is named as the rest of itself."""
    left_out, nodes = set(without), {}
    names = [area.name for area in areas(project)]
    for number, area in enumerate(areas(project), 1):
        members = [component for component in area.components if component.name not in left_out]
        name = area.name if len(members) == len(area.components) else f"rest of {area.name.removeprefix('rest of ')}"
        nodes[area.name] = Node(
            name,
            _ending(name, names) if area.role == "other" and not name.startswith("rest of ") else name,
            area.role,
            passes=_pass_count(project, members),
            stage=number if area.role == "stage" else None,
            components=tuple(component.name for component in members),
            area=area.name,
        )
    return nodes


def _ending(directory: str, others: list[str]) -> str:
    """Returns enough of a long path's end to tell it from the others."""
    parts = directory.split("/")
    endings = ("/".join(parts[-count:]) for count in range(2, len(parts) - 1))
    unique = (ending for ending in endings if sum(f"/{other}".endswith(f"/{ending}") for other in others) == 1)
    return next((f"…/{ending}" for ending in unique), directory)


def _pass_count(project: Project, members: Iterable[Component]) -> int:
    return sum(len(pass_index(project).in_component(component)) for component in members)


def _role(project: Project, component: str) -> str:
    name = nearest_area(project, component)
    return next((area.role for area in areas(project) if area.name == name), "other")


def _component_of(project: Project, place: TreePart) -> Component:
    is_label = place.member.startswith("//")
    return components(project).of(place.member[2:].replace(":", "/") if is_label else place.member)


def _touched(nodes: Iterable[Node], edges: Iterable[Edge]) -> list[Node]:
    ends = {end for edge in edges for end in (edge.from_, edge.to)}
    return [node for node in nodes if node.id in ends]
