"""What a change does, as a graph: the components that it touches, what moves where, and the edges that come and go."""

import posixpath
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._compare.sentences import pipeline_sentences
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.declared import declared_in, is_forward
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.layering.areas import area_names, areas
from pipeline_planner._model.layering.dependencies import grouped, uses
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._render.graphs.graph import Change, Edge, Graph, Node, edges_of
from pipeline_planner._render.graphs.running_order import OrderedPass, in_running_order

_CALL_NOTES = {
    "added": "call added",
    "removed": "call removed",
    "reordered": "call moved",
    "guard": "other guard",
    "options": "other options",
    "nest": "other nest",
}

_Move = tuple[Node, Node]


def change_graph(comparison: Comparison, title: str) -> Graph:
    """Its nodes are the stages, the components that change, and in those their passes and what else moves."""
    passes, others = _PassRows(comparison), [*_moved_files(comparison), *_moved_symbols(comparison)]
    members = [*passes.nodes, *dict.fromkeys(node for move in others for node in move)]
    moves = [*passes.moves, *((old.id, new.id) for old, new in others)]
    dependencies = list(_changed_edges(comparison))
    touched = {node.group for node in members} | {end for edge in dependencies for end in (edge.from_, edge.to)}
    boxes = _new_beside_origin(_component_nodes(comparison, touched), members, moves)
    rank = {box.id: number for number, box in enumerate(boxes)}
    nodes = (*boxes, *sorted(members, key=lambda node: rank[node.group]))
    edges = (*(Edge(old, new, "moves") for old, new in moves), *dependencies)
    stages = tuple(area.name for area in areas(comparison.after) if area.role == "stage")
    return Graph("plan", title, None, nodes, edges, stages, tuple(pipeline_sentences(comparison.pipelines)))


class _PassRows:
    """The passes of each component in which one changes, in running order: both where they were and where they are."""

    def __init__(self, comparison: Comparison) -> None:
        changes = comparison.passes
        self._later = {pair.before.label: pair.after for pair in changes.kept}
        self._earlier = {pair.after.label: pair.before for pair in changes.kept}
        self._notes = _notes(comparison)
        changed = [*changes.added, *changes.removed, *(found for pair in changes.moved for found in pair)]
        changed += [pair.after for pair in changes.kept if pair.after.step_name in self._notes]
        self.nodes: list[Node] = []
        for home in sorted({found.component for found in changed}):
            sides = (comparison.before, comparison.after)
            self._add(*(list(in_running_order(side, pass_index(side).in_component(home))) for side in sides))
        left = {node.id for node in self.nodes if node.change == "left"}
        self.moves = [(f"was:{old}", f"pass:{new.label}") for old, new in self._later.items() if f"was:{old}" in left]

    def _add(self, old: list[OrderedPass], new: list[OrderedPass]) -> None:
        """The later order holds. A pass that has left stands before the passes that used to follow it."""
        rank = {each.found.label: number for number, each in enumerate(new)}
        steady = [(place, each) for place, each in enumerate(old) if self._is_steady(each.found)]
        steady_ranks = sorted(rank[each.found.label] for _, each in steady)
        rows: list[tuple[float, Node]] = []
        stayed = {each.found.label for _, each in steady}
        for place, each in ((place, each) for place, each in enumerate(old) if each.found.label not in stayed):
            around = [(at > place, rank[other.found.label]) for at, other in steady if other.pipeline == each.pipeline]
            last = max((number for _, number in around), default=-1 if each.pipeline else len(new))
            was = min((number for is_later, number in around if is_later), default=last + 1)
            if self._is_kept(each.found) and bisect(steady_ranks, was - 1) == bisect(
                steady_ranks, rank[each.found.label]
            ):
                stayed.add(each.found.label)
            else:
                rows.append(
                    (max((number for number in steady_ranks if number < was), default=-1) + 0.5, self._old_row(each))
                )
        rows += [(number, self._new_row(each, each.found.label in stayed)) for number, each in enumerate(new)]
        self.nodes += [node for _, node in sorted(rows, key=lambda row: row[0])]

    def _is_kept(self, found: Pass) -> bool:
        """Whether the pass has the same flag, name and component on both sides."""
        sides = self._earlier.get(found.label), self._later.get(found.label)
        return all(s and (s.label, s.name, s.component) == (found.label, found.name, found.component) for s in sides)

    def _is_steady(self, found: Pass) -> bool:
        return self._is_kept(found) and _CALL_NOTES["reordered"] not in self._notes.get(found.step_name, "")

    def _old_row(self, scheduled: OrderedPass) -> Node:
        label = scheduled.found.label
        return _pass_node(f"was:{label}", scheduled, "left" if label in self._later else "removed")

    def _new_row(self, scheduled: OrderedPass, has_stayed: bool) -> Node:
        found = scheduled.found
        earlier, note = self._earlier.get(found.label), self._notes.get(found.step_name, "")
        change: Change = ("changed" if note else "") if has_stayed else "arrived" if earlier else "added"
        if earlier and earlier.component == found.component and earlier.flag != found.flag:
            note = f"--{found.flag}"
        return replace(_pass_node(f"pass:{found.label}", scheduled, change), note=note)


def _pass_node(name: str, scheduled: OrderedPass, change: Change) -> Node:
    found, pipeline, order = scheduled
    label, home = found.name.removesuffix("Pass") or found.name, found.component.name
    return Node(name, label, "pass", home, location=found.definition, pipeline=pipeline, order=order, change=change)


