"""Carries the `#if` lines around code along with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from pipeline_planner._base.locations import line_start
from pipeline_planner._syntax.cpp.conditionals import Conditional

Data = TypeVar("Data", bound=bytes)


def under_conditions(
    texts: Iterable[tuple[Data, Sequence[Conditional], bytes]], cut: Callable[[Data, int, int], bytes], gap: bytes = b""
) -> Iterator[bytes]:
    """Each text under the branches that held it in its file, whose lines `cut` copies. `gap` follows each paragraph.

    Neighbours from one `#if` share it again.
    """
    opened: list[tuple[Data, Conditional]] = []
    is_first = True
    for data, branches, text in texts:
        shared = 0
        while shared < min(len(opened), len(branches)) and opened[shared] == (data, branches[shared]):
            shared += 1
        earlier = opened[shared] if shared < min(len(opened), len(branches)) else None
        continues = earlier and earlier[0] == data and earlier[1].whole == branches[shared].whole
        written = len(earlier[1].directives) if earlier and continues and earlier[1] < branches[shared] else 0
        yield from (_endif(*each, cut) for each in reversed(opened[shared + bool(written) :]))
        yield b"" if is_first or written else gap
        for branch in branches[shared:]:
            yield from (cut(data, *line) for line in branch.directives[written:])
            written = 0
        yield text
        opened, is_first = [(data, branch) for branch in branches], False
    yield from (_endif(*each, cut) for each in reversed(opened))
    yield b"" if is_first else gap


def _endif(data: Data, branch: Conditional, cut: Callable[[Data, int, int], bytes]) -> bytes:
    line = cut(data, line_start(data, branch.whole.end - 1), branch.whole.end)
    return line if line.endswith(b"\n") else line + b"\n"
