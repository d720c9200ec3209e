"""A plan as a series for `git am`: one commit for each of its parts."""

import base64
import textwrap
from email.header import Header
from email.utils import formataddr, parseaddr
from pathlib import Path

from pipeline_planner._base.locations import decode, printable
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._source.git import GitError, git

# git's own fixed first line, by which mail tools recognise a patch.
_SEPARATOR = f"From {'0' * 40} Mon Sep 17 00:00:00 2001"
_UNKNOWN_AUTHOR = "pipeline-planner <pipeline-planner@localhost>"
_MESSAGE_WIDTH = 72


def mailbox(plan: Plan, author: str) -> bytes:
    parts = [part for part in plan.parts or [plan] if part.changes]
    return b"".join(_mail(part, f"[PATCH {n}/{len(parts)}]", author) for n, part in enumerate(parts, 1))


def configured_author(root: Path) -> str:
    """Returns the author whom git would credit with a commit in this tree."""
    try:
        identity = printable(decode(git(root, "var", "GIT_AUTHOR_IDENT")))
    except GitError:
        return _UNKNOWN_AUTHOR
    name, _, rest = identity.partition(" <")
    address = rest.partition(">")[0]
    return formataddr((name, address)) if address.isascii() and parseaddr(address)[1] else _UNKNOWN_AUTHOR


def _mail(plan: Plan, tag: str, author: str) -> bytes:
    subject = " ".join(printable(f"{tag} {plan.title}").split())
    body = printable(_message(plan)).encode() + b"\n---\n" + git_patch(plan.changes)
    # `git am` drops the carriage returns of a mail's own lines, so a patch that has some travels encoded.
    encoded = b"\r" in body
    headers = [
        _SEPARATOR,
        f"From: {author}",
        f"Subject: {subject if subject.isascii() else Header(subject, 'utf-8').encode()}",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=UTF-8",
        f"Content-Transfer-Encoding: {'base64' if encoded else '8bit'}",
    ]
    return "\n".join([*headers, "", ""]).encode() + (base64.encodebytes(body) if encoded else body) + b"\n"


def _message(plan: Plan) -> str:
    """Writes a plan's commit message. Every line is a bullet or indented, so that none can be taken for a header or for
    the start of the patch."""
    steps = [f"{step.what.rstrip('.')}. {step.why[:1].upper()}{step.why[1:]}" for step in plan.steps]
    renames = [f"The flag {old} is now {new}." for old, new in plan.renamed_flags.items()]
    paragraphs = ("\n".join(map(_bullet, items)) for items in (steps, [*plan.effects, *renames]) if items)
    return "\n\n".join(paragraphs)


def _bullet(text: str) -> str:
    return textwrap.fill(
        text,
        _MESSAGE_WIDTH,
        initial_indent="* ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
