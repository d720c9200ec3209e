"""A graph as DOT."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import graphviz

from pipeline_planner._base.naming import counted
from pipeline_planner._render.graphs.bands import Bands, Box, Point
from pipeline_planner._render.graphs.graph import Edge, Graph, Node
from pipeline_planner._render.graphs.labels import (
    FONT,
    badge,
    caption,
    cell,
    legend_entry,
    line_sample,
    swatch,
    table,
    text,
)
from pipeline_planner._render.graphs.lists import pass_catalogue, pipeline_columns
from pipeline_planner._render.graphs.palette import BAND, EDGE, FAINT_INK, FRAME, ROLES, SEVERITIES, paint

_TOO_MANY_FOR_CURVES = 150
_LETTERS_ACROSS = 140
_POINTS_PER_INCH = 72
_ARROWHEAD = 8.0


class _Arrow(NamedTuple):
    number: int  # of its edge
    edge: Edge
    is_mutual: bool


def to_dot(graph: Graph, *, with_caption: bool = True) -> str:
    """The node at index i has the id `ni`, in the picture too, and the edge at index i has `ei`."""
    dot = graphviz.Digraph(
        graph.view,
        graph_attr={"fontname": FONT, "labelloc": "t", "labeljust": "l", "pad": "0.25", "bgcolor": "white"},
        node_attr={"fontname": FONT, "shape": "box", "style": "rounded,filled", "margin": "0.12,0.05", "height": "0.3"},
        edge_attr={"fontname": FONT, "color": EDGE, "arrowsize": "0.7"},
    )
    if graph.view == "pipeline":
        legend = pipeline_columns(dot, graph)
    elif graph.view == "passes" and graph.focus is None:
        legend = pass_catalogue(dot, graph)
    elif graph.view == "components" and graph.focus is None and any(node.stage for node in graph.nodes):
        _add_in_bands(dot, graph)
        legend = [_arrow_legend(graph)]
    else:
        _add_freely(dot, graph)
        roles = {node.role for node in graph.nodes}
        boxes = [legend_entry(swatch(p.fill, p.line), p.meaning) for role, p in ROLES.items() if role in roles]
        legend = [boxes, _arrow_legend(graph)] if len(boxes) > 1 else [_arrow_legend(graph)]
    if with_caption:
        dot.attr(label=caption(graph.title, legend))
    return str(dot.source)


def _add_freely(dot: graphviz.Digraph, graph: Graph) -> None:
    if _is_broad(graph):
        dot.attr(rankdir="LR", nodesep="0.12", ranksep="0.7")
    else:
        dot.attr(nodesep="0.25", ranksep="0.4")
    if len(graph.nodes) > _TOO_MANY_FOR_CURVES:
        dot.attr(splines="line", nslimit="2", mclimit="0.3")
    ids = _ids(graph)
    groups: dict[str, list[Node]] = defaultdict(list)
    for node in graph.nodes:
        groups[node.group].append(node)
    for index, (group, nodes) in enumerate(groups.items()):
        with dot.subgraph(name=f"cluster{index}" if group else None) as box:
            if group:
                box.attr(label=f"<{text(group, 13, FAINT_INK, bold=True)}>", style="rounded", color=FRAME, bgcolor=BAND)
            for node in nodes:
                _add_node(box, node, ids[node.id])
    for arrow in _arrows(graph.edges):
        dot.edge(ids[arrow.edge.from_], ids[arrow.edge.to], **_arrow_style(arrow))


def _is_broad(graph: Graph) -> bool:
    """Whether too much text would stand side by side in the top row."""
    used = {edge.to for edge in graph.edges}
    return graph.view != "components" or sum(len(n.label) for n in graph.nodes if n.id not in used) > _LETTERS_ACROSS


def _add_in_bands(dot: graphviz.Digraph, graph: Graph) -> None:
    """Every position is given, so Graphviz only paints."""
    dot.attr(layout="nop2", outputorder="nodesfirst")
    ids, arrows = _ids(graph), list(_arrows(graph.edges))
    layout = Bands(graph.nodes, [arrow.edge for arrow in arrows])
    for index, (heading, band) in enumerate(layout.bands.items()):
        label = table(
            [cell(text(heading, 10, FAINT_INK, bold=True), align="left")], width=int(band.width) - 30, cellpadding=5
        )
        dot.node(
            f"band{index}", f"<{label}>", labelloc="t", color=BAND, fillcolor=BAND, **_pinned(band), **{"class": "band"}
        )
    for node in graph.nodes:
        _add_node(dot, node, ids[node.id], margin="0", **_pinned(layout.boxes[node.id]))
    for arrow in sorted(arrows, key=lambda arrow: bool(arrow.edge.severity)):
        points = layout.route(arrow.edge)
        spline = _spline(points, arrow.is_mutual)
        dot.edge(
            ids[arrow.edge.from_], ids[arrow.edge.to], pos=spline, tail_lp=_near_tail(points), **_arrow_style(arrow)
        )


def _ids(graph: Graph) -> dict[str, str]:
    return {node.id: f"n{index}" for index, node in enumerate(graph.nodes)}


def _add_node(dot: graphviz.Digraph, node: Node, name: str, **attributes: str) -> None:
    title = f"{node.stage} {node.label}" if node.stage else node.label
    rows = [cell(text(title, 12 if node.role == "pass" else 13, bold=node.role != "pass"))]
    if node.passes:
        rows.append(cell(text(counted(node.passes, "pass", "passes"), 12, FAINT_INK)))
    colours = paint(node.role)
    attributes |= {"id": name, "class": node.role, "fillcolor": colours.fill, "color": colours.line}
    dot.node(name, f"<{table(rows)}>", **attributes)


def _pinned(box: Box) -> dict[str, str]:
    width, height = (f"{length / _POINTS_PER_INCH:.3f}" for length in (box.width, box.height))
    return {"pos": _position((box.x, box.y)), "width": width, "height": height}


def _position(point: Point) -> str:
    return f"{point[0]:.1f},{-point[1]:.1f}"


def _spline(points: list[Point], is_mutual: bool) -> str:
    """Graphviz wants the tip of each arrowhead apart, and the curve to stop at its base."""
    first = _towards(points[0], points[1], _ARROWHEAD) if is_mutual else points[0]
    curve = [first, *points[1:-1], _towards(points[-1], points[-2], _ARROWHEAD)]
    tips = [f"s,{_position(points[0])}"] * is_mutual + [f"e,{_position(points[-1])}"]
    return " ".join([*tips, *map(_position, curve)])


def _towards(start: Point, goal: Point, distance: float) -> Point:
    share = distance / (math.dist(start, goal) or 1)
    return start[0] + (goal[0] - start[0]) * share, start[1] + (goal[1] - start[1]) * share


def _near_tail(points: list[Point]) -> str:
    """A point on the first curve: in the middle of a short one, else some way from the crowd at its start."""
    t = min(0.5, max(0.2, 30 / math.dist(points[0], points[3])))
    weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
    x, y = (sum(weight * point[axis] for weight, point in zip(weights, points, strict=False)) for axis in (0, 1))
    return _position((x, y))


def _arrows(edges: Sequence[Edge]) -> Iterator[_Arrow]:
    """Two allowed edges in opposite directions share the heavier one's arrow."""
    allowed = {(edge.from_, edge.to): edge for edge in edges if not edge.severity}
    for number, edge in enumerate(edges):
        opposite = None if edge.severity else allowed.get((edge.to, edge.from_))
        is_heavier = opposite is None or (edge.weight, edge.from_) > (opposite.weight, opposite.from_)
        if is_heavier and not (edge.implied and (opposite is None or opposite.implied)):
            yield _Arrow(number, edge, opposite is not None)


