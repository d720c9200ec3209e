"""The profile's `[layers]` table: which parts of the tree must not depend on which, and why.

A layer is a directory below the source root, with everything in it. `*` stands for any one directory's name, and a
leading `/` for the repository root.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class LayerRule:
    within: tuple[str, ...]
    forbid: tuple[str, ...]
    reason: str
    allow: tuple[str, ...] = ()  # parts of the forbidden layers that may be used all the same
    exempt_files: tuple[str, ...] = ()  # names of files that the rule does not apply to
    includes_only: bool = False
    severity: Literal["error", "warning"] = "error"


@dataclass(frozen=True)
class Layers:
    TABLE: ClassVar[str] = "layers"

    rules: tuple[LayerRule, ...] = ()
    dialects: tuple[str, ...] = ()  # the layers that each belong to one dialect
    shared_passes: tuple[str, ...] = ()  # homes for passes and patterns that belong to no stage
    shared_helpers: tuple[str, ...] = ()  # homes for helpers, the lowest first
