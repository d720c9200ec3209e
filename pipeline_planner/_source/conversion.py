"""Asks git what it would store for a file, which line-end conversion makes differ from the bytes on disk."""

import io
import os
import tempfile
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pipeline_planner._base.locations import decode
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._edits.patch import quoted_path
from pipeline_planner._source.git import configured, git, is_in_repository

# Windows takes 32,767 characters in a command line.
_PATHS_PER_CALL = 100


class BlobConverter:
    """Converts the files of one work tree as `git add` would, and writes nothing into the repository."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stored_with_crlf: set[str] = set()

    def ids(self, paths: Collection[str]) -> dict[str, str]:
        """The blob id of each file on disk."""
        # git takes these paths from the top of the repository, which may be above the root.
        names = b"".join(quoted_path((self._root / path).absolute().as_posix()) + b"\n" for path in paths)
        listing = git(self._root, "hash-object", "--stdin-paths", stdin=names, settings=self._settings)
        return dict(zip(paths, decode(listing).split(), strict=True))

    def changes(self, changes: ChangeSet) -> ChangeSet:
        """The changes between blobs, which is what a patch must hold. The steps of a series are given in order."""
        sides = [side for c in changes for side in ((c.old_path, c.before), (c.new_path, c.after))]
        # No other text is changed by the attributes `text`, `eol` and `ident`, or by core.autocrlf.
        due = [(path, data) for path, data in sides if path and (b"\r\n" in data or b"$Id:" in data)]
        if not due or not is_in_repository(self._root):
            return changes
        self._stored_with_crlf |= self._with_crlf_in_index(path for path, _ in due)
        self._stored_with_crlf.update([new for old, new in changes.moves.items() if old in self._stored_with_crlf])
        blobs = self._blobs([(path, data) for path, data in due if path not in self._stored_with_crlf])
        return ChangeSet(
            replace(
                change,
                before=blobs.get((change.old_path, change.before), change.before),
                after=blobs.get((change.new_path, change.after), change.after),
            )
            for change in changes
        )

    def _with_crlf_in_index(self, paths: Iterable[str]) -> set[str]:
        """`git add` converts no file whose blob already has CRLF, but `git hash-object` would."""
        names = sorted(set(paths))
        found: set[str] = set()
        for start in range(0, len(names), _PATHS_PER_CALL):
            batch = (f":(literal){name}" for name in names[start : start + _PATHS_PER_CALL])
            listing = decode(git(self._root, "ls-files", "-z", "--eol", "--", *batch)).split("\0")
            found |= {line.partition("\t")[2] for line in listing if line.startswith(("i/crlf", "i/mixed"))}
        return found

    @cached_property
    def _settings(self) -> dict[str, str]:
        """Switches off the filters, since those are programs and reading a tree starts none."""
        drivers = {key.rpartition(".")[0] for key in configured(self._root, r"^filter\.")}
        off = {"clean": "", "process": "", "required": "false"}
        return {"core.safecrlf": "false"} | {f"{d}.{key}": value for d in sorted(drivers) for key, value in off.items()}

    def _blobs(self, files: Iterable[tuple[str, bytes]]) -> dict[tuple[str | None, bytes], bytes]:
        with tempfile.TemporaryDirectory(prefix="planner-") as scratch:
            elsewhere = {"GIT_OBJECT_DIRECTORY": os.path.abspath(scratch)}

            def run(*args: str, stdin: bytes) -> bytes:
                return git(self._root, *args, stdin=stdin, settings=self._settings, environment=elsewhere)

            ids = {file: run("hash-object", "-w", "--stdin", f"--path={file[0]}", stdin=file[1]) for file in files}
            answers = io.BytesIO(run("cat-file", "--batch", stdin=b"".join(ids.values())))
        return {file: answers.read(int(answers.readline().split()[2]) + 1)[:-1] for file in ids}
