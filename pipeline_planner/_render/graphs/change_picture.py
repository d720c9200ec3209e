"""Draws a change: a column for each component, arrows for what moves, and below them the edges and pipelines."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import graphviz

from pipeline_planner._base.naming import counted
from pipeline_planner._render.graphs.geometry import Box, Point, pinned, spline
from pipeline_planner._render.graphs.graph import Edge, Graph, Node, describe_change, describe_passes
from pipeline_planner._render.graphs.labels import cell, table, text
from pipeline_planner._render.graphs.palette import BAND, CHANGES, EDGE, FAINT_INK, FRAME, INK, ROLES, SEVERITIES, paint

_ROW, _HEADER, _GAP, _PADDING, _LANE = 20.0, 44.0, 72.0, 6.0, 9.0
_LETTER = 0.62  # a generous average width, as a share of the font's size
_NARROWEST = 720.0
_LONGEST_COLUMN, _CONTEXT = 36, 2
_MOST_EDGES, _MOST_NOTES = 24, 6
_SIGNS = {"added": "+", "arrived": "+", "removed": "\N{MINUS SIGN}", "left": "\N{MINUS SIGN}", "changed": "~", "": ""}


class _Words(NamedTuple):
    content: str
    size: int = 12
    colour: str = INK
    bold: bool = False

    @property
    def width(self) -> float:
        return len(self.content) * self.size * _LETTER * (1.1 if self.bold else 1)


def add_change(dot: graphviz.Digraph, graph: Graph, with_caption: bool) -> None:
    """Every position is given, so Graphviz only paints. The caption is the title and the sentences on pipelines."""
    dot.attr(layout="nop2", outputorder="nodesfirst")
    _Picture(dot, graph).draw(with_caption)


class _Picture:
    def __init__(self, dot: graphviz.Digraph, graph: Graph) -> None:
        self._dot, self._graph = dot, graph
        self._nodes = {node.id: node for node in graph.nodes}
        members = (node for node in graph.nodes if node.group)
        self._columns = {
            name: _shortened(_with_pipelines_noted(list(rows)))
            for name, rows in groupby(members, lambda node: node.group)
        }
        self._widths = {name: self._column_width(name) for name in self._columns}
        self._width = max(_NARROWEST, sum(self._widths.values()) + _GAP * (len(self._columns) - 1))
        self._rows: dict[str, tuple[str, Box]] = {}  # each with its name in DOT
        self._count = 0
        self._y = 0.0

    def draw(self, with_caption: bool) -> None:
        if with_caption:
            self._paragraph(_Words(self._graph.title, 17, bold=True))
        self._stages()
        self._components()
        self._dependencies([edge for edge in self._graph.edges if edge.kind == "uses"])
        if with_caption:
            self._pipelines(self._graph.notes)

    def _stages(self) -> None:
        touched = {self._nodes[name].area for name in self._columns}
        words = []
        for name in self._graph.stages:
            colour = ROLES["stage"].line if name in touched else FAINT_INK
            words += [_Words("  ▸  ", 11, EDGE), _Words(name, 11, colour, bold=name in touched)]
        if words:
            self._line(words[1:])

    def _column_width(self, name: str) -> float:
        lines = [*map(_row_words, self._columns[name]), *([words] for words in self._heading(name))]
        return max(sum(words.width for words in line) for line in lines) + 4 * _PADDING

    def _heading(self, name: str) -> list[_Words]:
        node = self._nodes[name]
        return [_Words(node.label, 13, bold=True), _Words(describe_passes(node), 11, FAINT_INK)]

    def _components(self) -> None:
        if not self._columns:
            return
        place = {name: number for number, name in enumerate(self._columns)}
        runs = list(self._runs())
        distances = [place[self._nodes[run[0].to].group] - place[self._nodes[run[0].from_].group] for run in runs]
        top = self._y + 10 + _LANE * sum(abs(distance) > 1 for distance in distances)
        left = 0.0
        for name in self._columns:
            self._y = max(self._y, self._column(name, left, top))
            left += self._widths[name] + _GAP
        lane = 0
        for run, distance in zip(runs, distances, strict=True):
            lane += abs(distance) > 1
            self._arrow(run, distance, top - _LANE * lane, lane)
        self._y += 6
        present = {node.change for node in self._graph.nodes if node.group}
        meanings = [_Words(f"     {_SIGNS[c]} {p.meaning}", 11, p.line) for c, p in CHANGES.items() if c in present]
        has_passes = any(node.role == "pass" for node in self._graph.nodes)
        order = "Passes are in the order of their first call." if has_passes else ""
        self._line([_Words(order, 11, FAINT_INK), *meanings])

    def _column(self, name: str, left: float, top: float) -> float:
        """Returns its bottom."""
        rows, width, colours = self._columns[name], self._widths[name], paint(self._nodes[name].role)
        height, x = _HEADER + _ROW * len(rows) + 2 * _PADDING, left + width / 2
        self._box(Box(x, top + height / 2, width, height), "", fillcolor=BAND, color=FRAME)
        heading = table(cell(text(*words)) for words in self._heading(name))
        self._box(Box(x, top + _HEADER / 2, width, _HEADER), heading, fillcolor=colours.fill, color=colours.line)
        for number, node in enumerate(rows):
            box = Box(x, top + _HEADER + _PADDING + _ROW * (number + 0.5), width - 2 * _PADDING, _ROW - 2)
            fill = CHANGES[node.change].fill if node.change else BAND
            label = _left_aligned(_row_words(node), box.width - _PADDING, struck=node.change in ("left", "removed"))
            self._rows[node.id] = self._box(box, label, fillcolor=fill, color=fill), box
        return top + height

    def _runs(self) -> Iterator[list[Edge]]:
        """The moves, with those of neighbours that stay neighbours together."""
        at = {node.id: (name, number) for name, rows in self._columns.items() for number, node in enumerate(rows)}
        moves = sorted((edge for edge in self._graph.edges if edge.kind == "moves"), key=lambda edge: at[edge.from_])

        def offsets(numbered: tuple[int, Edge]) -> list[tuple[str, int]]:
            number, edge = numbered
            return [(name, row - number) for name, row in (at[edge.from_], at[edge.to])]

        return ([edge for _, edge in run] for _, run in groupby(enumerate(moves), offsets))

    def _arrow(self, run: list[Edge], distance: int, above: float, lane: int) -> None:
        """One arrow for a run of moves: across a gap, over the columns in between, or back into the same column."""
        (tail, first), (head, last) = self._rows[run[0].from_], self._rows[run[0].to]
        way, middle = -1 if distance < 0 else 1, _ROW * (len(run) - 1) / 2
        x0, y0 = first.x + way * first.width / 2, first.y + middle
        x1, y1 = last.x - (way if distance else -1) * last.width / 2, last.y + middle
        points: list[Point]
        if abs(distance) > 1:
            out = way * (20 + 6 * (lane % 5))
            corners = [(x0, y0), (x0 + out, y0), (x0 + out, above), (x1 - out, above), (x1 - out, y1), (x1, y1)]
            points = [corners[0], *(p for a, b in pairwise(corners) for p in (a, b, b))]
            points[-2] = corners[-2]
        else:
            bend = (x1 - x0) * 0.55 if distance else _GAP * 0.6
            points = [(x0, y0), (x0 + bend, y0), (x1 - bend if distance else x1 + bend, y1), (x1, y1)]
        colour = CHANGES["arrived"].line
        self._dot.edge(tail, head, pos=spline(points), color=colour, penwidth="1.5")
        for x, y in ((x0, y0), (x1, y1)) if len(run) > 1 else ():
            self._box(Box(x, y, 2, _ROW * len(run) - 6), "", style="filled", fillcolor=colour, color=colour)

    def _dependencies(self, edges: list[Edge]) -> None:
        self._section("Dependencies between components", "" if edges else "None comes or goes.")
        edges = sorted(edges, key=lambda edge: not (edge.severity or edge.violations_before))
        shown = edges[:_MOST_EDGES]
        tails, heads = (max((_Words(n).width for n in ends), default=0) + 8 for ends in _ends(shown))
        for edge in shown:
            is_fault = edge.severity and edge.change != "removed"
            colour = SEVERITIES[edge.severity or ""] if is_fault else CHANGES["added"].line
            colour = FAINT_INK if edge.change == "removed" else colour
            y = self._y + _ROW / 2
            tail = self._words([_Words(_SIGNS[edge.change], 12, colour, bold=True)], 0, 18)
            self._words([_Words(edge.from_)], 18, tails)
            head = self._words([_Words(edge.to)], tails + 74, heads)
            straight = [(tails + 20 + 15.0 * third, y) for third in range(4)]
            style = "dashed" if edge.change == "removed" else "solid"
            self._dot.edge(tail, head, pos=spline(straight), color=colour, penwidth="1.5", style=style)
            self._line([_Words(describe_change(edge), 11, colour)], tails + heads + 80)
        self._rest(len(edges) - len(shown))

    def _pipelines(self, notes: Sequence[str]) -> None:
        self._section("Pipelines", "" if notes else "Each runs the same passes in the same order.")
        for note in notes[:_MOST_NOTES]:
            self._paragraph(_Words(note.replace("`", ""), 11), indent="    ")
        self._rest(len(notes) - _MOST_NOTES)

    def _section(self, title: str, remark: str) -> None:
        self._y += 10
        self._line([_Words(title, 13, bold=True), _Words(f"   {remark}", 12, FAINT_INK)])

    def _rest(self, count: int) -> None:
        if count > 0:
            self._line([_Words(f"and {count} more", 11, FAINT_INK)])

    def _paragraph(self, words: _Words, indent: str = "") -> None:
        letters = int(self._width / words._replace(content="x").width * 1.1)
        for line in textwrap.wrap(
            words.content, letters, subsequent_indent=indent, break_on_hyphens=False, max_lines=5
        ):
            self._line([words._replace(content=line)])

    def _line(self, line: list[_Words], left: float = 0) -> None:
        width = sum(words.width for words in line) + 4
        self._words(line, left, min(width, max(self._width - left, 0.9 * width)))
        self._y += max(words.size for words in line) + 8

    def _words(self, line: list[_Words], left: float, width: float) -> str:
        box = Box(left + width / 2, self._y + _ROW / 2, width, _ROW)
        return self._box(box, _left_aligned(line, width), shape="plaintext", style="")

    def _box(self, box: Box, label: str, **attributes: str) -> str:
        self._count += 1
        name = f"b{self._count}"
        self._dot.node(name, f"<{label}>" if label else "", margin="0", fixedsize="shape", **pinned(box), **attributes)
        return name


def _ends(edges: list[Edge]) -> tuple[list[str], list[str]]:
    return [edge.from_ for edge in edges], [edge.to for edge in edges]


def _row_words(node: Node) -> list[_Words]:
    colour = CHANGES[node.change].line if node.change else INK if node.role == "pass" else FAINT_INK
    is_new = node.change in ("added", "arrived", "changed")
    return [
        _Words(_SIGNS[node.change], 12, colour),
        _Words(node.label, 12, colour, is_new),
        _Words(f"  {node.note}", 10, FAINT_INK),
    ]


def _left_aligned(line: list[_Words], width: float, struck: bool = False) -> str:
    """The first words are a row's sign if they are that short, and get a cell of their own, so that the rest align."""
    has_sign = len(line) == 3 and line[0].content in _SIGNS.values()
    sign = cell(text(*line[0]), width=14) if has_sign else ""
    first, *rest = (text(*words) for words in line[has_sign:])
    content = (f"<s>{first}</s>" if struck else first) + "".join(rest)
    return table([sign + cell(content, align="left", width=int(width) - 14 * has_sign)], cellpadding=0)


def _with_pipelines_noted(rows: list[Node]) -> list[Node]:
    """Notes the passes that the column's first pipeline does not run, since their place says nothing."""
    present = [node for node in rows if node.role == "pass" and node.change not in ("left", "removed")]
    remarks = {
        node.id: "in another pipeline" if node.pipeline else "in no pipeline"
        for node in present
        if not node.pipeline or node.pipeline != present[0].pipeline
    }
    return [replace(node, note=", ".join(filter(None, (node.note, remarks.get(node.id))))) for node in rows]


def _shortened(rows: list[Node]) -> list[Node]:
    """Of a long column, only the rows around a change."""
    if sum(node.role == "pass" for node in rows) <= _LONGEST_COLUMN:
        return rows
    near = {number + step for number, node in enumerate(rows) if node.change for step in range(-_CONTEXT, _CONTEXT + 1)}
    kept = []
    for is_near, run in groupby(enumerate(rows), lambda numbered: numbered[0] in near):
        nodes = [node for _, node in run]
        gap = Node(nodes[0].id, f"… {counted(len(nodes), 'pass', 'passes')}", "gap")
        kept += nodes if is_near or len(nodes) == 1 else [gap]
    return kept
