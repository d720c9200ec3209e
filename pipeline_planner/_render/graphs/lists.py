"""The pictures that are lists more than networks: all passes by component, and a pipeline's steps."""

import math
import textwrap
from collections.abc import Sequence
from itertools import groupby

import graphviz

from pipeline_planner._render.graphs.graph import Graph, Node
from pipeline_planner._render.graphs.labels import cell, legend_entry, swatch, table, text
from pipeline_planner._render.graphs.palette import EDGE, FAINT_INK, FRAME, INK, ROLES, SEVERITIES

_SHORTEST_COLUMN = 24
_ROW_HEIGHT = 17
_LINE_WIDTH = 72
_BREAK = '<br align="left"/>'
_NEST_FILLS = ("#eff6ff", "#dbeafe", "#c7dcfd")
_UNDECIDED = "#b45309"


def pass_catalogue(dot: graphviz.Digraph, graph: Graph) -> list[list[str]]:
    """Draws the passes as a list for each component, in running order. Hundreds of passes with their edges would be
    a blot, so a forbidden edge only colours its pass."""
    flagged = {edge.from_: edge for edge in sorted(graph.edges, key=lambda e: e.severity == "error") if edge.severity}
    passes = [node for node in graph.nodes if node.role == "pass"]

    def row(node: Node) -> str:
        edge = flagged.get(node.id)
        label = text(f"{node.label} → {edge.to}", 11, SEVERITIES[edge.severity or ""]) if edge else text(node.label, 11)
        return cell(text(f"{node.order or ''}  ", 10, FAINT_INK) + label, align="left")

    def box(group: str, members: list[Node]) -> str:
        heading = cell(text(group, 12, bold=True), align="left", bgcolor=ROLES["stage"].fill, cellpadding=4)
        rows = [heading]
        for title, run in groupby(members, pipeline_heading):
            rows += [cell(text(title, 10, ROLES["stage"].line), align="left"), *map(row, run)]
        return cell(table(rows, border=1, color=FRAME))

    columns = [[box(g, list(ms)) for g, ms in groupby(column, lambda node: node.group)] for column in _columns(passes)]
    add_columns(dot, columns)
    return [[legend_entry(text("pass → area", 12, SEVERITIES["error"]), "its source has a forbidden include")]]


def pipeline_heading(node: Node) -> str:
    return f"in {node.pipeline}" if node.pipeline else "in no pipeline"


def pipeline_columns(dot: graphviz.Digraph, graph: Graph) -> list[list[str]]:
    numbers = {node.id: number for number, node in enumerate(graph.nodes, 1)}
    add_columns(dot, [_step_rows(column, 0, numbers) for column in _columns(graph.nodes)])
    nest = legend_entry(swatch(_NEST_FILLS[0], ROLES["stage"].line), "runs on each op of this kind, or as a body")
    states = (
        ("runs", INK, "with these settings"),
        ("off", EDGE, "its guard is false"),
        ("undecided", _UNDECIDED, "known only at run time"),
    )
    return [[nest, *(legend_entry(text(word, 12, colour, bold=True), meaning) for word, colour, meaning in states)]]


def _columns(nodes: Sequence[Node]) -> list[Sequence[Node]]:
    """Divides the nodes into as many columns as give about the shape of a screen, since a row is some fifteen times as
    wide as it is high."""
    longest = max(_SHORTEST_COLUMN, math.ceil(math.sqrt(len(nodes) * 10)))
    height = math.ceil(len(nodes) / math.ceil(len(nodes) / longest)) if nodes else 1
    return [nodes[start : start + height] for start in range(0, len(nodes), height)]


def add_columns(dot: graphviz.Digraph, columns: list[list[str]], row_height: int = _ROW_HEIGHT) -> None:
    """Nodes of one height, so that their tops align; cells of one table would be stretched instead."""
    labels = [table(rows, cellspacing=2) for rows in columns] or [text("no passes")]
    points = max(row_height * (label.count("<tr>") + label.count(f"{_BREAK}<font")) for label in labels)
    dot.attr(nodesep="0.1")
    for index, label in enumerate(labels):
        dot.node(f"column{index}", f"<{label}>", shape="plaintext", style="", labelloc="t", height=f"{points / 72:.2f}")


def _step_rows(nodes: Sequence[Node], depth: int, numbers: dict[str, int]) -> list[str]:
    rows = []
    for nest, members in groupby(nodes, lambda node: node.nests[depth : depth + 1]):
        if not nest:
            rows += [_step_row(node, numbers[node.id]) for node in members]
            continue
        heading = cell(text(nest[0], 10, ROLES["stage"].line), align="left")
        body = [heading, *_step_rows(list(members), depth + 1, numbers)]
        fill = _NEST_FILLS[depth % len(_NEST_FILLS)]
        rows.append(cell(table(body, border=1, color=FRAME, bgcolor=fill, style="rounded", cellspacing=2)))
    return rows


def _step_row(node: Node, number: int) -> str:
    colour = {True: INK, False: EDGE, None: _UNDECIDED}[node.runs]
    label = node.label if node.role == "pass" else f"{node.role}: {node.label}"
    line = text(f"{number}  ", 10, FAINT_INK) + text(textwrap.shorten(label, 2 * _LINE_WIDTH), 12, colour)
    for part in textwrap.wrap(node.guard and f"if {node.guard}", _LINE_WIDTH, max_lines=4, break_on_hyphens=False):
        line += _BREAK + text(f"       {part}", 10, FAINT_INK if node.runs else colour)
    return cell(line + _BREAK, align="left")
