"""The list of passes, as text."""

from itertools import groupby

from pipeline_planner._base.naming import counted
from pipeline_planner._render.documents.passes import PassesDocument
from pipeline_planner._render.text.terminal import style, table

_LONGEST_SUMMARY = 72


def passes_text(listing: PassesDocument) -> str:
    blocks = []
    for component, members in groupby(listing.passes, lambda entry: entry.component):
        rows = sorted((entry.flag or "(no flag)", entry.name, style(_cut(entry.summary), "dim")) for entry in members)
        blocks.append(f"{style(component, 'bold')} ({len(rows)})\n{table(rows, '  ')}")
    total = f"{counted(len(listing.passes), 'pass', 'passes')} in {counted(len(blocks), 'component')}."
    return "\n\n".join([*blocks, total if blocks else "No passes."])


def _cut(summary: str) -> str:
    return summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[: _LONGEST_SUMMARY - 3].rstrip()}..."
