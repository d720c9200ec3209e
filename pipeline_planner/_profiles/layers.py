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

    @property
    def verb(self) -> str:
        return "must" if self.severity == "error" else "should"


@dataclass(frozen=True)
class HelperHome:
    """A directory that `suggest` may move a helper to."""

    directory: str
    about: tuple[str, ...] = ()  # it takes only helpers on the ops of these upstream namespaces; without any, all


@dataclass(frozen=True)
class Layers:
    TABLE: ClassVar[str] = "layers"

    rules: tuple[LayerRule, ...] = ()
    dialects: tuple[str, ...] = ()  # the layers that each belong to one dialect
    shared_passes: tuple[str, ...] = ()  # the components for passes that belong to no stage, the best first
    helper_homes: tuple[HelperHome, ...] = ()  # the best first
    dialect_helpers: str = ""  # the directory in a dialect that holds the helpers for its ops
