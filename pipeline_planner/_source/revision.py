"""A commit, read from git's objects without a checkout."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from pipeline_planner._base.locations import decode
from pipeline_planner._source.git import git, resolve_commit
from pipeline_planner._source.objects import LINK_MODE, Blobs, TreeEntry
from pipeline_planner._source.source import Source, UnreadableFile


class Revision(Source):
    def __init__(self, root: Path, revision: str) -> None:
        self.root = root
        self.commit = resolve_commit(root, revision)

    @cached_property
    def paths(self) -> Collection[str]:
        return self._files.keys()

    def read(self, path: str) -> bytes:
        if path not in self._files:
            raise UnreadableFile(path, f"no such file in {self.commit[:10]}")
        return self._blobs.read(self._files[path], path)

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._files[path].id for path in paths}

    def mode(self, path: str) -> int:
        return int(self._files[path].mode, 8)

    @cached_property
    def _entries(self) -> dict[str, TreeEntry]:
        listing = decode(git(self.root, "ls-tree", "-r", "-z", "--full-tree", self.commit)).split("\0")[:-1]
        lines = (line.partition("\t") for line in listing)
        return {path: TreeEntry(head[:6], head.rpartition(" ")[2]) for head, _, path in lines}

    @cached_property
    def _blobs(self) -> Blobs:
        return Blobs(self.root, self.commit, self._entries)

    @cached_property
    def _files(self) -> dict[str, TreeEntry]:
        """A link stands for the file that it leads to."""
        files = {path: entry for path, entry in self._entries.items() if entry.is_file}
        for path, entry in self._entries.items():
            if entry.mode == LINK_MODE and (target := files.get(self._blobs.link_target(path))):
                files[path] = target
        return dict(sorted(files.items()))
