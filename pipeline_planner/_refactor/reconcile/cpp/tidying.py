"""Deletes the banners and namespaces that a change has left with nothing in them, and keeps file titles true.

A banner whose whole section has moved to one place goes with it.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from pipeline_planner._base.locations import Span, decode, encode, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.cpp.new_files import TITLE, title_line
from pipeline_planner._syntax.cpp.edits.declarations import banners, empty_banners, empty_lint_regions
from pipeline_planner._syntax.cpp.text import with_blank_line

# A banner can be all that is left in a namespace, and a namespace all that is left under a banner.
_ROUNDS = 3


def delete_emptied_frames(draft: Draft) -> None:
    """What was empty before the change stays."""
    for _ in range(_ROUNDS):
        paths = [path for path in draft.changes().written if path in scans(draft.project)]
        found = {path: spans for path in paths if (spans := list(_emptied(draft, path)))}
        edits = defaultdict(list)
        for path, span in ((path, span) for path, spans in found.items() for span in spans):
            edits[path].append(Edit(*with_blank_line(draft.text(path), span)))
            if place := _moved_section(draft, path, span, paths):
                edits[place[0]].append(insertion(place[1], draft.excerpt(path, span)))
        for path, file_edits in edits.items():
            draft.edit(path, file_edits)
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


def _moved_section(draft: Draft, path: str, banner: Span, written: list[str]) -> tuple[str, int] | None:
    """Where the code that stood under a banner now starts, if no other code would come under the banner there."""
    origin = draft.text(path).origin_of(banner.start)
    if origin is None or banner not in banners(draft.text(path)):
        return None
    following = (each.start for each in banners(draft.base.read(origin.path)) if each.start > origin.offset)
    section = Span(origin.offset, next(following, len(draft.base.read(origin.path))))
    for other in (each for each in written if each.endswith(HEADER_SUFFIXES) == path.endswith(HEADER_SUFFIXES)):
        text, found = draft.text(other), outline(draft.project, other)
        origins = {each: text.origin_of(each.name_offset) for each in found.declarations}
        own = [each for each, at in origins.items() if at and at.path == origin.path and section.covers(at.offset)]
        if own and other != path and text.find(banner.of(draft.text(path)).strip()) < 0:
            end = next((each.start for each in banners(text) if each.start > own[0].span.start), len(text))
            under = (at for each, at in origins.items() if own[0].span.start <= each.span.start < end)
            if all(at and at.path == origin.path and at.offset > origin.offset for at in under):
                blocks = (n.opening.start for n in found.namespaces if n.anonymous and n.body.covers(own[0].span.start))
                return other, min([own[0].extent.start, *blocks])
    return None


def _empty_frames(project: Project, path: str) -> list[Span]:
    data, blocks = project.read(path), outline(project, path).namespaces
    empty = (Span(block.opening.start, block.closing + 1) for block in blocks if not block.body.of(data).strip())
    return [*empty_banners(data), *empty_lint_regions(data), *(whole_lines(data, span) for span in empty)]
