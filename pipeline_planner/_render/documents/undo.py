"""What an undo did, as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._render.documents.encoding import document


@document("undo")
@dataclass(frozen=True)
class UndoDocument:
    title: str
    paths: list[str]  # those that were restored
    already_restored: list[str]
