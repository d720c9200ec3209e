"""The profile's `[experiments]` table: what it takes to run the tree's pipelines from text, and to compare results."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Experiments:
    TABLE: ClassVar[str] = "experiments"

    # Passes that repeat a pipeline but take none from text. Their body is written out `rounds` times instead.
    unrolled_passes: tuple[str, ...] = ()
    rounds: int = 2
    # An op with results whose name holds one of these words may touch memory, so its place matters.
    effect_words: tuple[str, ...] = ("alloc", "atomic", "await", "call", "invoke", "load", "read", "store", "write")
