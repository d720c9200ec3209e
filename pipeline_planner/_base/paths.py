"""Paths in a tree: relative to its root, with `/`."""

from collections.abc import Iterator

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
