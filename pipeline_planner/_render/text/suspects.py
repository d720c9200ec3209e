"""The commits that may have caused a regression, as text."""

from pipeline_planner._base.naming import counted, listed
from pipeline_planner._render.documents.suspects import SuspectsDocument
from pipeline_planner._render.text.sections import sentence_text
from pipeline_planner._render.text.terminal import style

_MOST_REASONS = 3


def suspects_text(found: SuspectsDocument) -> str:
    commits = counted(found.commits, "commit")
    if not found.suspects:
        return f"None of {commits} changed {found.subject}."
    lines = [f"{len(found.suspects)} of {commits} may have changed {found.subject}, the likeliest first."]
    if found.reported_by:
        lines.append(f"The error is from {listed(found.reported_by)}, so changes on the way there count most.")
    for suspect in found.suspects:
        lines += ["", f"{style(suspect.commit[:10], 'yellow')} {style(suspect.title, 'bold')}"]
        lines += (f"  {sentence_text(change)}" for change in suspect.changes[:_MOST_REASONS])
        if len(suspect.changes) > _MOST_REASONS:
            lines.append(style(f"  and {len(suspect.changes) - _MOST_REASONS} more", "dim"))
    return "\n".join(lines)
