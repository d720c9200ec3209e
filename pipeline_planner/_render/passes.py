"""The list of passes."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from pipeline_planner._base.naming import counted
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._render.documents import document
from pipeline_planner._render.terminal import style, table

_LONGEST_SUMMARY = 72


@dataclass(frozen=True)
class PassEntry:
    name: str
    flag: str | None
    component: str
    summary: str
    path: str
    """Of its TableGen record, or of its class if it is written by hand."""
    line: int
    source: str | None
    hand_written: bool


@document("passes")
@dataclass(frozen=True)
class PassesDocument:
    passes: tuple[PassEntry, ...]


def pass_entry(found: Pass) -> PassEntry:
    path, line = found.definition
    return PassEntry(
        found.name,
        found.flag or None,
        found.component.name,
        found.summary,
        path,
        line,
        found.source,
        found.hand_written,
    )


def passes_document(passes: Iterable[Pass]) -> PassesDocument:
    return PassesDocument(tuple(map(pass_entry, passes)))


def passes_text(listing: PassesDocument) -> str:
    blocks = []
    for component, members in groupby(listing.passes, lambda entry: entry.component):
        rows = sorted((entry.flag or "(no flag)", entry.name, style(_cut(entry.summary), "dim")) for entry in members)
        blocks.append(f"{style(component, 'bold')} ({len(rows)})\n{table(rows, '  ')}")
    total = f"{counted(len(listing.passes), 'pass', 'passes')} in {counted(len(blocks), 'component')}."
    return "\n\n".join([*blocks, total if blocks else "No passes."])


def _cut(summary: str) -> str:
    return summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[: _LONGEST_SUMMARY - 3].rstrip()}..."
