"""A review, as the JSON document that `planner post-review` reads."""

import re
from dataclasses import dataclass

from pipeline_planner._render.documents.encoding import document
from pipeline_planner._render.documents.sections import Section
from pipeline_planner._review.remark import Remark


@dataclass(frozen=True, kw_only=True)
class Comment(Remark):
    body: str
    """The comment's Markdown. If it holds a suggestion, it belongs on the lines of `suggestion`, which include
    `line`."""


@document("review")
@dataclass(frozen=True, kw_only=True)
class ReviewDocument:
    """What a change introduces. `summary` and each `body` are rendered from the other fields."""

    merge_base: str
    head: str
    pull_request: int | None
    summary: str
    """The Markdown of the whole review; empty when there is nothing to say."""
    comments: tuple[Comment, ...]
    other_findings: tuple[Remark, ...]
    """The findings on lines outside the diff."""
    fixed: int
    changes: tuple[Section, ...]

    def __post_init__(self) -> None:
        # These are the only fields that are posted without being quoted.
        fingerprints = (remark.fingerprint for remark in (*self.comments, *self.other_findings))
        if not all(re.fullmatch("[0-9a-f]{32,64}", text) for text in (self.merge_base, self.head, *fingerprints)):
            raise ValueError("commit ids and fingerprints must be 32 to 64 hexadecimal digits")
