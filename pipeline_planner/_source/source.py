"""What the work tree, a git revision and an overlay have in common."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from pathlib import Path

from pipeline_planner._base.errors import InputError

MAX_FILE_BYTES = 8 * 2**20

_MAX_KEPT_BYTES = 18 * 2**20


class UnreadableFile(InputError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause = cause


class FileTooLarge(UnreadableFile):
    def __init__(self, path: str, size: int) -> None:
        super().__init__(path, f"its {size:,} bytes are over the limit of {MAX_FILE_BYTES // 2**20} MiB a file")


class KeptContents(dict[str, bytes]):
    """The contents of the first files that were read, up to a limit. On a cold cache many readers want each file."""

    _size = 0

    def keep(self, key: str, data: bytes) -> bytes:
        if self._size + len(data) <= _MAX_KEPT_BYTES:
            self[key] = data
            self._size += len(data)
        return data


class Source(ABC):
    """A tree of files. Paths are relative to `root`, with `/`."""

    root: Path

    @property
    @abstractmethod
    def paths(self) -> Collection[str]:
        """Every file, in sorted order. Membership tests are quick."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Raises `UnreadableFile`."""

    @abstractmethod
    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        """For each file, an id that changes when the bytes that `read` gives do."""

    def stored_ids(self, paths: Collection[str]) -> dict[str, str]:
        """For each file, the id that a commit of it would have: after line-end conversion, in git's own hash."""
        return self.blob_ids(paths)

    @abstractmethod
    def mode(self, path: str) -> int:
        """The file's mode, as git records it."""

    @property
    def off_disk(self) -> Collection[str]:
        """The files of a work tree that a sparse checkout leaves out, which are read from git."""
        return ()

    @property
    def deleted(self) -> Collection[str]:
        """The files that git tracks and that were deleted from a work tree. `paths` leaves them out."""
        return ()

    def read_upstream(self, path: str) -> bytes | None:
        """A file of a checked-out submodule, which `paths` leaves out."""
        return None


def blob_id(data: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def changed_paths(before: Source, after: Source) -> set[str]:
    """The files that were added, removed or edited."""
    old, new = before.blob_ids(before.paths), after.blob_ids(after.paths)
    unlike = [path for path in old if new.get(path, old[path]) != old[path]]
    stored_before, stored_after = before.stored_ids(unlike), after.stored_ids(unlike)
    return (old.keys() ^ new.keys()) | {path for path in unlike if stored_before[path] != stored_after[path]}
