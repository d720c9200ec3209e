"""Positions for a picture that is laid out here and only painted by Graphviz. Units are points; y grows down."""

import math
from typing import NamedTuple

Point = tuple[float, float]

_POINTS_PER_INCH = 72
_ARROWHEAD = 8.0


class Box(NamedTuple):
    x: float  # of the centre
    y: float
    width: float
    height: float


def pinned(box: Box) -> dict[str, str]:
    width, height = (f"{length / _POINTS_PER_INCH:.3f}" for length in (box.width, box.height))
    return {"pos": position((box.x, box.y)), "width": width, "height": height}


def position(point: Point) -> str:
    return f"{point[0]:.1f},{-point[1]:.1f}"


def spline(points: list[Point], is_mutual: bool = False) -> str:
    """Writes an edge's `pos` attribute from its cubic Bézier control points. Graphviz wants the tip of each arrowhead
    apart, and the curve to stop at its base."""
    first = _towards(points[0], points[1], _ARROWHEAD) if is_mutual else points[0]
    curve = [first, *points[1:-1], _towards(points[-1], points[-2], _ARROWHEAD)]
    tips = [f"s,{position(points[0])}"] * is_mutual + [f"e,{position(points[-1])}"]
    return " ".join([*tips, *map(position, curve)])


def _towards(start: Point, goal: Point, distance: float) -> Point:
    share = distance / (math.dist(start, goal) or 1)
    return start[0] + (goal[0] - start[0]) * share, start[1] + (goal[1] - start[1]) * share
