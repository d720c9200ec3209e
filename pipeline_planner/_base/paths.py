"""Paths in a tree: relative to its root, with `/`."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

BINARY_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".pdf",
    ".ico",
    ".npy",
    ".bin",
    ".mlirbc",
    ".zip",
    ".gz",
    ".so",
    ".a",
)


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(f"{directory}/")


def directories_above(path: str) -> Iterator[str]:
    """From the nearest to the root, which is ""."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def with_toggled(ordered: Iterable[str], paths: Iterable[str]) -> list[str]:
    """A sorted list without those of `paths` that it has, and with the others."""
    found = list(ordered)
    for path in paths:
        at = bisect_left(found, path)
        has_it = found[at : at + 1] == [path]
        found[at : at + has_it] = [] if has_it else [path]
    return found
