"""Reads blobs from git, and fetches those that a partial clone lacks."""

import atexit
import contextlib
import os
import posixpath
import stat
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._base.paths import BINARY_SUFFIXES
from pipeline_planner._source.git import GIT_COMMAND, GitError, configured, git, git_environment
from pipeline_planner._source.source import MAX_FILE_BYTES, FileTooLarge, KeptContents, blob_id

LINK_MODE = "120000"
# The request that git itself makes for a missing object.
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")


class TreeEntry(NamedTuple):
    """A file in a commit or in the index."""

    mode: str
    id: str

    @classmethod
    def parse(cls, line: str) -> "TreeEntry":
        """Reads the start of a line of `git ls-files --stage`."""
        return cls(*line.split()[:2])

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Blobs:
    """The contents of some entries of a commit. In a partial clone, the first read fetches them all but the binary."""

    def __init__(self, root: Path, commit: str, entries: Mapping[str, TreeEntry]) -> None:
        self._root = root
        self._commit = commit
        self._entries = entries
        self._is_fetched = False

    def read(self, entry: TreeEntry, path: str) -> bytes:
        if not self._is_fetched:
            fetch_missing(self._root, ("--no-walk", self._commit), self._text_ids)
            self._is_fetched = True
        kept = _kept(self._root)
        if entry.id in kept:
            return kept[entry.id]
        return kept.keep(entry.id, self._checked_out(entry, path) or _reader(self._root).read(entry.id, path))

    def _checked_out(self, entry: TreeEntry, path: str) -> bytes | None:
        """The work tree's file if it is this very blob, as most are. Hashing it is much quicker than asking git."""
        with contextlib.suppress(OSError):
            status = os.lstat(file := f"{self._root}/{path}")
            if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
                with open(file, "rb", buffering=0) as opened:
                    return data if blob_id(data := opened.read()) == entry.id else None
        return None

    def link_target(self, path: str) -> str:
        """The path that a symbolic link leads to."""
        link = decode(self.read(self._entries[path], path))
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))

    def _text_ids(self) -> Iterable[str]:
        return (entry.id for path, entry in self._entries.items() if not path.endswith(BINARY_SUFFIXES))


def fetch_missing(root: Path, revisions: tuple[str, ...], wanted: Callable[[], Iterable[str]] | None = None) -> None:
    """Fetches in one request the objects of `revisions`, as `git rev-list` takes them, that a partial clone lacks.

    Left to itself, git makes a request for each. `wanted` gives the ids to keep to.
    """

    def missing() -> list[str]:
        listing = git(root, "rev-list", "--objects", "--missing=print", "--no-object-names", *revisions, "--")
        lacking = {line[1:] for line in decode(listing).split() if line.startswith("?")}
        return sorted(lacking.intersection(wanted()) if wanted else lacking)

    if not (remotes := _promisor_remotes(root)) or not missing():
        return
    from filelock import FileLock

    # A forked worker may need the same objects at the same time.
    with FileLock(root / decode(git(root, "rev-parse", "--git-path", "planner-fetch.lock")).strip()):
        failure = None
        for remote in remotes:
            if not (ids := missing()):
                return
            try:
                settings = {"fetch.negotiationAlgorithm": "noop"}
                git(root, *_FETCH, "--stdin", "--", remote, stdin="\n".join([*ids, ""]).encode(), settings=settings)
                return
            except GitError as error:
                failure = error
        raise GitError(f"this partial clone lacks files that are needed, and cannot fetch them: {failure}")


@cache
def _promisor_remotes(root: Path) -> list[str]:
    settings = configured(root, r"^(remote\..*\.promisor|extensions\.partialclone)$")
    first = settings.pop("extensions.partialclone", None)
    names = (key.removeprefix("remote.").removesuffix(".promisor") for key, on in settings.items() if on != "false")
    return list(dict.fromkeys(filter(None, (first, *names))))


class _ObjectReader:
    """One `git cat-file` for all the revisions of a repository."""

    def __init__(self, root: Path) -> None:
        command = [*GIT_COMMAND, "cat-file", "--batch"]
        self._git = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=git_environment()
        )
        self._lock = threading.Lock()
        atexit.register(self._git.communicate)

    def read(self, object_id: str, path: str) -> bytes:
        requests, answers = self._git.stdin, self._git.stdout
        assert requests and answers
        with self._lock:
            with contextlib.suppress(OSError):  # git has stopped, and said why
                os.write(requests.fileno(), f"{object_id}\n".encode())
            header = answers.readline().split()
            if len(header) != 3:
                # Going on without the file would give a wrong answer, and the cache would keep it under this id.
                raise GitError(f"{path}: git cannot read its object {object_id}")
            if (size := int(header[2])) <= MAX_FILE_BYTES:
                data = answers.read(size)
                if not answers.read(1):
                    raise GitError(f"{path}: git stopped while reading its object {object_id}")
                return data
            for start in range(0, size + 1, MAX_FILE_BYTES):
                answers.read(min(MAX_FILE_BYTES, size + 1 - start))
            raise FileTooLarge(path, size)


@cache
def _reader(root: Path) -> _ObjectReader:
    return _ObjectReader(root)


@cache
def _kept(_root: Path) -> KeptContents:
    return KeptContents()


# A forked process would otherwise share its parent's pipes to git.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reader.cache_clear)
