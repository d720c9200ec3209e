"""What a refactoring does to a tree, as whole files before and after."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

REGULAR_FILE = 0o100644
EXECUTABLE_FILE = 0o100755


@dataclass(frozen=True)
class FileChange:
    """A created file has no `old_path`, a deleted one no `new_path`; the missing side's content is empty."""

    old_path: str | None
    new_path: str | None
    before: bytes
    after: bytes
    mode: int = REGULAR_FILE

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


class ChangeSet:
    """File changes in the order of their paths."""

    def __init__(self, changes: Iterable[FileChange] = ()) -> None:
        self._changes = tuple(sorted(changes, key=lambda change: change.path))

    def __iter__(self) -> Iterator[FileChange]:
        return iter(self._changes)

    def __len__(self) -> int:
        return len(self._changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChangeSet) and self._changes == other._changes

    def __hash__(self) -> int:
        return hash(self._changes)

    @property
    def moves(self) -> dict[str, str]:
        """The new path of each moved file, by its old path."""
        return {c.old_path: c.new_path for c in self if c.old_path and c.new_path and c.old_path != c.new_path}

    @property
    def written(self) -> dict[str, FileChange]:
        return {change.new_path: change for change in self if change.new_path}

    @property
    def removed(self) -> set[str]:
        """The paths that no longer exist afterwards."""
        return {change.old_path for change in self if change.old_path} - self.written.keys()

    @property
    def paths(self) -> set[str]:
        """Every path whose content or existence changes."""
        return self.removed | self.written.keys()
