"""The list of passes, as a JSON document."""

from collections.abc import Iterable
from dataclasses import dataclass

from pipeline_planner._model.passes.index import Pass
from pipeline_planner._render.documents.encoding import document


@dataclass(frozen=True)
class PassEntry:
    name: str
    flag: str | None
    component: str
    summary: str
    path: str
    """The file of its TableGen record, or of its class if it is written by hand."""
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
