"""The commits that may have caused a regression."""

from dataclasses import dataclass

from pipeline_planner._base.naming import counted
from pipeline_planner._render.documents import document
from pipeline_planner._render.sections import sentence_text
from pipeline_planner._render.terminal import style
from pipeline_planner._review.suspects.search import Search

_MOST_REASONS = 3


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


def suspects_document(subject: str, search: Search) -> SuspectsDocument:
    entries = (
        SuspectEntry(commit, title, reasons[0].text, tuple(reason.text for reason in reasons))
        for commit, title, reasons in search.suspects
    )
    return SuspectsDocument(subject, search.commits, tuple(entries))


def suspects_text(found: SuspectsDocument) -> str:
    commits = counted(found.commits, "commit")
    if not found.suspects:
        return f"None of {commits} changed {found.subject}."
    lines = [f"{len(found.suspects)} of {commits} may have changed {found.subject}, the likeliest first."]
    for suspect in found.suspects:
        lines += ["", f"{style(suspect.commit[:10], 'yellow')} {style(suspect.title, 'bold')}"]
        lines += (f"  {sentence_text(change)}" for change in suspect.changes[:_MOST_REASONS])
        if len(suspect.changes) > _MOST_REASONS:
            lines.append(style(f"  and {len(suspect.changes) - _MOST_REASONS} more", "dim"))
    return "\n".join(lines)
