"""The `[upstream]` table: where a tree keeps LLVM and MLIR."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class UpstreamSettings:
    TABLE: ClassVar[str] = "upstream"

    builds: tuple[str, ...] = (".", "build")
    """Directories that may hold a compile_commands.json. The last that has one counts."""
    submodules: tuple[str, ...] = ()
    """Where llvm-project may be checked out. The last that is counts."""
    repository: str = "llvm-project"
    """What the tree's Bazel labels call it."""
