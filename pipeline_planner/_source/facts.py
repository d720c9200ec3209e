"""Runs readers over files, once for each content: results are kept by blob id, reader version and settings."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pipeline_planner._base.progress import progress
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.workers import run_reader

Facts = TypeVar("Facts")
Reader = Callable[..., Facts]

_PACKAGE = Path(__file__).parent.parent


class FactStore:
    """Shared by a source, its overlays and other revisions, which mostly hold the same files."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._known: dict[tuple[Reader[Any], tuple[Hashable, ...]], tuple[str, dict[str, Any]]] = {}

    def facts(
        self,
        reader: Reader[Facts],
        settings: tuple[Hashable, ...],
        blob_ids: Mapping[str, str],
        read: Callable[[str], bytes],
    ) -> dict[str, Facts]:
        if (reader, settings) not in self._known:
            self._known[reader, settings] = (_key_prefix(reader, settings), {})
        prefix, known = self._known[reader, settings]
        if missing := {blob: path for path, blob in blob_ids.items() if blob not in known}:
            stored = self.cache.get_many([prefix + blob for blob in missing])
            known.update((key[len(prefix) :], facts) for key, facts in stored.items())
            fresh = [blob for blob in missing if blob not in known]
            answers = run_reader(reader, settings, (read(missing[blob]) for blob in fresh), len(fresh))
            for blob, facts in zip(progress(fresh, "Reading files"), answers, strict=True):
                known[blob] = facts
                # A file that could not be read is tried, and reported, again by the next run.
                if not blob.startswith("unreadable:"):
                    self.cache.put(prefix + blob, known[blob])
        return {path: known[blob] for path, blob in blob_ids.items()}


def digest(*parts: object) -> str:
    """A key for values whose `repr` is the same in every run, which that of a set of strings is not."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@cache
def code_version(*packages: str) -> str:
    """Changes with the code and tables of the packages that match these patterns, by default all, so that no one has
    to remember to raise a version number."""
    tops = [top for pattern in packages for top in _PACKAGE.glob(pattern)] or [_PACKAGE]
    walked = ((directory, name) for top in tops for directory, _, names in os.walk(top) for name in names)
    files = sorted(os.path.join(directory, name) for directory, name in walked if name.endswith((".py", ".toml")))
    return digest(*(hashlib.sha256(Path(file).read_bytes()).digest() for file in files))


def _key_prefix(reader: Reader[Any], settings: tuple[Hashable, ...]) -> str:
    # A language's reader uses only that language's package, and the parts that the build languages share.
    language = re.search(r"\._syntax\.([a-z]+)", reader.__module__)
    version = code_version("_base", "_syntax/build", f"_syntax/{language[1]}") if language else code_version()
    return f"{digest(reader.__module__, reader.__qualname__, version, settings, sys.version_info[:2])}:"
