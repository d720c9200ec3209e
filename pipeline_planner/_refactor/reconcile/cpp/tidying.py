"""Deletes the banners and namespaces that a change has left with nothing in them, and keeps file titles true."""

import posixpath
from collections.abc import Iterator

from pipeline_planner._base.locations import Span, decode, encode, whole_lines
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.cpp.new_files import TITLE, title_line
from pipeline_planner._syntax.cpp.edits.declarations import empty_banners, empty_lint_regions
from pipeline_planner._syntax.cpp.text import with_blank_line

# A banner can be all that is left in a namespace, and a namespace all that is left under a banner.
_ROUNDS = 3


def delete_emptied_frames(draft: Draft) -> None:
    """What was empty before the change stays."""
    for _ in range(_ROUNDS):
        paths = [path for path in draft.changes().written if path in scans(draft.project)]
        found = {path: spans for path in paths if (spans := list(_emptied(draft, path)))}
        for path, spans in found.items():
            draft.edit(path, [Edit(*with_blank_line(draft.text(path), span)) for span in spans])
        if not found:
            return


def retitle_renamed_files(draft: Draft) -> None:
    """Updates the name in LLVM's first line, `//===- Name.cpp - What it is ---===//`."""
    for old, new in draft.changes().moves.items():
        names = posixpath.basename(old), posixpath.basename(new)
        if (
            names[0] != names[1]
            and (found := TITLE.match(draft.text(new)))
            and decode(found["name"] or b"") == names[0]
        ):
            draft.edit(new, [Edit(*found.span(), encode(title_line(found, names[1], decode(found["about"]))))])


def _emptied(draft: Draft, path: str) -> Iterator[Span]:
    for span in _empty_frames(draft.project, path):
        origin = draft.text(path).origin_of(span.start)
        if origin and all(old.start != origin.offset for old in _empty_frames(draft.base, origin.path)):
            yield span


def _empty_frames(project: Project, path: str) -> list[Span]:
    data, blocks = project.read(path), outline(project, path).namespaces
    empty = (Span(block.opening.start, block.closing + 1) for block in blocks if not block.body.of(data).strip())
    return [*empty_banners(data), *empty_lint_regions(data), *(whole_lines(data, span) for span in empty)]
