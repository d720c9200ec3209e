"""A graph in each format that `planner graph` offers."""

from collections import defaultdict

from pipeline_planner._base.naming import counted
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.graphs.drawing import PICTURE_FORMATS, draw
from pipeline_planner._render.graphs.graph import Edge, Graph, describe_change
from pipeline_planner._render.graphs.mermaid import to_mermaid
from pipeline_planner._render.text.terminal import style, table, unstyled

FILE_TYPES = {f".{name}": name for name in (*PICTURE_FORMATS, "dot", "json", "mermaid")} | {
    ".gv": "dot",
    ".mmd": "mermaid",
}


def as_text(graph: Graph, format: str) -> str:
    if format == "dot":
        from pipeline_planner._render.graphs.dot import to_dot

        return to_dot(graph).rstrip()
    if format == "text":
        return _change_listing(graph) if graph.view == "plan" else _listing(graph)
    return to_json(graph) if format == "json" else to_mermaid(graph)


def as_file(graph: Graph, file_type: str) -> bytes:
    if file_type in PICTURE_FORMATS:
        from pipeline_planner._render.graphs.dot import to_dot

        return draw(to_dot(graph, may_be_matrix=True), file_type)
    return f"{unstyled(as_text(graph, file_type))}\n".encode()


def _listing(graph: Graph) -> str:
    labels = {node.id: node.label for node in graph.nodes}
    leaving: dict[str, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        if edge.kind == "uses" and not edge.implied:
            leaving[edge.from_].append(edge)
    rows = []
    for node in graph.nodes:
        targets = ", ".join(_target(labels[edge.to], edge) for edge in leaving[node.id])
        name = "  " * len(node.nests) + (f"{node.stage} {node.label}" if node.stage else node.label)
        passes = counted(node.passes, "pass", "passes") if node.passes else " / ".join(node.nests)
        passes = f"{node.order} in {node.pipeline}" if node.order else passes
        guard = f"{'off: ' if node.runs is False else ''}if {node.guard}" if node.guard else ""
        rows.append((name, style(passes, "dim"), f"-> {targets}" if targets else guard))
    left_out = "Edges that a longer path implies are left out. " if any(edge.implied for edge in graph.edges) else ""
    return "\n".join([style(graph.title, "bold"), table(rows, "  "), style(f"{left_out}--render draws this.", "dim")])


def _change_listing(graph: Graph) -> str:
    nodes = {node.id: node for node in graph.nodes}
    rows = []
    for old, new in ((nodes[edge.from_], nodes[edge.to]) for edge in graph.edges if edge.kind == "moves"):
        name = old.label if old.label == new.label else f"{old.label} -> {new.label}"
        rows.append((name, old.group if old.group == new.group else f"{old.group} -> {new.group}", new.note))
    others = (node for node in graph.nodes if node.group and node.change in ("added", "removed", "changed"))
    rows += [(node.label, node.group, node.note if node.change == "changed" else node.change) for node in others]
    edges = [(f"{edge.from_} -> {edge.to}", describe_change(edge)) for edge in graph.edges if edge.kind == "uses"]
    lines = [table(rows, "  "), table(edges, "  "), *(f"  {note}" for note in graph.notes)]
    return "\n".join([style(graph.title, "bold"), *filter(None, lines), style("--render draws this.", "dim")])


def _target(label: str, edge: Edge) -> str:
    if edge.severity == "error":
        return style(f"{label} (forbidden)", "red")
    return style(f"{label} (discouraged)", "yellow") if edge.severity else label
