"""Draws a graph as a dependency matrix, for when its lines could not be followed."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import graphviz

from pipeline_planner._render.graphs.graph import Edge, Graph, Node
from pipeline_planner._render.graphs.labels import cell, legend_entry, swatch, table, text
from pipeline_planner._render.graphs.lists import add_columns, pipeline_heading
from pipeline_planner._render.graphs.palette import BAND, FAINT_INK, FRAME, ROLES, SEVERITIES, paint

_MOST_COLUMNS = 70
_LONGEST_PANEL = 90
_CELL_WIDTH, _ROW_HEIGHT = 24, 18
_STRIPES = ("white", "#eef2f7")
_USED = "#bfdbfe"


class _Row(NamedTuple):
    node: Node
    heading: str  # of the rows that it stands among
    number: int | None


def add_matrix(dot: graphviz.Digraph, graph: Graph) -> str:
    """Adds the matrix, and returns its entry of the legend."""
    by_id = {node.id: node for node in graph.nodes}
    if graph.view == "passes":
        rows = [_Row(node, pipeline_heading(node), node.order) for node in graph.nodes if node.role == "pass"]
        columns = {node.id: node.label for node in graph.nodes if node.role != "pass"}
        matrix, meaning = _Matrix(graph.edges, columns, str), "includes, in the row's source, of the column's headers"
    elif len(graph.nodes) <= _MOST_COLUMNS:
        outside = "Its neighbours, without their other edges" if graph.focus else ""
        rows = [_Row(node, node.group or outside, number) for number, node in enumerate(_users_first(graph), 1)]
        matrix = _Matrix(graph.edges, {row.node.id: row.node.label for row in rows}, str, is_square=True)
        meaning = f"{_counted_things(graph)} of the row on the column, which is numbered as the rows are"
    else:
        users, used = {edge.from_ for edge in graph.edges}, {by_id[edge.to].area for edge in graph.edges}
        rank = {area: number for number, area in enumerate(dict.fromkeys(node.area for node in graph.nodes))}
        shown = sorted((n for n in graph.nodes if n.id in users), key=lambda n: (not n.group, rank[n.area]))
        rows = [_Row(node, node.group or node.area, None) for node in shown]
        matrix = _Matrix(graph.edges, {area: area for area in rank if area in used}, lambda end: by_id[end].area)
        meaning = f"{_counted_things(graph)} of the row on the column's area; what has none has no row"
    height = math.ceil(len(rows) / math.ceil(math.sqrt(len(rows) / _LONGEST_PANEL)))
    add_columns(dot, [matrix.panel(rows[start : start + height]) for start in range(0, len(rows), height)], _ROW_HEIGHT)
    return legend_entry(swatch(_USED, FRAME), meaning)


def _counted_things(graph: Graph) -> str:
    return "deps" if graph.view == "targets" else "includes and deps"


def _users_first(graph: Graph) -> list[Node]:
    """Orders the focus so that the heavy cells lie above the diagonal; the rest follows."""
    waiting = {node.id: node for node in graph.nodes if node.group or not graph.focus}
    ordered = []
    while waiting:
        used, using = Counter[str](), Counter[str]()
        for edge in graph.edges:
            if edge.from_ in waiting and edge.to in waiting:
                using[edge.from_] += edge.weight
                used[edge.to] += edge.weight
        ordered.append(waiting.pop(min(waiting, key=lambda name: used[name] / (using[name] + 1))))
    return [*ordered, *(node for node in graph.nodes if graph.focus and not node.group)]


class _Matrix:
    def __init__(
        self, edges: Sequence[Edge], columns: dict[str, str], column_of: Callable[[str], str], is_square: bool = False
    ) -> None:
        self._columns = columns
        self._is_square = is_square
        self._edges: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        for edge in edges:
            self._edges[edge.from_, column_of(edge.to)].append(edge)

    def panel(self, rows: Sequence[_Row]) -> list[str]:
        lines = [] if self._is_square else self._names()
        for heading, members in groupby(rows, lambda row: row.heading):
            title = cell(text(heading, 11, bold=True), align="left", colspan=2, bgcolor=BAND, cellpadding=3)
            numbers = (text(str(index + 1), 10, FAINT_INK) for index in range(len(self._columns)))
            lines.append(title + "".join(cell(number, bgcolor=_STRIPES[i % 2]) for i, number in enumerate(numbers)))
            lines += map(self._row, members)
        return [cell(table(lines))]

    def _names(self) -> list[str]:
        """Graphviz cannot turn text, so each column's name has a line, and its stripe runs down from there."""
        lines = []
        for index, label in reversed(list(enumerate(self._columns.values()))):
            name = cell(
                text(f"{label} {index + 1:>3} ", 11), align="right", colspan=index + 3, bgcolor=_STRIPES[index % 2]
            )
            lines.append(
                name + "".join(cell("", bgcolor=_STRIPES[i % 2]) for i in range(index + 1, len(self._columns)))
            )
        return lines

    def _row(self, row: _Row) -> str:
        rule = {"border": 1, "sides": "b", "color": "#dfe5ee"}
        fill = paint(row.node.role).fill
        number = cell(text(f"{row.number or ''} ", 10, FAINT_INK), align="right", bgcolor=fill, **rule)
        cells = [number, cell(text(f"{row.node.label}  ", 11), align="left", bgcolor=fill, **rule)]
        for index, column in enumerate(self._columns):
            edges = self._edges.get((row.node.id, column), [])
            severity = min((edge.severity for edge in edges if edge.severity), default=None)
            weight = str(sum(edge.weight for edge in edges))
            if severity:
                broken = str(sum(len(edge.violations) for edge in edges))
                content = text(broken if broken == weight else f"{broken}/{weight}", 10, "white", bold=True)
                fill = SEVERITIES[severity]
            elif edges:
                content, fill = text(weight, 10), _USED
            else:
                content, fill = "", ROLES["driver"].line if column == row.node.id else _STRIPES[index % 2]
            cells.append(cell(content, width=_CELL_WIDTH, bgcolor=fill, **rule))
        return "".join(cells)
