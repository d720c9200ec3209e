"""Recognises the same thing in two revisions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

MatchKey = tuple[Callable[[T], Hashable], Callable[[T], Hashable]]
"""What to call a thing of the old revision, and a thing of the new one, so that equal names mean the same thing."""


class Pairing(NamedTuple, Generic[T]):
    pairs: list[tuple[T, T]]
    removed: list[T]
    added: list[T]


def same(key: Callable[[T], Hashable]) -> MatchKey[T]:
    return key, key


def pair_up(before: Iterable[T], after: Iterable[T], match_keys: Iterable[MatchKey[T]]) -> Pairing[T]:
    """Tries the clues in turn on what is still unpaired. One that is empty, or that fits several, pairs nothing."""
    old, new = dict(enumerate(before)), dict(enumerate(after))
    pairs = []
    for old_key, new_key in match_keys:
        if not old or not new:
            break
        candidates = _unique(new, new_key)
        for key, index in _unique(old, old_key).items():
            if key in candidates:
                pairs.append((old.pop(index), new.pop(candidates[key])))
    return Pairing(pairs, list(old.values()), list(new.values()))


def _unique(things: dict[int, T], key: Callable[[T], Hashable]) -> dict[Hashable, int]:
    groups = defaultdict(list)
    for index, thing in things.items():
        groups[key(thing)].append(index)
    return {name: indexes[0] for name, indexes in groups.items() if name and len(indexes) == 1}
