"""A commit, read from git's objects without a checkout."""

import atexit
import os
import posixpath
import subprocess
import threading
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import Path

from pipeline_planner._base.locations import decode
from pipeline_planner._source.git import GIT_COMMAND, git, git_environment, resolve_commit
from pipeline_planner._source.source import MAX_FILE_BYTES, FileTooLarge, Source, UnreadableFile

_LINK = "120000"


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
        return _objects(self.root).read(self._files[path][12:], path)

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._files[path][12:] for path in paths}

    def mode(self, path: str) -> int:
        return int(self._files[path][:6], 8)

    @cached_property
    def _files(self) -> dict[str, str]:
        """`MODE TYPE ID` by path. A link stands for the file that it leads to."""
        listing = decode(git(self.root, "ls-tree", "-r", "-z", "--full-tree", self.commit)).split("\0")[:-1]
        entries = {path: entry for entry, _, path in (line.partition("\t") for line in listing)}
        files = {path: entry for path, entry in entries.items() if entry.startswith("100")}
        for path, entry in entries.items():
            if entry.startswith(_LINK):
                link = decode(_objects(self.root).read(entry[12:], path))
                if target := files.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), link))):
                    files[path] = target
        return dict(sorted(files.items()))


class _Objects:
    """One `git cat-file` for all the revisions of a repository."""

    def __init__(self, root: Path) -> None:
        command = [*GIT_COMMAND, "cat-file", "--batch"]
        self._git = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=git_environment()
        )
        self._lock = threading.Lock()
        atexit.register(self._git.communicate)

    def read(self, object_id: str, path: str) -> bytes:
        requests, answers = self._git.stdin, self._git.stdout
        assert requests and answers
        with self._lock:
            requests.write(f"{object_id}\n".encode())
            requests.flush()
            header = answers.readline().split()
            if len(header) != 3:
                raise UnreadableFile(path, f"the repository lacks its object {object_id}")
            if (size := int(header[2])) <= MAX_FILE_BYTES:
                data = answers.read(size)
                answers.read(1)
                return data
            for start in range(0, size + 1, MAX_FILE_BYTES):
                answers.read(min(MAX_FILE_BYTES, size + 1 - start))
            raise FileTooLarge(path, size)


@cache
def _objects(root: Path) -> _Objects:
    return _Objects(root)


# A forked process would otherwise share its parent's pipes to git.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_objects.cache_clear)
