"""Reads the files of upstream's directories, through the cache."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._source.facts import Facts, FactStore, Reader
from pipeline_planner._source.source import UnreadableFile
from pipeline_planner._source.worktree import WorkTree


class UpstreamFiles:
    """The files of upstream's include directories. A file is named from the first of the directories that has it, as an
    include spells it."""

    def __init__(self, store: FactStore, directories: Iterable[Path]) -> None:
        self._store = store
        self._sources = [WorkTree(directory, store.cache) for directory in directories]
        self._homes: dict[str, WorkTree | None] = {}

    def __bool__(self) -> bool:
        return bool(self._sources)

    def __contains__(self, name: str) -> bool:
        return self._home(name) is not None

    def facts(self, reader: Reader[Facts], names: Iterable[str]) -> dict[str, Facts]:
        """What `reader` makes of those of the files that exist."""
        return self._store.facts(reader, (), self.blob_ids(names), self._read)

    def blob_ids(self, names: Iterable[str]) -> dict[str, str]:
        by_home = defaultdict(list)
        for name in names:
            if home := self._home(name):
                by_home[home].append(name)
        return {name: blob for home, its in by_home.items() for name, blob in home.blob_ids(its).items()}

    def listed(self, directory: str, suffix: str) -> list[str]:
        places = (place for source in self._sources if (place := source.root / directory).is_dir())
        names = {name for place in places for name in os.listdir(place) if name.endswith(suffix)}
        return sorted(posixpath.join(directory, name) for name in names)

    def _home(self, name: str) -> WorkTree | None:
        if name not in self._homes:
            is_inside = not os.path.isabs(name) and ".." not in name.split("/")
            homes = (source for source in self._sources if is_inside and os.path.isfile(f"{source.root}/{name}"))
            self._homes[name] = next(homes, None)
        return self._homes[name]

    def _read(self, name: str) -> bytes:
        home = self._home(name)
        assert home
        try:
            return home.read(name)
        except UnreadableFile as error:
            raise InputError(f"upstream: {home.root / name}: {error.cause}") from error
