"""Runs readers over files, once for each content: results are kept by blob id, reader version and settings."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pipeline_planner._base.garbage import loading
from pipeline_planner._base.progress import progress
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.workers import run_reader

Facts = TypeVar("Facts")
Reader = Callable[..., Facts]

_PACKAGE = Path(__file__).parent.parent
_LARGEST_DELTA = 0.05  # of a snapshot's files; with more changed, it is written anew


class FactStore:
    """Shared by a source, its overlays and other revisions, which mostly hold the same files."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._known: dict[tuple[Reader[Any], tuple[Hashable, ...]], tuple[str, dict[str, Any]]] = {}
        self._snapshots: set[str] = set()

    def facts(
        self,
        reader: Reader[Facts],
        settings: tuple[Hashable, ...],
        blob_ids: Mapping[str, str],
        read: Callable[[str], bytes],
        snapshot: str = "",
    ) -> dict[str, Facts]:
        """The facts of each file. Those that are always wanted together are stored as one `snapshot`, and only the few
        that change afterwards one by one."""
        if (reader, settings) not in self._known:
            self._known[reader, settings] = (_key_prefix(reader, settings), {})
        prefix, known = self._known[reader, settings]
        missing = {blob: path for path, blob in blob_ids.items() if blob not in known}
        is_outdated = False
        if snapshot and missing:
            if prefix + snapshot not in self._snapshots:
                self._snapshots.add(prefix + snapshot)
                with loading():
                    known.update(self.cache.get(prefix + snapshot) or ())
            missing = {blob: path for blob, path in missing.items() if blob not in known}
            is_outdated = len(missing) > len(blob_ids) * _LARGEST_DELTA
        if missing:
            if not is_outdated:
                found = self.cache.get_many([prefix + blob for blob in missing])
                known.update((key[len(prefix) :], facts) for key, facts in found.items())
            fresh = [blob for blob in missing if blob not in known]
            answers = run_reader(reader, settings, (read(missing[blob]) for blob in fresh), len(fresh))
            known.update(zip(progress(fresh, "Reading files") if fresh[1:] else fresh, answers, strict=True))
            if is_outdated:
                self.cache.put(prefix + snapshot, {blob: known[blob] for blob in _readable(blob_ids.values())})
            for blob in () if is_outdated else _readable(fresh):
                self.cache.put(prefix + blob, known[blob])
        return {path: known[blob] for path, blob in blob_ids.items()}


def _readable(blobs: Iterable[str]) -> Iterator[str]:
    """A file that could not be read is tried, and reported, again by the next run."""
    return (blob for blob in blobs if not blob.startswith("unreadable:"))


def digest(*parts: object) -> str:
    """A key for values whose `repr` is the same in every run, which that of a set of strings is not."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@cache
def code_version(*packages: str) -> str:
    """Changes with the code and tables of the packages that match these patterns, by default all, so that no one has
    to remember to raise a version number."""
    tops = [top for pattern in packages for top in _PACKAGE.glob(pattern)] or [_PACKAGE]
    return digest(*sorted(_directory_digest(str(top)) for top in tops))


@cache
def _directory_digest(directory: str) -> str:
    hashed = hashlib.sha256()
    for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".toml")):
            with open(entry, "rb", buffering=0) as file:
                hashed.update(file.read())
        elif entry.name != "__pycache__" and entry.is_dir():
            hashed.update(_directory_digest(entry.path).encode())
    return hashed.hexdigest()


def _key_prefix(reader: Reader[Any], settings: tuple[Hashable, ...]) -> str:
    # A language's reader uses only that language's package, and the parts that the build languages share.
    language = re.search(r"\._syntax\.([a-z]+)", reader.__module__)
    version = code_version("_base", "_syntax/build", f"_syntax/{language[1]}") if language else code_version()
    return f"{digest(reader.__module__, reader.__qualname__, version, settings, sys.version_info[:2])}:"
