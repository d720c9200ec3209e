"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS_ON_TERMINAL = 0.5
_QUIET_SECONDS_IN_LOG = 10.0


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yields `items`. Quick work prints nothing; a terminal gets one line that is erased, a log an occasional line."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    terminal = sys.stderr.isatty()
    pause = _QUIET_SECONDS_ON_TERMINAL if terminal else _QUIET_SECONDS_IN_LOG
    due = time.monotonic() + pause
    shown = False
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= due:
                line = f"{label}: {done}" + (f" of {total}" if total else "")
                print(f"\r\x1b[K{line}" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
                due, shown = time.monotonic() + pause, True
            yield item
    finally:
        if shown and terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