def _notes(comparison: Comparison) -> dict[str, str]:
    """What changes about each pass's calls or options, by the name of its steps."""
    kinds: dict[str, set[str]] = defaultdict(set)
    for change in comparison.pipelines:
        for step in change.steps if change.before and change.after else ():
            kinds[step.step].add(step.kind)
    earlier = {new.step_name: old.step_name for old, new in comparison.passes.kept}
    for name, found in kinds.items():
        # A pipeline also loses a call that only goes into a new stage or helper, so the calls in the source decide.
        was = len(pipelines(comparison.before).usage.sites.get(earlier.get(name, name), ()))
        now = len(pipelines(comparison.after).usage.sites.get(name, ()))
        if was == now and {"added", "removed"} <= found:
            found.add("reordered")
        found -= {kind for kind, holds in (("added", now > was), ("removed", now < was)) if not holds}
    for redefined in comparison.passes.redefined:
        kinds[redefined.flag].add("nest" if redefined.trait == "anchor" else "options")
    return {name: ", ".join(n for k, n in _CALL_NOTES.items() if k in found) for name, found in kinds.items() if found}


def _moved_files(comparison: Comparison) -> Iterator[_Move]:
    """All but tests and the sources of passes that have rows of their own."""
    before, after = comparison.before, comparison.after
    sources = {pair.before.source for pair in comparison.passes.moved}
    for old, new in sorted(comparison.moves.items()):
        if old not in sources and before.is_modelled(old) and not components(before).is_test(old):
            yield _member(before, old, "", "left"), _member(after, new, "", "arrived")


def _moved_symbols(comparison: Comparison) -> Iterator[_Move]:
    """The functions, types and variables that one file loses and another gains, by their last name."""
    before, after = comparison.before, comparison.after
    origin = {new: old for old, new in comparison.moves.items()}
    was, now = _declaring(before, comparison), _declaring(after, comparison)
    moved = (pair.before for pair in comparison.passes.moved)
    of_passes = {name.rpartition("::")[2] for found in moved for name in (*found.factories, found.class_name)}
    for name in sorted(was.keys() & now.keys() - of_passes):
        lost = [path for path in was[name] if comparison.moves.get(path, path) not in now[name]]
        gained = [path for path in now[name] if origin.get(path, path) not in was[name]]
        if lost and gained:
            yield _member(before, lost[0], name, "left"), _member(after, gained[0], name, "arrived")


def _declaring(project: Project, comparison: Comparison) -> dict[str, list[str]]:
    """The changed files that declare each name, headers first."""
    paths = [path for path in project.files(*CPP_SUFFIXES) if path in comparison.changed]
    found = defaultdict(list)
    for path, declared in declared_in(project, sorted(paths, key=lambda p: (not p.endswith(".h"), p))).items():
        written = (s for s in declared.symbols if s.declaration and not s.declaration.qualifier and not is_forward(s))
        for name in {s.name for s in written if s.kind in ("function", "class", "enum", "variable")}:
            found[name].append(path)
    return found


def _member(project: Project, path: str, symbol: str, change: Change) -> Node:
    """A file, or a symbol in it."""
    file, home = posixpath.basename(path), components(project).of(path).name
    name = f"{'was' if change == 'left' else 'now'}:{path}:{symbol}".rstrip(":")
    return Node(name, symbol or file, "symbol" if symbol else "file", home, change=change, note=symbol and file)


def _changed_edges(comparison: Comparison) -> Iterator[Edge]:
    """The edges between components that come or go, or that begin or cease to break a rule."""
    was, now = (
        {(e.from_, e.to): e for e in edges_of(grouped(uses(side), lambda u: (u.source_component, u.target_component)))}
        for side in (comparison.before, comparison.after)
    )
    for ends in sorted(was.keys() | now.keys()):
        old, new = was.get(ends), now.get(ends)
        if old and new:
            if len(old.violations) != len(new.violations):
                yield replace(new, change="changed", violations_before=len(old.violations))
        elif old:
            yield replace(old, change="removed", violations_before=len(old.violations))
        elif new:
            yield replace(new, change="added")


def _new_beside_origin(boxes: list[Node], members: list[Node], moves: list[tuple[str, str]]) -> list[Node]:
    """Puts a new component next to the one that fills it: before it, if it takes that one's first pass."""
    group = {node.id: node.group for node in members}
    first = {node.group: node.id for node in reversed(members) if node.role == "pass"}
    rank: dict[str, float] = {box.id: number for number, box in enumerate(boxes)}
    for box in boxes:
        if box.change == "added" and (taken := [old for old, new in moves if group[new] == box.id]):
            origin = group[taken[0]]
            rank[box.id] = rank[origin] + (-0.5 if first.get(origin) in taken else 0.5)
    return sorted(boxes, key=lambda box: rank[box.id])


def _component_nodes(comparison: Comparison, names: set[str]) -> list[Node]:
    """In the order of the overview."""
    sides = comparison.before, comparison.after
    area_of = area_names(sides[0]) | area_names(sides[1])
    known = {area.name: area for side in reversed(sides) for area in areas(side)}
    rank = {name: number for number, name in enumerate(known)}
    nodes = []
    for name in sorted(names, key=lambda name: (rank.get(area_of.get(name, ""), len(rank)), name)):
        area = known.get(area_of.get(name, ""))
        was, now = (sum(found.component.name == name for found in pass_index(side).all) for side in sides)
        change: Change = "added" if name not in area_names(sides[0]) else ""
        node = Node(name, name, area.role if area else "other", passes=now, components=(name,), passes_before=was)
        nodes.append(replace(node, area=area.name if area else "", change=change))
    return nodes
