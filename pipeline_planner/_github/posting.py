"""Brings a pull request's comments into line with a review.

Each attempt reads what is there and changes only what differs. So a second run, a force-push and a retry after a
request whose outcome is unknown are the same thing, and none of them posts anything twice.
"""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline_planner._base.naming import counted
from pipeline_planner._github.client import LONGEST_WAIT_SECONDS, Client, Interrupted, Rejected
from pipeline_planner._github.origin import ReviewContext
from pipeline_planner._render.documents.review import ReviewDocument
from pipeline_planner._render.text.review import comment_markdown, summary_markdown
from pipeline_planner._review.hunks import right_side, within_one_hunk
from pipeline_planner._review.remark import Remark

MOST_INLINE_COMMENTS = 30
_WORKFLOW_LOGIN = "github-actions[bot]"
# Long enough for a write that timed out at GitHub's front end to show in the listings.
_BACKOFF_SECONDS = (10, 20, 40)
_SUMMARY_MARKER = "<!-- pipeline-planner summary -->\n"
_FINDING_MARKER = re.compile(r"<!-- pipeline-planner finding (\w+) -->\n")


@dataclass
class Outcome:
    """What was done to the pull request."""

    pull_request: int
    skipped: str = ""
    """Why nothing was posted."""
    inline: int = 0
    """The findings that now have a comment on their line."""
    cleared: int = 0
    summary: str = "not needed"

    def __str__(self) -> str:
        done = f"{counted(self.inline, 'inline comment')}, {self.cleared} cleared, summary {self.summary}"
        return f"Pull request {self.pull_request}: {f'nothing posted, as {self.skipped}' if self.skipped else done}."


def post_review(client: Client, review: ReviewDocument, origin: ReviewContext, author: str | None = None) -> Outcome:
    """Post `review`. Only comments by `author`, by default the token's owner, are ever changed."""
    poster = _Poster(client, review, origin, author)
    for backoff in _BACKOFF_SECONDS:
        try:
            return poster.synchronise()
        except Interrupted as interruption:
            if interruption.retry_after > LONGEST_WAIT_SECONDS:
                raise
            time.sleep(max(backoff, interruption.retry_after))
    return poster.synchronise()


