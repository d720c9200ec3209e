"""Finds the thing that a user named."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from pipeline_planner._base.errors import InputError

T = TypeVar("T")


def choose(
    kind: str, wanted: str, things: Iterable[T], names: Callable[[T], Iterable[str]], describe: Callable[[T], str]
) -> T:
    """An exact name wins, then one that differs only in letter case. `describe` gives a thing's unambiguous name."""
    named = [(thing, list(names(thing))) for thing in things]
    for fold in (str, str.casefold):
        found = [thing for thing, spellings in named if fold(wanted) in map(fold, spellings)]
        if len(found) == 1:
            return found[0]
        if found:
            candidates = "".join(f"\n  {name}" for name in sorted(map(describe, found)))
            raise InputError(f"the {kind} name {wanted!r} is ambiguous; name one of:{candidates}")
    raise InputError(f"no {kind} is named {wanted!r}{did_you_mean(wanted, (s for _, all_ in named for s in all_))}")


def did_you_mean(wanted: str, known: Iterable[str]) -> str:
    """The end of an error message that offers the nearest names, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in sorted(known)}
    folded = wanted.casefold()
    nearest = get_close_matches(folded, spellings, n=3) or [name for name in spellings if folded in name][:3]
    return f"; did you mean {' or '.join(spellings[name] for name in nearest)}?" if nearest else ""


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 2 more`."""
    *first, last = names = list(dict.fromkeys(names)) or [""]
    if len(names) > most + 1:
        first, last = names[:most], f"{len(names) - most} more"
    return f"{', '.join(first)} and {last}" if first else last


def most_common(values: Iterable[T | None]) -> T | None:
    """The most frequent of the values that are not empty; the first of them in a tie."""
    counts = Counter(filter(None, values)).most_common(1)
    return counts[0][0] if counts else None
