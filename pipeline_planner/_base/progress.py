"""Progress of long work, on standard error."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS_ON_TERMINAL = 1.0
_QUIET_SECONDS_IN_LOG = 2.0
_SECONDS_BETWEEN_UPDATES = 0.1
_SECONDS_BETWEEN_LOG_LINES = 10.0


@dataclass
class _Clock:
    due: float
    process: int = field(default_factory=os.getpid)  # a fork of it says nothing


_program: list[_Clock] = []


def start_clock() -> None:
    """Counts the quiet time from now and for the whole program, so that many short loops show progress as a long one
    does."""
    _program[:] = [_new_clock()]


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yields `items`. Quick work prints nothing; a terminal gets one line that is erased, a log an occasional line."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    clock = _program[0] if _program else _new_clock()
    shown = False
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= clock.due and clock.process == os.getpid():
                line = f"{label}: {done}" + (f" of {total}" if total else "")
                shown = sys.stderr.isatty()
                print(f"\r\x1b[K{line}" if shown else f"{line}\n", end="", file=sys.stderr, flush=True)
                clock.due = time.monotonic() + (_SECONDS_BETWEEN_UPDATES if shown else _SECONDS_BETWEEN_LOG_LINES)
            yield item
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _new_clock() -> _Clock:
    return _Clock(time.monotonic() + (_QUIET_SECONDS_ON_TERMINAL if sys.stderr.isatty() else _QUIET_SECONDS_IN_LOG))
