"""Takes a set of files from one state to another, in a way that can be repeated or reversed after any failure."""

import contextlib
import os
import stat
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.files import FileState, default_permissions, make_directories, owner_for, write_durably
from pipeline_planner._edits.changes import EXECUTABLE_FILE, ChangeSet
from pipeline_planner._source.sparse import require_checked_out

Side = Literal["before", "after"]


class Rewrite(NamedTuple):
    """One path, with links resolved. On a side that is None there is no file."""

    path: str
    before: FileState | None
    after: FileState | None

    def state(self, side: Side) -> FileState | None:
        return self.before if side == "before" else self.after


class Transaction(NamedTuple):
    title: str
    rewrites: tuple[Rewrite, ...]
    new_directories: tuple[str, ...]


def prepare(root: Path, title: str, changes: ChangeSet) -> Transaction:
    """Refuses changes that were made for other contents, or that would write outside the tree."""
    real = {path: _inside(root, path) for path in changes.paths}
    require_checked_out(root, {*real, *real.values()})
    _refuse_moved_links(root, changes)
    expected = {change.old_path: change.before for change in changes if change.old_path}
    refuse_stale(filter(None, (_difference(root, path, expected.get(path)) for path in sorted(real))))

    before = {
        path: FileState(data, stat.S_IMODE((root / path).stat().st_mode), owner_for(root / path))
        for path, data in expected.items()
    }
    after = {
        path: before[change.old_path]._replace(data=change.after)
        if change.old_path
        else FileState(change.after, default_permissions(change.mode == EXECUTABLE_FILE))
        for path, change in changes.written.items()
    }
    rewrites: dict[str, Rewrite] = {}
    for path in sorted(real):
        rewrite = Rewrite(real[path], before.get(path), after.get(path))
        if rewrites.setdefault(rewrite.path, rewrite) != rewrite:
            raise Refusal(RefusalKind.CONFLICT, f"the plan changes {rewrite.path} in two ways, through a symbolic link")
    parents = {parent for path in rewrites for parent in Path(path).parents}
    missing = sorted(parent.as_posix() for parent in parents if not (root / parent).exists())
    return Transaction(title, tuple(rewrites.values()), tuple(missing))


def refuse_stale(differences: Iterable[str]) -> None:
    if evidence := list(differences):
        reason = "files have changed since the plan was made; run the refactoring again"
        raise Refusal(RefusalKind.STALE, reason, evidence)


def holds(root: Path, rewrite: Rewrite, side: Side) -> bool:
    """Whether the file on disk is as `side` has it."""
    state = rewrite.state(side)
    unlinked = os.path.realpath(root / rewrite.path) == str(root / rewrite.path)
    return unlinked and _difference(root, rewrite.path, state.data if state else None) is None


def switch(root: Path, transaction: Transaction, side: Side, leave: Collection[str] = ()) -> None:
    """Brings each file that is on the other side to `side`, but not those in `leave` or on neither side.

    All new contents are on disk before the first file is replaced, so a full disk stops it while nothing has changed.
    """
    other: Side = "after" if side == "before" else "before"
    staging = {r: (root / r.path).with_name(f".planner-{n}.tmp") for n, r in enumerate(transaction.rewrites)}
    for leftover in filter(os.path.lexists, staging.values()):
        os.unlink(leftover)
    due = [rewrite for rewrite in transaction.rewrites if rewrite.path not in leave and holds(root, rewrite, other)]
    for rewrite in due:
        if state := rewrite.state(side):
            make_directories(staging[rewrite].parent)
            write_durably(staging[rewrite], state._replace(owner=state.owner or owner_for(root / rewrite.path)))
    for rewrite in due:
        if rewrite.state(side):
            os.replace(staging[rewrite], root / rewrite.path)
        else:
            os.unlink(root / rewrite.path)
    _remove_empty_directories(root, transaction, side)
    for directory in {path.parent for path in staging.values()}:
        sync_directory(directory)


def sync_directory(directory: Path) -> None:
    """Makes renames survive a power cut, where the directory still exists and its file system can."""
    with contextlib.suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_empty_directories(root: Path, transaction: Transaction, side: Side) -> None:
    """Going forward, those that the change emptied, as `git apply` does; going back, those that it made."""
    if side == "before":
        candidates = set(map(Path, transaction.new_directories))
    else:
        candidates = {parent for r in transaction.rewrites if r.after is None for parent in Path(r.path).parents[:-1]}
    for directory in sorted(candidates, reverse=True):
        with contextlib.suppress(OSError):
            if not (root / directory).samefile(os.curdir):
                os.rmdir(root / directory)


def _inside(root: Path, path: str) -> str:
    real = Path(os.path.realpath(root / path))
    if root not in real.parents or ".git" in map(str.casefold, real.relative_to(root).parts):
        raise InputError(f"{path} is {real}, which is outside the work tree at {root}; nothing was changed")
    return real.relative_to(root).as_posix()


def _refuse_moved_links(root: Path, changes: ChangeSet) -> None:
    leaving = (change.old_path for change in changes if change.old_path and change.old_path != change.new_path)
    if links := [path for path in leaving if (root / path).is_symlink()]:
        raise Refusal(RefusalKind.UNSUPPORTED, "the plan moves or deletes a symbolic link", links)


def _difference(root: Path, path: str, expected: bytes | None) -> str | None:
    file = root / path
    if expected is None:
        return f"{path} already exists" if os.path.lexists(file) else None
    if not file.is_file():
        return f"{path} is gone"
    return None if file.stat().st_size == len(expected) and file.read_bytes() == expected else f"{path} was edited"