def _arrow_style(arrow: _Arrow) -> dict[str, str]:
    style = {"id": f"e{arrow.number}", "dir": "both" if arrow.is_mutual else "forward"}
    if severity := arrow.edge.severity:
        style |= {
            "class": severity,
            "color": SEVERITIES[severity],
            "penwidth": "2",
            "style": "solid" if severity == "error" else "dashed",
            "taillabel": f"<{badge(str(len(arrow.edge.violations)), SEVERITIES[severity])}>",
            "labeldistance": "2",
            "labelangle": "0",
        }
    return style


def _arrow_legend(graph: Graph) -> list[str]:
    meaning = "depends on"
    if any(edge.implied for edge in graph.edges):
        has_drivers = graph.view == "components" and not graph.focus and any(n.role == "driver" for n in graph.nodes)
        meaning += f" (not drawn {'for drivers, or ' if has_drivers else ''}where a longer path implies it)"
    entries = [legend_entry(line_sample(EDGE, 1), meaning)]
    for severity, word in (("error", "forbidden"), ("warning", "discouraged")):
        kinds = [use.kind for edge in graph.edges for use in edge.violations if use.severity == severity]
        if counts := [counted(kinds.count(kind), kind) for kind in ("include", "dep") if kind in kinds]:
            entries.append(legend_entry(line_sample(SEVERITIES[severity], 3), f"{word}: {', '.join(counts)}"))
    return entries
