"""What the work tree, a git revision and an overlay have in common."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from pathlib import Path

from pipeline_planner._base.errors import InputError

MAX_FILE_BYTES = 8 * 2**20


class UnreadableFile(InputError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause = cause


class FileTooLarge(UnreadableFile):
    def __init__(self, path: str, size: int) -> None:
        super().__init__(path, f"its {size:,} bytes are over the limit of {MAX_FILE_BYTES // 2**20} MiB a file")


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
        """For each file, an id that changes when its content does: git's blob id, if the file can be read."""

    @abstractmethod
    def mode(self, path: str) -> int:
        """The file's mode, as git records it."""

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
    return {path for path, _ in old.items() ^ new.items()}
