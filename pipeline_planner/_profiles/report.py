"""The profile's `[report]` table: where the explorer's links lead when the clone has no remote on the web."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class ReportSettings:
    TABLE: ClassVar[str] = "report"

    repository: str = ""  # its web address
    repository_sign: str = ""  # a path without which the tree is only laid out like that repository
