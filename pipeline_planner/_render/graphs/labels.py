"""Graphviz's HTML-like labels. Text from the tree enters them only through `text`."""

import html
import re
from collections.abc import Iterable

from pipeline_planner._base.locations import printable
from pipeline_planner._render.graphs.palette import FAINT_INK, INK

FONT = "DejaVu Sans"

_NOT_XML = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


def text(content: str, size: int = 12, colour: str = INK, bold: bool = False) -> str:
    # Graphviz expands \\N and \\G even here, and rejects an element with no content.
    escaped = html.escape(_NOT_XML.sub(" ", printable(content))).replace("\\", "\\\\") or " "
    return f'<font point-size="{size}" color="{colour}">{f"<b>{escaped}</b>" if bold else escaped}</font>'


def cell(content: str, **attributes: object) -> str:
    return f"<td{_attributes(attributes)}>{content}</td>"


def table(rows: Iterable[str], **attributes: object) -> str:
    """Writes an HTML-like table from rows of cells."""
    settings = {"border": 0, "cellborder": 0, "cellspacing": 0, "cellpadding": 1} | attributes
    body = "".join(f"<tr>{row}</tr>" for row in rows) or f"<tr>{cell('')}</tr>"
    return f"<table{_attributes(settings)}>{body}</table>"


def caption(title: str, legend: list[list[str]]) -> str:
    """The label of a whole graph: its title, then a row for each list of `legend_entry`s."""
    rows = ["".join(entries) for entries in legend]
    columns = 2 * max(map(len, legend), default=1)
    heading = cell(text(title, 18, bold=True), align="left", colspan=columns)
    return f"<{table([heading, *rows, cell('', height=10)], cellpadding=3)}>"


def legend_entry(symbol: str, meaning: str) -> str:
    return cell(symbol, align="right") + cell(text(f"{meaning}     ", 12, FAINT_INK), align="left")


def badge(content: str, colour: str) -> str:
    return table([cell(text(content, 11, "white", bold=True), width=16)], bgcolor=colour, style="rounded")


def swatch(fill: str, line: str) -> str:
    return _patch(18, 11, bgcolor=fill, border=1, color=line)


def line_sample(colour: str, thickness: int) -> str:
    return _patch(26, thickness, bgcolor=colour)


def _patch(width: int, height: int, **attributes: object) -> str:
    return table([cell("", width=width, height=height, fixedsize="true", **attributes)], cellpadding=0)


def _attributes(attributes: dict[str, object]) -> str:
    return "".join(f' {name}="{value}"' for name, value in attributes.items())
