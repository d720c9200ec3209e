"""The files on disk, committed or not."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from pipeline_planner._base.locations import decode
from pipeline_planner._edits.changes import EXECUTABLE_FILE, REGULAR_FILE
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.git import GitError, git
from pipeline_planner._source.source import MAX_FILE_BYTES, FileTooLarge, Source, UnreadableFile, blob_id

# A directory that holds one of these is another repository, a build or a virtual environment.
_FOREIGN_MARKERS = frozenset({".git", "CMakeCache.txt", "build.ninja", "pyvenv.cfg", "CACHEDIR.TAG"})
# A file this young could change again without its time stamp changing.
_SETTLED_AFTER_NS = 2 * 10**9

_Stamp = tuple[int, int, int, int]


class WorkTree(Source):
    def __init__(self, root: Path, cache: Cache) -> None:
        self.root = root
        self._cache = cache
        self._prefix = f"{root}{os.sep}"
        self._ids: dict[str, str] = {}

    @cached_property
    def paths(self) -> Collection[str]:
        try:
            found = set(self._listed_by_git() if (self.root / ".git").exists() else self._walk(""))
        except GitError:
            found = set(self._walk(""))
        return dict.fromkeys(sorted(found)).keys()

    def read(self, path: str) -> bytes:
        try:
            with open(self._prefix + path, "rb") as file:
                if (size := os.fstat(file.fileno()).st_size) > MAX_FILE_BYTES:
                    raise FileTooLarge(path, size)
                return file.read()
        except OSError as error:
            raise UnreadableFile(path, error.strerror or "cannot be read") from error

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._ids.get(path) or self._identify(path) for path in paths}

    def mode(self, path: str) -> int:
        return EXECUTABLE_FILE if os.stat(self._prefix + path).st_mode & stat.S_IXUSR else REGULAR_FILE

    def read_upstream(self, path: str) -> bytes | None:
        try:
            return self.read(path)
        except UnreadableFile:
            return None

    @cached_property
    def _stamped_ids(self) -> dict[str, tuple[_Stamp, str]]:
        """Ids from earlier runs. git's own would not do: its line-end filters make them differ from the bytes here."""
        stamped: dict[str, tuple[_Stamp, str]] = self._cache.get(f"stamps:{self.root}") or {}
        return stamped

    def _identify(self, path: str) -> str:
        try:
            status = os.stat(self._prefix + path)
            stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            known_stamp, identity = self._stamped_ids.get(path, (None, ""))
            if known_stamp != stamp:
                identity = blob_id(self.read(path))
                if time.time_ns() - status.st_mtime_ns > _SETTLED_AFTER_NS:
                    self._stamped_ids[path] = (stamp, identity)
                    self._cache.put(f"stamps:{self.root}", self._stamped_ids)
        except (OSError, UnreadableFile):
            identity = f"unreadable:{path}"
        self._ids[path] = identity
        return identity

    def _listed_by_git(self) -> Iterator[str]:
        listing = git(self.root, "ls-files", "-z", "-t", "-s", "-c", "-d", "-o", "--directory", "--exclude-standard")
        tracked: set[str] = set()
        deleted: set[str] = set()
        for entry in decode(listing).split("\0")[:-1]:
            tag, rest = entry[0], entry[2:]
            if tag == "?":
                yield from self._untracked(rest)
                continue
            path = rest.partition("\t")[2]
            plain = tag == "H" and rest.startswith("100")
            if tag == "R":
                deleted.add(path)
            elif plain or os.path.isfile(self._prefix + path):
                tracked.add(path)
        yield from tracked - deleted

    def _untracked(self, path: str) -> Iterator[str]:
        if not path.endswith("/"):
            inside = [path]
        elif self._is_foreign(path):
            inside = []
        else:
            listing = git(self.root, "ls-files", "-z", "-o", "--exclude-standard", "--", f":(literal){path}")
            inside = sorted(set(decode(listing).split("\0")).intersection(self._walk(path)))
        return (path for path in inside if os.path.isfile(self._prefix + path))

    def _is_foreign(self, directory: str) -> bool:
        return any(os.path.lexists(f"{self._prefix}{directory}{marker}") for marker in _FOREIGN_MARKERS)

    def _walk(self, top: str) -> Iterator[str]:
        for directory, subdirectories, names in os.walk(self._prefix + top):
            relative = directory[len(self._prefix) :].replace(os.sep, "/").rstrip("/")
            if relative and _FOREIGN_MARKERS.intersection([*names, *subdirectories]):
                subdirectories.clear()
                continue
            subdirectories[:] = [name for name in subdirectories if name != ".git"]
            for name in names:
                if name != ".git" and os.path.isfile(os.path.join(directory, name)):
                    yield f"{relative}/{name}" if relative else name
