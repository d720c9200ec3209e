"""A revision that does not exist yet: a source with changes laid over it."""

from collections.abc import Collection, Iterable
from functools import cached_property

from pipeline_planner._base.paths import with_toggled
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._source.source import Source, UnreadableFile, blob_id


class Overlay(Source):
    def __init__(self, base: Source, changes: ChangeSet) -> None:
        self.root = base.root
        self._base = base
        self._written = changes.written
        self._removed = changes.removed

    @cached_property
    def paths(self) -> Collection[str]:
        known = self._base.paths
        added = [path for path in self._written if path not in known]
        if not added and not self._removed:
            return known
        return dict.fromkeys(with_toggled(known, [*added, *(path for path in self._removed if path in known)])).keys()

    @property
    def deleted(self) -> Collection[str]:
        return self._base.deleted

    def read(self, path: str) -> bytes:
        if path in self._written:
            return self._written[path].after
        if path in self._removed:
            raise UnreadableFile(path, "the plan removes this file")
        return self._base.read(path)

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        wanted = dict.fromkeys(paths, "")
        wanted.update(self._base.blob_ids([path for path in wanted if path not in self._written]))
        wanted.update((path, identity) for path, identity in self._written_ids.items() if path in wanted)
        return wanted

    def stored_ids(self, paths: Collection[str]) -> dict[str, str]:
        return self.blob_ids(paths) | self._base.stored_ids([path for path in paths if path not in self._written])

    def mode(self, path: str) -> int:
        return self._written[path].mode if path in self._written else self._base.mode(path)

    def read_upstream(self, path: str) -> bytes | None:
        return self._base.read_upstream(path)

    @cached_property
    def _written_ids(self) -> dict[str, str]:
        return {path: blob_id(change.after) for path, change in self._written.items()}
