"""Tunes the garbage collector for one command. The model is many small objects with few cycles."""

import gc

_RARELY = (1_500_000, 3, 3)


def collect_rarely() -> None:
    gc.set_threshold(*_RARELY)


def exempt_live_objects() -> None:
    """Spares later collections the walk over all that exists now. A program that uses the API keeps its collector."""
    if gc.get_threshold() == _RARELY:
        gc.freeze()
