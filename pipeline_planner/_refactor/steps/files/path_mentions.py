"""Rewrites the paths of moved files and directories wherever the repository's text names them."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from pipeline_planner._base.locations import Span, decode, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.file_kinds import BUILD_FILES, GENERATED_SUFFIX
from pipeline_planner._model.flags.mentions import own_files
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._source.source import UnreadableFile

_PATH = re.compile(rb"(?<![\w.+-])[\w.+-]*\w(?:/+[\w.+-]*\w)*|(?<![\w.+-])(?:\.\.?/)+[\w./+-]*\w")
# What stands for the file's own directory: lit's %p and %S, and CMake's variables.
_OWN_DIRECTORY = re.compile(rb"(?:%[pS]|\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\})/$")
_LINK_TO_A_REVISION = re.compile(r"/(?:blob|tree|raw)/(?!main/|master/)")


def follow_paths(draft: Draft, moves: Mapping[str, str]) -> None:
    """`moves` gives the new path of each moved file or directory. Includes, and the entries of a build file's lists,
    are left to `reconcile`."""
    is_history, moved = draft.base.profile.table(Lifecycle).is_history, set(draft.changes().moves.values())
    names = [encode(posixpath.basename(old)) for old in moves]
    edits = {}
    for path in (path for path in own_files(draft.project) if not is_history(path)):
        try:
            data = draft.project.read(path)
        except UnreadableFile:
            continue
        if (path in moved or any(name in data for name in names)) and b"\0" not in data:
            edits[path] = list(_edits(draft, path, moves))
    for path, found in edits.items():
        draft.edit(path, found)
    if edited := [draft.base.profile.short(path) for path, found in edits.items() if found]:
        draft.step(f"Update the paths in {listed(edited, most=6)}", "they name what moved")


def _edits(draft: Draft, path: str, moves: Mapping[str, str]) -> Iterator[Edit]:
    data, found = draft.text(path), scans(draft.project).get(path)
    includes = [i.span for i in (found.includes if found else ()) if not i.spelled.endswith(GENERATED_SUFFIX)]
    is_build_file = posixpath.basename(path) in BUILD_FILES
    # A single file's entries in build files are the business of the repair.
    followed = {old: new for old, new in moves.items() if not (is_build_file and old in draft.base)}
    for word in _PATH.finditer(data):
        start = word.start() + 2 * (data[word.start() - 1 : word.start() + 2] in (b"%p/", b"%S/"))
        spelled = decode(data[start : word.end()])
        if data.origin_of(start) is None or any(span.covers(start) for span in includes):
            continue
        is_beside = bool(_OWN_DIRECTORY.search(data, max(start - 40, 0), start))
        new = _relative(draft, path, spelled, followed, is_beside) or (
            None if is_beside else _rooted(draft, spelled, followed)
        )
        if new and new != spelled:
            yield _keeping_width(data, Span(start, word.end()), encode(new))


def _relative(draft: Draft, path: str, spelled: str, moves: Mapping[str, str], is_beside: bool) -> str | None:
    """The new spelling of a path that starts at the file's own directory."""
    old_path = draft.old_path(path) or path
    target = posixpath.normpath(posixpath.join(posixpath.dirname(old_path), spelled))
    # A single word that happens to be the name of a directory is seldom a path.
    if target not in draft.base and not ("/" in spelled and draft.base.is_directory(target)):
        return None
    new, here = _followed(target, moves), posixpath.dirname(path)
    if "/" not in spelled and not is_beside and not path.endswith(".md"):
        # In a comment, a file's name alone is enough.
        return posixpath.basename(new)
    is_unchanged = posixpath.normpath(posixpath.join(here, spelled)) == new
    return spelled if is_unchanged else posixpath.relpath(new, here or ".")


def _rooted(draft: Draft, spelled: str, moves: Mapping[str, str]) -> str | None:
    """The new spelling of a path that starts at the repository's root, the source root or an include directory. What
    stands before a path from the repository's root, as in a link, is kept."""
    tree = draft.base.profile.tree
    if _LINK_TO_A_REVISION.search(spelled):
        return None
    for root in dict.fromkeys(("", *tree.include_dirs, tree.source_root)):
        prefix = posixpath.join(root, "") if root not in ("", ".") else ""
        for old, new in ((old, new) for old, new in moves.items() if old.startswith(prefix)):
            short = old.removeprefix(prefix)
            lead = "" if prefix else "(?:.*/)?"
            found = re.fullmatch(rf"({lead}){re.escape(short)}(/.*)?", spelled) if short in spelled else None
            if found and ("/" in short or (found[2] and f"{old}{found[2]}" in draft.base)):
                return f"{found[1]}{new.removeprefix(prefix)}{found[2] or ''}"
    return None


def _followed(path: str, moves: Mapping[str, str]) -> str:
    inside = (new + path.removeprefix(old) for old, new in moves.items() if f"{path}/".startswith(f"{old}/"))
    return next(inside, path)


def _keeping_width(data: bytes, span: Span, text: bytes) -> Edit:
    """A line of a banner is padded to the width of its box."""
    padding = re.compile(rb" +(?=#\r?\n)| -{3,}(?=[=*])").match(data, span.end)
    if not padding:
        return Edit(*span, text)
    fill = padding[0][-1:]
    return Edit(span.start, padding.end(), (text + b" ").ljust(padding.end() - span.start, fill))
