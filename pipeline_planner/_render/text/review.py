"""A review as Markdown and text. Its document is filled here too, since that holds the Markdown."""

import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from pipeline_planner._base.naming import counted
from pipeline_planner._profiles.profile import CONFIG_FILE
from pipeline_planner._render.documents.review import Comment, ReviewDocument
from pipeline_planner._render.documents.sections import Section
from pipeline_planner._render.text.diff import notable_sections, unanalysed_sections
from pipeline_planner._render.text.findings import severity_text
from pipeline_planner._render.text.markdown import bullets, code, fenced, prose, shortened
from pipeline_planner._render.text.sections import sections_text, sentence_text
from pipeline_planner._review.remark import Remark
from pipeline_planner._review.review import Review
from pipeline_planner._rules.finding import SEVERITIES

# GitHub takes 65,536 characters in a body; the rest is left for the poster's marker.
_BODY_BYTES = 65_000
_SENTENCE_CHARACTERS = 1_000
_BLOCK_CHARACTERS = 4_000
_EVIDENCE_BYTES = 3_000
_SECTION_BYTES = 4_000


def review_document(review: Review, pull_request: int | None = None) -> ReviewDocument:
    comparison = review.comparison
    changes = notable_sections(comparison)
    if CONFIG_FILE in comparison.changed:
        changes.append(Section("Rules", (f"`{CONFIG_FILE}` changes. This review used the rules of the base.",)))
    # A moved submodule alone is no news to the one who moved it.
    if changes or review.inline or review.elsewhere or comparison.new_warnings():
        changes += unanalysed_sections(comparison)
    saved = ReviewDocument(
        merge_base=comparison.base,
        head=comparison.head,
        pull_request=pull_request,
        summary="",
        comments=tuple(Comment(**vars(remark), body=comment_markdown(remark)) for remark in review.inline),
        other_findings=review.elsewhere,
        fixed=review.fixed,
        changes=tuple(changes),
    )
    return replace(saved, summary=summary_markdown(saved, {remark.fingerprint for remark in review.inline}))


def review_markdown(review: ReviewDocument) -> str:
    """The summary and the inline comments as one page."""
    comments = (f"#### {_name(f'{comment.path}:{comment.line}')}\n\n{comment.body}" for comment in review.comments)
    return "\n\n---\n\n".join([review.summary, *comments])


def review_text(review: ReviewDocument) -> str:
    remarks = (*review.comments, *review.other_findings)
    blocks = [*map(_remark_text, remarks), sections_text(review.changes), _tally(remarks, review.fixed).capitalize()]
    return "\n\n".join(filter(None, blocks))


def comment_markdown(remark: Remark) -> str:
    blocks = [f"**{remark.severity.capitalize()}** ({_name(remark.rule)}): {_sentence(remark.message)}"]
    if remark.evidence:
        blocks.append(bullets([_sentence(line) for line in remark.evidence], _EVIDENCE_BYTES))
    if remark.suggestion and len(remark.suggestion.text) <= _BLOCK_CHARACTERS:
        blocks.append(fenced(remark.suggestion.text, "suggestion"))
    elif command := _requoted(remark.command):
        blocks += ["To fix it:", fenced(command, "sh")]
    return "\n\n".join(blocks)


def summary_markdown(review: ReviewDocument, commented: Collection[str]) -> str:
    """The summary, which lists each finding whose fingerprint is not in `commented`."""
    remarks = (*review.comments, *review.other_findings)
    if not remarks and not review.changes:
        return ""
    blocks = [f"**pipeline-planner** at {review.head}: {_tally(remarks, review.fixed)}"]
    if rest := [_finding_item(remark) for remark in remarks if remark.fingerprint not in commented]:
        blocks += ["**Findings without an inline comment**", bullets(rest, _BODY_BYTES // 2)]
    room = _BODY_BYTES - sum(len(block.encode()) + 2 for block in blocks) - 100
    for shown, section in enumerate(review.changes):
        items = bullets([_sentence(item) for item in section.items], _SECTION_BYTES)
        block = f"#### {prose(shortened(section.title, 100))}\n\n{items}"
        room -= len(block.encode()) + 2
        if room < 0:
            blocks.append(f"And {len(review.changes) - shown} more lists of changes.")
            break
        blocks.append(block)
    return "\n\n".join(blocks)


def _remark_text(remark: Remark) -> str:
    severity = severity_text(remark.severity)
    lines = [f"{remark.path}:{remark.line}: {severity} {sentence_text(remark.message)} [{remark.rule}]"]
    lines += map(sentence_text, remark.evidence)
    if suggestion := remark.suggestion:
        first, last = suggestion.first_line, suggestion.last_line
        place = f"line {first}" if first == last else f"lines {first} to {last}"
        lines += [f"fix: replace {place} with" if suggestion.text else f"fix: delete {place}"]
        lines += (f"  {line}" for line in suggestion.text.splitlines())
    elif remark.command:
        lines.append(f"fix: {remark.command}")
    return "\n  ".join(lines)


def _tally(remarks: Sequence[Remark], fixed: int) -> str:
    counts = Counter(remark.severity for remark in remarks)
    new = [counted(counts[kind], f"new {kind}") for kind in SEVERITIES if counts[kind]]
    return f"{', '.join(new) or 'no new findings'}{f'; {fixed} fixed' if fixed else ''}."


def _finding_item(remark: Remark) -> str:
    place = _name(f"{remark.path}:{remark.line}")
    item = f"{remark.severity} ({_name(remark.rule)}) at {place}: {_sentence(remark.message)}"
    command = _requoted(remark.command)
    return f"{item} To fix it: {code(command)}" if command else item


def _requoted(command: str | None) -> str | None:
    """The command, if it is one call of the planner. Readers will paste it, and a saved review may be forged."""
    try:
        words = shlex.split(command or "")
    except ValueError:
        return None
    joined = shlex.join(words)
    return joined if words[:1] == ["planner"] and joined.isprintable() and len(joined) <= _BLOCK_CHARACTERS else None


def _name(text: str) -> str:
    return code(shortened(text, _SENTENCE_CHARACTERS))


def _sentence(text: str) -> str:
    return prose(shortened(text, _SENTENCE_CHARACTERS))
