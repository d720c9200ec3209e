"""Changes the work tree all or nothing, and takes changes back.

Each tree has a journal: a directory, outside the tree, of records that hold every touched file before and after.
While files are being switched their record is named `pending.json`, and whoever finds one there restores its "before".
Renaming the record into the numbered history commits a change; renaming it back commits an undo.
"""

import base64
import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pipeline_planner._base.commands import command_line
from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.files import FileState, Owner, write_durably
from pipeline_planner._base.records import parse_json, read_bytes
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._source.transaction import Rewrite, Transaction, holds, prepare, switch, sync_directory

JOURNAL_VERSION = 1
MAX_HISTORY = 20


class Undone(NamedTuple):
    title: str
    restored: list[str]
    already_restored: list[str]


def apply_changes(root: Path, changes: ChangeSet, title: str) -> None:
    if not changes:
        return
    with _opened(root) as journal:
        transaction = prepare(journal.root, title, changes)
        try:
            journal.begin(transaction)
            switch(journal.root, transaction, "after")
            journal.commit()
        except OSError as error:
            raise InputError(f"cannot apply the change: {_cause(error)}; {journal.abandon()}") from error
        except KeyboardInterrupt:
            journal.abandon()
            raise


def undo(root: Path) -> Undone:
    """Takes back the last change that is not yet undone. If no file needs restoring, its record is kept."""
    with _opened(root) as journal:
        record = journal.last()
        transaction = _load(record)
        if edited := _edited(journal.root, transaction):
            reason = f'undoing "{transaction.title}" would overwrite later edits; set them aside first'
            raise Refusal(RefusalKind.STALE, reason, (f"{path} has changed since" for path in edited))
        done = [rewrite.path for rewrite in transaction.rewrites if holds(journal.root, rewrite, "before")]
        if not (due := [rewrite.path for rewrite in transaction.rewrites if rewrite.path not in done]):
            raise InputError(
                f'nothing to restore: the files are already as they were before "{transaction.title}". The record '
                f"is kept, in case the change is stashed or on a branch; `{command_line('undo', '--forget')}` drops it"
            )
        try:
            journal.reopen(record)
            switch(journal.root, transaction, "before")
            os.unlink(journal.pending)
        except OSError as error:
            raise InputError(f"cannot undo the change: {_cause(error)}; {journal.reinstate(done)}") from error
        except KeyboardInterrupt:
            journal.reinstate(done)
            raise
        return Undone(transaction.title, due, done)


def forget(root: Path) -> str:
    """Drops the record of the last change, so that the one before can be undone. Returns its title."""
    with _opened(root) as journal:
        record = journal.last()
        title = _load(record).title
        os.unlink(record)
        return title


def recover(root: Path) -> None:
    """Repairs what an interrupted run left. Costs one look at the disk when there is nothing to do."""
    if os.path.exists(_Journal(root).pending):
        with _opened(root):
            pass


class _Journal:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        self.directory = Path(home, "pipeline-planner", hashlib.sha256(os.fsencode(self.root)).hexdigest()[:24])
        self.pending = self.directory / "pending.json"

    def history(self) -> list[Path]:
        return sorted(record for record in self.directory.glob("*.json") if record.stem.isdecimal())

    def last(self) -> Path:
        if not (history := self.history()):
            raise InputError(f"nothing to undo: no change was applied to {self.root}")
        return history[-1]

    def begin(self, transaction: Transaction) -> None:
        draft = self.directory / "draft"
        draft.unlink(missing_ok=True)
        write_durably(draft, FileState(_dump(self.root, transaction), 0o600))
        self.reopen(draft)

    def reopen(self, record: Path) -> None:
        os.replace(record, self.pending)
        sync_directory(self.directory)

    def commit(self) -> None:
        history = self.history()
        os.replace(self.pending, self.directory / f"{int(history[-1].stem) + 1 if history else 1:08}.json")
        sync_directory(self.directory)
        with contextlib.suppress(OSError):
            for record in history[: 1 - MAX_HISTORY]:
                os.unlink(record)

    def roll_back(self) -> str:
        """Restores the pending record's files, and says what happened."""
        transaction = _load(self.pending)
        switch(self.root, transaction, "before")
        report = f'an earlier run was interrupted; the files are now as they were before "{transaction.title}"'
        if not (edited := _edited(self.root, transaction)):
            os.unlink(self.pending)
            return report
        kept = self.directory / f"interrupted-{self.pending.stat().st_mtime_ns}.json"
        os.replace(self.pending, kept)
        return f"{report}, except for {', '.join(edited)}, edited since; the earlier contents are in {kept}"

    def abandon(self) -> str:
        """Takes back an apply that failed, and says where that leaves the tree."""
        try:
            if self.pending.exists():
                self.roll_back()
        except OSError:
            return "the next run of planner restores the files"
        return "nothing was changed"

    def reinstate(self, untouched: Collection[str]) -> str:
        """Takes back an undo that failed, and says where that leaves the tree."""
        try:
            if self.pending.exists():
                switch(self.root, _load(self.pending), "after", leave=untouched)
                self.commit()
        except OSError:
            return "the next run of planner completes the undo"
        return "nothing was changed"


@contextlib.contextmanager
def _opened(root: Path) -> Iterator[_Journal]:
    """The tree's journal, locked, and with nothing pending."""
    from filelock import FileLock

    journal = _Journal(root)
    os.makedirs(journal.directory, mode=0o700, exist_ok=True)
    with FileLock(journal.directory / "lock"):
        if journal.pending.exists():
            try:
                print(f"planner: {journal.roll_back()}", file=sys.stderr)
            except OSError as error:
                raise InputError(f"cannot yet restore the files of an interrupted change: {_cause(error)}") from error
        yield journal


def _edited(root: Path, transaction: Transaction) -> list[str]:
    """The files that hold something that the record does not."""
    return [r.path for r in transaction.rewrites if not holds(root, r, "after") and not holds(root, r, "before")]


def _cause(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror)


def _dump(root: Path, transaction: Transaction) -> bytes:
    def stored(state: FileState | None) -> dict[str, object] | None:
        if state is None:
            return None
        return {"base64": base64.b64encode(state.data).decode(), "permissions": state.permissions, "owner": state.owner}

    record = {
        "version": JOURNAL_VERSION,
        "root": str(root),
        "title": transaction.title,
        "files": [{"path": r.path, "before": stored(r.before), "after": stored(r.after)} for r in transaction.rewrites],
        "new_directories": transaction.new_directories,
    }
    return json.dumps(record, indent=1).encode()


def _load(file: Path) -> Transaction:
    record = parse_json(str(file), read_bytes(file))
    try:
        if (version := record["version"]) != JOURNAL_VERSION:
            raise InputError(f"{file}: this release reads journals of version {JOURNAL_VERSION}, not {version}")
        rewrites = [Rewrite(str(f["path"]), _state(f["before"]), _state(f["after"])) for f in record["files"]]
        return Transaction(str(record["title"]), tuple(rewrites), tuple(map(str, record["new_directories"])))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file}: the record is damaged; delete it to go on without it") from error


def _state(stored: Any) -> FileState | None:
    if not stored:
        return None
    data, permissions = base64.b64decode(stored["base64"]), int(stored["permissions"])
    return FileState(data, permissions, Owner(*map(int, stored["owner"])) if stored.get("owner") else None)
