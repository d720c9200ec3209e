"""Finds a short list that still fails, in few tries."""

from collections.abc import Callable, Iterator

Indexes = tuple[int, ...]


def shrink(count: int, fails: Callable[[Indexes], bool]) -> Iterator[Indexes]:
    """Yields ever shorter sublists of `range(count)` that fail, as the whole does. No item of the last can be left out.

    Bisecting for the shortest prefix that fails finds the last item that is needed. Keeping that one and bisecting
    what precedes it finds the next, so k needed items take about k * log2(count) tries.
    """
    needed: Indexes = ()
    prefix = count
    while prefix and not fails(needed):
        passing = 0
        while prefix - passing > 1:
            middle = (passing + prefix) // 2
            if fails(candidate := (*range(middle), *needed)):
                prefix = middle
                yield candidate
            else:
                passing = middle
        prefix -= 1
        needed = (prefix, *needed)
    yield needed

    # An item may have been needed only to prepare for others that have since gone.
    while (shorter := next(filter(fails, _with_one_left_out(needed)), None)) is not None:
        needed = shorter
        yield needed


def _with_one_left_out(items: Indexes) -> Iterator[Indexes]:
    return (items[:position] + items[position + 1 :] for position in range(len(items)))
