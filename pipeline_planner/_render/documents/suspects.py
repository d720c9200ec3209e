"""The commits that may have caused a regression, as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._render.documents.encoding import document
from pipeline_planner._review.suspects.search import Search


@dataclass(frozen=True)
class SuspectEntry:
    commit: str
    title: str
    why: str
    """The weightiest of `changes`."""
    changes: tuple[str, ...]


@document("suspects")
@dataclass(frozen=True)
class SuspectsDocument:
    subject: str
    commits: int
    """How many the range holds."""
    suspects: tuple[SuspectEntry, ...]
    """The likeliest first."""
    reported_by: tuple[str, ...]
    """The passes of the command that report the error."""
    problems: tuple[str, ...]
    """What is wrong with the command or the error."""


def suspects_document(subject: str, search: Search) -> SuspectsDocument:
    entries = (
        SuspectEntry(commit, title, reasons[0].text, tuple(reason.text for reason in reasons))
        for commit, title, reasons in search.suspects
    )
    return SuspectsDocument(subject, search.commits, tuple(entries), search.reporters, search.problems)
