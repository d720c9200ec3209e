"""The `[verify]` table: the tree's own tools that `planner verify` runs."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class VerifySettings:
    TABLE: ClassVar[str] = "verify"

    bazel_to_cmake: str = ""
    """A Python script that, run from the root with `--dir DIRECTORY`, rewrites the CMakeLists.txt there."""
