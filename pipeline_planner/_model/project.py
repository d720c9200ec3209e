"""One source read under one profile. Every index of the model is a query of a project."""

import functools
import os
import posixpath
from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import choose
from pipeline_planner._base.paths import directories_above, with_toggled
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model.build.compile_commands import DATABASE_FILE
from pipeline_planner._model.file_kinds import BUILD_FILES, CODE_SUFFIXES
from pipeline_planner._model.upstream.directories import (
    UpstreamDirectories,
    build_directories,
    named_directories,
    submodule_directories,
)
from pipeline_planner._profiles.profile import CONFIG_FILE, Profile, markers, profile_of
from pipeline_planner._profiles.upstream import UpstreamSettings
from pipeline_planner._source.cache import Cache, user_cache
from pipeline_planner._source.facts import Facts, FactStore, Reader
from pipeline_planner._source.journal import recover
from pipeline_planner._source.overlay import Overlay
from pipeline_planner._source.revision import Revision
from pipeline_planner._source.source import FileTooLarge, Source, UnreadableFile
from pipeline_planner._source.worktree import WorkTree

# Without one of these files the model would be wrong, so one that is over the size limit stops the command.
_ESSENTIAL = (*CODE_SUFFIXES, *BUILD_FILES)


class Project:
    def __init__(
        self,
        source: Source,
        profile: Profile,
        store: FactStore | None = None,
        upstream: UpstreamDirectories | None = None,
    ) -> None:
        self.source = source
        self.profile = profile
        self.store = store or FactStore(Cache(None))
        self._upstream = upstream
        # An overlay's base, and the paths in which the two differ.
        self.base: Project | None = None
        self.changed: Collection[str] = ()
        self.answers: dict[Hashable, Any] = {}
        """What `queries` keeps for this project."""
        self._files: dict[tuple[str, ...], list[str]] = {}
        self._warnings: set[tuple[Location, str]] = set()

    def __contains__(self, path: str) -> bool:
        return path in self.source.paths

    @functools.cached_property
    def upstream(self) -> UpstreamDirectories:
        """Where upstream's headers are. Unless it was told, a work tree takes them from its build, or else its
        submodule."""
        if self._upstream is not None:
            return self._upstream
        if self.base:
            return self.base.upstream
        return next((found for found in self._upstreams_here() if found.include), UpstreamDirectories())

    def is_directory(self, path: str) -> bool:
        """Whether any file of the repository lies below `path`."""
        return path in self.directories

    @functools.cached_property
    def directories(self) -> set[str]:
        """Every directory with a file of the repository somewhere below it."""
        if self.base and not self.added_or_removed:
            return self.base.directories
        holders = {path.rpartition("/")[0] for path in self.source.paths}
        return {above for holder in holders for above in directories_above(f"{holder}/")}

    @functools.cached_property
    def added_or_removed(self) -> frozenset[str]:
        """The paths that only one of an overlay and its base has."""
        return frozenset(path for path in self.changed if self.base and (path in self) != (path in self.base))

    def read(self, path: str) -> bytes:
        return self.source.read(path)

    def files(self, *suffixes: str) -> list[str]:
        """The sorted files under the profile's roots that end in one of `suffixes`; with none, all of them."""
        if suffixes not in self._files:
            self._files[suffixes] = self._list(suffixes)
        return self._files[suffixes]

    def files_in(self, directory: str, *suffixes: str) -> list[str]:
        """Those of `files` that are directly in a directory."""
        return [path for path in self.files_below(directory, *suffixes) if posixpath.dirname(path) == directory]

    def files_below(self, directory: str, *suffixes: str) -> list[str]:
        """Those of `files` that are anywhere below a directory."""
        files = self.files(*suffixes)
        # In sorted order, `0` is what follows `/`.
        return files[bisect_left(files, f"{directory}/") : bisect_left(files, f"{directory}0")] if directory else files

    def is_modelled(self, path: str) -> bool:
        """Whether `path` lies under the profile's roots."""
        roots, excluded = self._prefixes
        return path.startswith(roots) and not path.startswith(excluded)

    def find_file(self, name: str) -> str:
        """The file that a user named from the source root or the repository root."""
        name = posixpath.normpath(name.replace("\\", "/"))
        for path in (self.profile.from_source_root(name), name):
            if path in self:
                return path
        return choose("file", name, self.files(), lambda path: (path, self.profile.short(path)), str)

    def facts(self, reader: Reader[Facts], path: str, *settings: Hashable) -> Facts:
        return self.facts_of(reader, [path], *settings)[path]

    def facts_of(
        self, reader: Reader[Facts], paths: Iterable[str], *settings: Hashable, snapshot: str = ""
    ) -> dict[str, Facts]:
        """What `reader(data, *settings)` makes of each file. Any `problems` among the facts become warnings.

        With the name of a `snapshot`, the facts are stored together under it.
        """
        name = f"{snapshot} {self.source.root}" if snapshot else ""
        found = self.store.facts(reader, settings, self.source.blob_ids(paths), self._read_or_warn, name)
        for path, facts in found.items():
            for problem in getattr(facts, "problems", ()):
                self.warn(Location(path, problem.line), problem.message)
        return found

    def warn(self, location: Location, message: str) -> None:
        self._warnings.add((location, message))

    @property
    def warnings(self) -> list[tuple[Location, str]]:
        """What was not understood in the files that have been read so far."""
        return sorted(self._warnings)

    def with_changes(self, changes: ChangeSet) -> "Project":
        """The project as it would be after `changes`. It shares the facts of every unchanged file."""
        overlaid = Project(Overlay(self.source, changes), self.profile, self.store)
        overlaid.base, overlaid.changed = self, changes.paths
        return overlaid

    def at_revision(self, revision: str) -> "Project":
        """Opens another commit of the same repository, under this project's profile."""
        return Project(Revision(self.source.root, revision), self.profile, self.store)

    def _upstreams_here(self) -> Iterator[UpstreamDirectories]:
        if not isinstance(self.source, WorkTree):
            return
        root, settings = self.source.root, self.profile.table(UpstreamSettings)
        for build in reversed(settings.builds):
            if os.path.isfile(root / build / DATABASE_FILE):
                try:
                    yield build_directories(root / build, root, self.store.cache)
                except InputError as error:
                    place = Location(posixpath.normpath(posixpath.join(build, DATABASE_FILE)), 1)
                    self.warn(place, f"not used to find upstream's headers: {error}")
        yield from (submodule_directories(root / name) for name in reversed(settings.submodules))

    def _list(self, suffixes: tuple[str, ...]) -> list[str]:
        if self.base:
            changed = [p for p in self.added_or_removed if p.endswith(suffixes or "") and self.is_modelled(p)]
            listed = self.base.files(*suffixes)
            return with_toggled(listed, changed) if changed else listed
        if suffixes:
            return [path for path in self.files() if path.endswith(suffixes)]
        roots, excluded = self._prefixes
        return [path for path in self.source.paths if path.startswith(roots) and not path.startswith(excluded)]

    @functools.cached_property
    def _prefixes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        tree = self.profile.tree
        roots, excluded = (tuple(posixpath.join(d, "") for d in dirs) for dirs in (tree.roots, tree.exclude))
        return roots, excluded

    def _read_or_warn(self, path: str) -> bytes:
        try:
            return self.read(path)
        except UnreadableFile as error:
            if isinstance(error, FileTooLarge) and path.endswith(_ESSENTIAL) and self.is_modelled(path):
                raise
            self.warn(Location(path, 1), f"not read: {error.cause}")
            return b""


def open_project(
    directory: Path, rev: str | None = None, upstream: str | os.PathLike[str] | None = None, tracked_only: bool = False
) -> Project:
    """The tree that holds `directory`: its work tree, or the commit `rev`. `upstream` is what `--upstream` takes."""
    root, cache = find_root(directory), user_cache()
    if rev is None:
        recover(root)
    source = WorkTree(root, cache, tracked_only) if rev is None else Revision(root, rev)
    directories = None if upstream is None else named_directories(upstream, root, cache)
    return Project(source, profile_of(source, cache), FactStore(cache), directories)


def find_root(directory: Path) -> Path:
    """The nearest directory at or above `directory` that is a git repository or is known to be a tree's root."""
    if not directory.is_dir():
        raise InputError(f"{directory} is not a directory")
    start = directory.resolve()
    signs = (".git", CONFIG_FILE, *markers().values())
    found = (folder for folder in (start, *start.parents) if any((folder / sign).exists() for sign in signs))
    return next(found, start)