class _Poster:
    def __init__(self, client: Client, review: ReviewDocument, origin: ReviewContext, author: str | None) -> None:
        self._client = client
        self._review = review
        self._origin = origin
        self._author = author
        self._number = origin.pull_request_for(review.pull_request, review.head)
        self._outcome = Outcome(self._number)

    def synchronise(self) -> Outcome:
        pull = self._client.get(f"pulls/{self._number}")
        self._origin.confirm(pull)
        if pull["state"] != "open":
            return replace(self._outcome, skipped="it is closed")
        if pull["head"]["sha"] != self._review.head:
            return replace(self._outcome, skipped=f"the review is of {self._review.head}, which is not its head")
        self._author = self._author or self._client.login() or _WORKFLOW_LOGIN

        remarks = (*self._review.comments, *self._review.other_findings)
        commented = self._refresh_comments({remark.fingerprint: remark for remark in reversed(remarks)})
        commented |= self._add_comments(commented)
        self._outcome.inline = len(commented)
        self._write_summary(commented)
        return self._outcome

    def _refresh_comments(self, remarks: dict[str, Remark]) -> set[str]:
        """Update or clear our earlier comments, and return the fingerprints of those that still apply."""
        comments = list(self._client.pages(f"pulls/{self._number}/comments"))
        answered = {comment.get("in_reply_to_id") for comment in comments}
        kept: set[str] = set()
        for comment in self._own(comments):
            marker = _FINDING_MARKER.match(comment["body"])
            if not marker or comment.get("in_reply_to_id"):
                continue
            # An outdated comment has no line, and GitHub hides it. Its finding is posted anew, or goes in the summary.
            if marker[1] in remarks and marker[1] not in kept and comment.get("line") is not None:
                kept.add(marker[1])
                self._update_comment(comment, remarks[marker[1]])
            elif comment["id"] not in answered:
                self._change_comment("DELETE", comment)
                self._outcome.cleared += 1
        return kept

    def _update_comment(self, comment: dict[str, Any], remark: Remark) -> None:
        # A comment cannot be moved, and a suggestion on other lines than its own would replace the wrong text.
        place = comment["path"], comment.get("start_line") or comment.get("line"), comment.get("line")
        if place != (remark.path, *_lines(remark)):
            remark = replace(remark, suggestion=None)
        if (body := _body(remark)) != comment["body"]:
            self._change_comment("PATCH", comment, {"body": body})

    def _change_comment(self, method: str, comment: dict[str, Any], body: dict[str, str] | None = None) -> None:
        try:
            self._client.write(method, f"pulls/comments/{comment['id']}", body)
        except Rejected as rejection:
            if rejection.status != 404:  # someone has just deleted it
                raise

    def _add_comments(self, commented: set[str]) -> set[str]:
        """Post the comments that are missing, as one review, and return their fingerprints."""
        missing = [comment for comment in self._review.comments if comment.fingerprint not in commented]
        remarks = self._anchored(missing)[: max(0, MOST_INLINE_COMMENTS - len(commented))]
        if not remarks:
            return set()
        request = {
            "commit_id": self._review.head,
            "event": "COMMENT",
            "body": "pipeline-planner has comments on this change.",
            "comments": [_draft(remark) for remark in remarks],
        }
        try:
            self._client.write("POST", f"pulls/{self._number}/reviews", request)
        except Rejected as rejection:
            if rejection.status != 422:
                raise
            return set()  # GitHub does not say which anchor it disliked; the summary lists them all instead.
        return {remark.fingerprint for remark in remarks}

    def _anchored(self, remarks: Sequence[Remark]) -> list[Remark]:
        """Those that fit GitHub's own diff, which may differ from git's and leaves out large files."""
        if not remarks:
            return []
        files = self._client.pages(f"pulls/{self._number}/files")
        hunks = {file["filename"]: right_side(file.get("patch") or "") for file in files}
        anchored: dict[str, Remark] = {}
        for remark in remarks:
            for candidate in (remark, replace(remark, suggestion=None)):
                if within_one_hunk(hunks.get(remark.path, ()), *_lines(candidate)):
                    anchored.setdefault(remark.fingerprint, candidate)
        return list(anchored.values())

    def _write_summary(self, commented: set[str]) -> None:
        text = summary_markdown(self._review, commented)
        comments = self._own(self._client.pages(f"issues/{self._number}/comments"))
        earlier = next((comment for comment in comments if comment["body"].startswith(_SUMMARY_MARKER)), None)
        body = _SUMMARY_MARKER + (text or f"**pipeline-planner** has nothing to report at {self._review.head}.")
        if earlier is None:
            if text:
                self._outcome.summary = "posted"
                self._client.write("POST", f"issues/{self._number}/comments", {"body": body})
        elif earlier["body"] != body:
            self._outcome.summary = "updated"
            self._client.write("PATCH", f"issues/comments/{earlier['id']}", {"body": body})
        elif self._outcome.summary == "not needed":
            self._outcome.summary = "unchanged"

    def _own(self, comments: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        """Anyone can copy a marker, so the author counts too. A deleted account has no `user`."""
        return [comment for comment in comments if (comment["user"] or {}).get("login") == self._author]


def _lines(remark: Remark) -> tuple[int, int]:
    suggestion = remark.suggestion
    return (suggestion.first_line, suggestion.last_line) if suggestion else (remark.line, remark.line)


def _body(remark: Remark) -> str:
    return f"<!-- pipeline-planner finding {remark.fingerprint} -->\n{comment_markdown(remark)}"


def _draft(remark: Remark) -> dict[str, Any]:
    first, last = _lines(remark)
    start = {"start_line": first, "start_side": "RIGHT"} if first < last else {}
    return {"path": remark.path, "body": _body(remark), "line": last, "side": "RIGHT", **start}
