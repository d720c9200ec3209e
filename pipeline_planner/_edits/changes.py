"""What a refactoring does to a tree, as whole files before and after."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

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


def compose(first: ChangeSet, second: ChangeSet) -> ChangeSet:
    """The one change set that does what `first` and then `second` do."""
    written = first.written
    changes = [change for change in first if change.new_path is None]
    for change in second:
        earlier = written.pop(change.old_path, None) if change.old_path else None
        changes.append(replace(change, old_path=earlier.old_path, before=earlier.before) if earlier else change)
    changes = _with_replacements_as_edits([*changes, *written.values()])
    return ChangeSet(c for c in changes if (c.old_path, c.before) != (c.new_path, c.after))


def _with_replacements_as_edits(changes: list[FileChange]) -> list[FileChange]:
    """A file that is deleted and then created anew is edited."""
    deleted = {change.old_path: change for change in changes if change.new_path is None}
    merged = []
    for change in changes:
        if change.new_path and change.old_path is None and (old := deleted.pop(change.new_path, None)):
            merged.append(replace(old, new_path=change.new_path, after=change.after))
        elif change.new_path:
            merged.append(change)
    return [*merged, *deleted.values()]
