"""Tunes the garbage collector for one command. The model is many small objects with few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = (1_000_000, 10, 10)
_OFTEN = (100_000, 10, 10)
_VERY_MANY = 100_000


def collect_rarely() -> None:
    """Most commands end before the first collection. One that gets that far is long, and then memory matters more."""
    gc.set_threshold(*_RARELY)
    gc.callbacks.append(lambda *_: gc.set_threshold(*_OFTEN))


@contextmanager
def loading() -> Iterator[None]:
    """If the block loads very many objects, spares later collections the walk over them.

    A program that uses the API keeps its collector as it is.
    """
    before = gc.get_count()[0]
    yield
    if gc.get_threshold() == _RARELY and gc.get_count()[0] - before > _VERY_MANY:
        gc.freeze()
