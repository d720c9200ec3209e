"""The files on disk, committed or not, and those that a sparse checkout leaves in git."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._edits.changes import EXECUTABLE_FILE, REGULAR_FILE
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.conversion import BlobConverter
from pipeline_planner._source.git import git, is_in_repository
from pipeline_planner._source.objects import LINK_MODE, Blobs, TreeEntry
from pipeline_planner._source.source import MAX_FILE_BYTES, FileTooLarge, KeptContents, Source, UnreadableFile, blob_id

# A directory that holds one of these is another repository, a build or a virtual environment.
_FOREIGN_MARKERS = frozenset({".git", "CMakeCache.txt", "build.ninja", "pyvenv.cfg", "CACHEDIR.TAG"})
# A file this young could change again without its time stamp changing.
_SETTLED_AFTER_NS = 2 * 10**9
_LONGEST_SUFFIX = 5

_Stamp = tuple[int, int, int, int]


class _Listing(NamedTuple):
    on_disk: set[str]
    off_disk: dict[str, TreeEntry]
    deleted: Collection[str] = ()
    blobs: Blobs | None = None


class WorkTree(Source):
    def __init__(self, root: Path, cache: Cache, tracked_only: bool = False) -> None:
        self.root = root
        self._cache = cache
        self._tracked_only = tracked_only
        self._prefix = f"{root}{os.sep}"
        self._ids: dict[str, str] = {}
        self._stamps: dict[str, dict[str, tuple[_Stamp, str]]] = {}
        self._hashed = KeptContents()

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(sorted([*self._listing.on_disk, *self._listing.off_disk])).keys()

    @property
    def off_disk(self) -> Collection[str]:
        return self._listing.off_disk.keys()

    @property
    def deleted(self) -> Collection[str]:
        return self._listing.deleted

    def read(self, path: str) -> bytes:
        if path in self._hashed:
            return self._hashed[path]
        try:
            with open(self._prefix + path, "rb", buffering=0) as file:
                if (size := os.fstat(file.fileno()).st_size) > MAX_FILE_BYTES:
                    raise FileTooLarge(path, size)
                return file.read()
        except OSError as error:
            if (entry := self._off_disk_entry(path)) and self._listing.blobs:
                return self._listing.blobs.read(entry, path)
            raise UnreadableFile(path, error.strerror or "cannot be read") from error

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._ids.get(path) or self._identify(path) for path in paths}

    def stored_ids(self, paths: Collection[str]) -> dict[str, str]:
        ids = self.blob_ids(paths)
        on_disk = [path for path in paths if path not in self.off_disk and os.access(self._prefix + path, os.R_OK)]
        return ids | BlobConverter(self.root).ids(on_disk) if on_disk and self._listing.blobs else ids

    def mode(self, path: str) -> int:
        if entry := self._off_disk_entry(path):
            return int(entry.mode, 8)
        return EXECUTABLE_FILE if os.stat(self._prefix + path).st_mode & stat.S_IXUSR else REGULAR_FILE

    def read_upstream(self, path: str) -> bytes | None:
        try:
            return self.read(path)
        except UnreadableFile:
            return None

    def _stamped_ids(self, suffix: str) -> dict[str, tuple[_Stamp, str]]:
        """Ids from earlier runs. git's own would not do: its line-end filters make them differ from the bytes here.

        They are stored by the files' suffix, since most questions read only some kinds of file.
        """
        if suffix not in self._stamps:
            self._stamps[suffix] = self._cache.get(f"stamps:{suffix}:{self.root}") or {}
        return self._stamps[suffix]

    def _identify(self, path: str) -> str:
        try:
            status = os.stat(self._prefix + path)
            stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            suffix = path.rpartition(".")[2]
            stamped = self._stamped_ids(suffix := "" if len(suffix) > _LONGEST_SUFFIX else suffix)
            known_stamp, identity = stamped.get(path, (None, ""))
            if known_stamp != stamp:
                identity = blob_id(self._hashed.keep(path, self.read(path)))
                if time.time_ns() - status.st_mtime_ns > _SETTLED_AFTER_NS:
                    stamped[path] = (stamp, identity)
                    self._cache.put(f"stamps:{suffix}:{self.root}", stamped)
        except (OSError, UnreadableFile):
            entry = self._off_disk_entry(path)
            identity = entry.id if entry else f"unreadable:{path}"
        self._ids[path] = identity
        return identity

    def _off_disk_entry(self, path: str) -> TreeEntry | None:
        # Upstream's directories are read without ever being listed, and a file that is there needs no listing.
        return None if os.path.isfile(self._prefix + path) else self._listing.off_disk.get(path)

    @cached_property
    def _listing(self) -> _Listing:
        """If git fails, so does this: only git knows which files are ignored."""
        if not is_in_repository(self.root):
            return _Listing(set(self._walk("")), {})
        others = () if self._tracked_only else ("-o", "--directory", "--exclude-standard")
        on_disk: set[str] = set()
        deleted: set[str] = set()
        tracked: dict[str, str] = {}
        absent: dict[str, TreeEntry] = {}
        for line in decode(git(self.root, "ls-files", "-z", "-t", "-s", "-c", "-d", *others)).split("\0")[:-1]:
            tag, rest = line[0], line[2:]
            if tag == "?":
                on_disk.update(self._untracked(rest))
                continue
            head, _, path = rest.partition("\t")
            tracked[path] = head
            if tag == "R":
                deleted.add(path)
            elif (tag == "H" and head.startswith("100")) or os.path.isfile(self._prefix + path):
                on_disk.add(path)
            elif tag == "S" or head.startswith(LINK_MODE):
                absent[path] = TreeEntry.parse(head)
        blobs = Blobs(self.root, "HEAD", absent)
        off_disk = {path: entry for path, entry in absent.items() if entry.is_file}
        # A link stands for the file that it leads to, also when one of the two is off the disk.
        for link in [path for path, entry in absent.items() if entry.mode == LINK_MODE and path not in deleted]:
            target = blobs.link_target(link)
            if tracked.get(target, "").startswith("100") and target not in deleted:
                off_disk[link] = TreeEntry.parse(tracked[target])
        return _Listing(on_disk - deleted, off_disk, deleted, blobs)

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
