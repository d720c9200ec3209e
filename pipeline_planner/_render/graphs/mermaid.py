"""A graph as a Mermaid flowchart, which GitHub draws inside an issue."""

import re
from itertools import groupby

from pipeline_planner._base.locations import printable
from pipeline_planner._base.naming import counted
from pipeline_planner._render.graphs.graph import Graph, Node
from pipeline_planner._render.graphs.palette import EDGE, INK, SEVERITIES, paint


def to_mermaid(graph: Graph) -> str:
    ids = {node.id: f"n{index}" for index, node in enumerate(graph.nodes)}
    lines = []
    for index, (group, members) in enumerate(groupby(graph.nodes, lambda node: node.group or " / ".join(node.nests))):
        nodes = [f'{ids[node.id]}["{_label(node)}"]:::{_class(node)}' for node in members]
        lines += [f'subgraph g{index}["{_escaped(group)}"]', *(f"  {n}" for n in nodes), "end"] if group else nodes
    drawn = [edge for edge in graph.edges if not edge.implied]
    for edge in drawn:
        arrow = {None: "-->", "error": "==>"}.get(edge.severity, "-.->")
        note = f'|"{len(edge.violations)} {"forbidden" if edge.severity == "error" else "discouraged"}"|'
        lines.append(f"{ids[edge.from_]} {arrow}{note if edge.severity else ''} {ids[edge.to]}")
    lines += [f"linkStyle {i} stroke:{SEVERITIES[edge.severity]}" for i, edge in enumerate(drawn) if edge.severity]
    for name in sorted({_class(node) for node in graph.nodes}):
        colours = paint(name)
        lines.append(
            f"classDef {name} fill:{colours.fill},stroke:{colours.line},color:{EDGE if name == 'off' else INK}"
        )
    direction = "TB" if graph.view == "pipeline" or (graph.view == "components" and not graph.focus) else "LR"
    return "\n  ".join([f"flowchart {direction}", *lines])


def _class(node: Node) -> str:
    return "off" if node.runs is False else node.role


def _label(node: Node) -> str:
    lines = [f"{node.stage} · {node.label}" if node.stage else node.label]
    lines += [counted(node.passes, "pass", "passes")] if node.passes else []
    lines += [f"if {node.guard}"] if node.guard else []
    return "<br>".join(map(_escaped, lines))


def _escaped(content: str) -> str:
    """Mermaid reads HTML and Markdown in a label, so all but plain characters become its numeric entities."""
    return re.sub(r"[^A-Za-z0-9 ./·-]", lambda match: f"#{ord(match[0])};", printable(content))
