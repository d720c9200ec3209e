"""A disposable store of pickled values, shared by all trees. Its failures cost time and never change an answer."""

import atexit
import contextlib
import io
import os
import pickle
import sqlite3
import time
import zlib
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

MAX_CACHE_BYTES = 512 * 2**20

_BATCH = 900
_FLUSH_AFTER = 5000
_SAFE_BUILTINS = frozenset({"set", "frozenset", "tuple", "list", "dict", "range", "slice"})


class Cache:
    """With no directory it stores nothing."""

    def __init__(self, directory: Path | None, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._file = directory / "cache-1.sqlite3" if directory else None
        self._max_bytes = max_bytes
        self._connection: sqlite3.Connection | None = None
        self._pending: dict[str, Any] = {}

    @property
    def is_stored(self) -> bool:
        return self._file is not None

    def get(self, key: str) -> Any:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Sequence[str]) -> dict[str, Any]:
        found = {key: self._pending[key] for key in keys if key in self._pending}
        for start in range(0, len(keys) if self._file else 0, _BATCH):
            batch = keys[start : start + _BATCH]
            query = f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(batch))})"
            for key, value, checksum in self._execute(query, [os.fsencode(key) for key in batch]):
                # A damaged pickle can raise anything; the entry is then a miss, and is written anew.
                with contextlib.suppress(Exception):
                    if zlib.crc32(value) == checksum:
                        found.setdefault(os.fsdecode(key), _PlainUnpickler(io.BytesIO(value)).load())
        return found

    def put(self, key: str, value: Any) -> None:
        """`value` is pickled later, at the next flush."""
        if self._file:
            self._pending[key] = value
            if len(self._pending) >= _FLUSH_AFTER:
                self.flush()

    def flush(self) -> None:
        pending, self._pending = self._pending, {}
        if not pending or not self._file:
            return
        now = time.time()
        pickled = ((key, _pickled(value)) for key, value in pending.items())
        rows = ((os.fsencode(key), value, zlib.crc32(value), now) for key, value in pickled)
        try:
            with self._connect() as connection:
                connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
        except (sqlite3.Error, OSError, RecursionError) as error:
            self._recover(error)
        self._trim()

    def create(self) -> None:
        """Call this before a fork. Of two processes that create the file at once, one would find it locked."""
        self._execute("SELECT 1")

    def disconnect(self) -> None:
        """SQLite's connections must not cross a fork. The next use connects again."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def forget_pending(self) -> None:
        """In a forked process: what was put before the fork is for the parent to write."""
        self._pending = {}

    def _trim(self) -> None:
        """Drops the older half until the rest fits. SQLite reuses the pages, so the file stops growing."""
        used = "SELECT (page_count - freelist_count) * page_size"
        used += " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        for _ in range(8):
            if not any(size > self._max_bytes for (size,) in self._execute(used)):
                return
            older = "SELECT rowid FROM entries ORDER BY written LIMIT (SELECT (count(*) + 1) / 2 FROM entries)"
            self._execute(f"DELETE FROM entries WHERE rowid IN ({older})")

    def _execute(self, query: str, arguments: Sequence[bytes] = ()) -> list[Any]:
        if not self._file:
            return []
        try:
            with self._connect() as connection:
                return connection.execute(query, arguments).fetchall()
        except (sqlite3.Error, OSError) as error:
            self._recover(error)
            return []

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            assert self._file
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._connection = sqlite3.connect(self._file, timeout=5, check_same_thread=False)
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER, written REAL)"
            )
        return self._connection

    def _recover(self, error: Exception) -> None:
        """Starts anew on a damaged file, and goes on without one that is locked or cannot be written."""
        self.disconnect()
        damaged = str(getattr(error, "sqlite_errorname", "")).startswith(
            ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
        )
        try:
            for suffix in ("", "-wal", "-shm") if damaged else ():
                Path(f"{self._file}{suffix}").unlink(missing_ok=True)
        except OSError:
            damaged = False
        if not damaged:
            self._file = None


class _Reducers(dict[type, Callable[[Any], Any]]):
    """Pickles a NamedTuple as a call of its class, which takes half the time of the general way."""

    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        if kind.__base__ is not tuple or "_fields" not in vars(kind):
            raise KeyError(kind)
        return self.setdefault(kind, lambda value: (kind, value[:]))


_REDUCERS = _Reducers()


def _pickled(value: object) -> bytes:
    pickler = pickle.Pickler(output := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(value)
    return output.getvalue()


class _PlainUnpickler(pickle.Unpickler):
    """Builds only containers and this package's plain classes, so a cache restored from elsewhere runs no code."""

    def find_class(self, module: str, name: str) -> type:
        if module == "builtins" and name in _SAFE_BUILTINS:
            container: type = super().find_class(module, name)
            return container
        if module.startswith("pipeline_planner."):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module and _is_plain(found):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} does not belong in the cache")


@cache
def _is_plain(kind: type) -> bool:
    """Whether building an instance only stores values.

    True of enums, NamedTuples, dataclasses, and subclasses of built-in types that keep the built-in constructor.
    """
    if issubclass(kind, Enum):
        return True
    if not {"__post_init__", "__del__", "__call__"}.isdisjoint(dir(kind)):
        return False
    if kind.__base__ in (str, int, tuple, frozenset, list, dict):
        return "_fields" in vars(kind) or {"__new__", "__init__", "__setstate__"}.isdisjoint(vars(kind))
    parameters = vars(kind).get("__dataclass_params__")
    return bool(parameters and parameters.init)


def user_cache() -> Cache:
    """The cache in $PLANNER_CACHE_DIR, or else in the user's cache directory."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return _cache_in(Path(os.environ.get("PLANNER_CACHE_DIR") or Path(home, "pipeline-planner")).absolute())


@cache
def _cache_in(directory: Path) -> Cache:
    opened = Cache(directory)
    atexit.register(opened.flush)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=opened.disconnect, after_in_child=opened.forget_pending)
    return opened
