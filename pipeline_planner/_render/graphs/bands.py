"""Lays the overview out in bands, with the stages in order.

dot can hold nodes in a row, but it flattens the edges within one into a single line.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean

from pipeline_planner._render.graphs.geometry import Box, Point
from pipeline_planner._render.graphs.graph import ROWS, Edge, Node

_HEADINGS = ("DRIVERS AND PLUGINS", "STAGES, WHICH RUN FROM LEFT TO RIGHT", "BACK END", "SHARED DIALECTS AND LIBRARIES")
_STAGE_ROW = ROWS["stage"]
_HEIGHT, _MARGIN, _HEADING_ROOM, _BETWEEN_BANDS = 46.0, 18.0, 34.0, 14.0
_STAGE_GAP, _NARROW_GAP, _WIDE_GAP, _NARROWEST = 18.0, 32.0, 104.0, 800.0
_LETTER = 8.5  # a generous average for the labels' bold type


class Bands:
    def __init__(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> None:
        self.boxes: dict[str, Box] = {}
        self.bands: dict[str, Box] = {}  # by heading
        self._edges = edges
        self._row = {node.id: ROWS[node.role] for node in nodes}
        self._rows = {row: [n for n in nodes if ROWS[n.role] == row] for row in sorted(set(self._row.values()))}
        self._column = {node.id: column for members in self._rows.values() for column, node in enumerate(members)}
        gaps = {row: _STAGE_GAP if row == _STAGE_ROW else _NARROW_GAP for row in self._rows}
        widest = max(sum(map(_width, nodes)) + gaps[row] * (len(nodes) - 1) for row, nodes in self._rows.items())
        self.width = max(_NARROWEST, widest + 2 * _MARGIN)
        top = 0.0
        for row, members in self._rows.items():
            top = self._place(row, members, top) + _BETWEEN_BANDS
        self._ports = self._spread_ports()

    def between_stages(self) -> list[Point]:
        """The middle of each gap between two stages."""
        boxes = [self.boxes[node.id] for node in self._rows[_STAGE_ROW]]
        return [((a.x + a.width / 2 + b.x - b.width / 2) / 2, a.y) for a, b in pairwise(boxes)]

    def route(self, edge: Edge) -> list[Point]:
        """Computes the cubic Bézier control points, from the edge's source to its target."""
        a, b = self.boxes[edge.from_], self.boxes[edge.to]
        if self._is_straight(edge):
            way = 1 if a.x < b.x else -1
            # Where the edge back is forbidden and this one is not, there are two arrows.
            y = a.y + (7 * way if any((e.from_, e.to) == (edge.to, edge.from_) for e in self._edges) else 0)
            start, end = a.x + way * a.width / 2, b.x - way * b.width / 2
            return [(start + (end - start) * third / 3, y) for third in range(4)]
        (x0, y0), (x1, y1) = self._ports[edge, edge.from_], self._ports[edge, edge.to]
        if span := self._span(edge):
            y = y0 + _arc_height(span) * (-4 / 3 if self._row[edge.from_] <= _STAGE_ROW else 4 / 3)
            return [(x0, y0), (x0 + (x1 - x0) / 12, y), (x1 - (x1 - x0) / 12, y), (x1, y1)]
        points = [(x0, y0)]
        for (xa, ya), (xb, yb) in pairwise([(x0, y0), *self._gaps_passed(edge, x0, x1), (x1, y1)]):
            lean = (xb - xa) / 6
            points += [(xa + lean, (ya + yb) / 2), (xb - lean, (ya + yb) / 2), (xb, yb)]
        return points

    def _is_straight(self, edge: Edge) -> bool:
        """Never between stages, where a straight arrow would be read as the order of running."""
        return self._span(edge) == 1 and self._row[edge.from_] != _STAGE_ROW

    def _span(self, edge: Edge) -> int:
        """How many places apart its ends are in one row; 0 when they are in different rows."""
        same_row = self._row[edge.from_] == self._row[edge.to]
        return abs(self._column[edge.from_] - self._column[edge.to]) if same_row else 0

    def _place(self, row: int, members: list[Node], top: float) -> float:
        """Returns the band's bottom."""
        spans = [self._span(edge) for edge in self._edges if self._row[edge.from_] == row]
        arcs = _arc_height(max(spans)) if max(spans, default=0) > (0 if row == _STAGE_ROW else 1) else 0
        crossing = sum(not self._span(e) and max(self._row[e.from_], self._row[e.to]) == row for e in self._edges)
        above = _HEADING_ROOM + (max(0, arcs - 6) if row <= _STAGE_ROW else min(72, 5 * crossing))
        below = _MARGIN + (arcs if row > _STAGE_ROW else 0)
        filled, inside = sum(map(_width, members)), self.width - 2 * _MARGIN
        gap = min(_WIDE_GAP if row >= _STAGE_ROW else _NARROW_GAP, (inside - filled) / max(1, len(members) - 1))
        length = filled + gap * (len(members) - 1)
        x = min(max(self._pull(row) - length / 2, _MARGIN), self.width - _MARGIN - length)
        for node in members:
            self.boxes[node.id] = Box(x + _width(node) / 2, top + above + _HEIGHT / 2, _width(node), _HEIGHT)
            x += _width(node) + gap
        height = above + _HEIGHT + below
        self.bands[_HEADINGS[row]] = Box(self.width / 2, top + height / 2, self.width, height)
        return top + height

    def _pull(self, row: int) -> float:
        """Where the edges from the rows above would have this one's centre."""
        pairs = [pair for edge in self._edges for pair in ((edge.from_, edge.to), (edge.to, edge.from_))]
        xs = [self.boxes[other].x for own, other in pairs if self._row[own] == row and other in self.boxes]
        return mean(xs) if xs and row > _STAGE_ROW else self.width / 2

    def _spread_ports(self) -> dict[tuple[Edge, str], Point]:
        """Chooses where each edge meets its boxes. Each end of an edge gets its own place on a box's top or bottom, in
        an order in which none cross there."""
        sides: dict[tuple[str, int], list[tuple[tuple[int, float], Edge]]] = defaultdict(list)
        for edge in self._edges:
            for own, other in ((edge.from_, edge.to), (edge.to, edge.from_)) if not self._is_straight(edge) else ():
                here, there = self.boxes[own], self.boxes[other]
                if self._span(edge):
                    side, order = -1 if self._row[own] <= _STAGE_ROW else 1, (2 * (there.x > here.x), -there.x)
                else:
                    side, order = 1 if there.y > here.y else -1, (1, (there.x - here.x) / abs(there.y - here.y))
                sides[own, side].append((order, edge))
        ports = {}
        for (own, side), ends in sides.items():
            box = self.boxes[own]
            step = min(22, (box.width - 14) / len(ends))
            for place, (_, edge) in enumerate(sorted(ends, key=lambda end: end[0])):
                ports[edge, own] = (box.x + step * (place - (len(ends) - 1) / 2), box.y + side * box.height / 2)
        return ports

    def _gaps_passed(self, edge: Edge, start: float, end: float) -> list[Point]:
        """Where the edge enters and leaves each row between its ends, beside the boxes there."""
        first, last = self._row[edge.from_], self._row[edge.to]
        way = 1 if first < last else -1
        points: list[Point] = []
        for row in (row for row in range(first + way, last, way) if row in self._rows):
            x = (start + end) / 2
            boxes = [self.boxes[node.id] for node in self._rows[row]]
            for box in boxes:
                if abs(x - box.x) < (reach := box.width / 2 + _STAGE_GAP / 2):
                    x = box.x + (reach if x > box.x else -reach)
            points += [(x, boxes[0].y - way * _HEIGHT / 2), (x, boxes[0].y + way * _HEIGHT / 2)]
        return points


def _width(node: Node) -> float:
    return max(82, _LETTER * len(node.label) + 14)


def _arc_height(span: int) -> float:
    return 12.0 + 11 * span
