"""The profile's `[rules]` table: which rules run, how grave their findings are, and where they do not apply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

BASELINE_FILE = "planner-baseline.json"


@dataclass(frozen=True)
class RuleSettings:
    TABLE: ClassVar[str] = "rules"

    severity: Mapping[str, Literal["error", "warning", "note", "off"]] = field(default_factory=dict)  # by rule name
    exclude: tuple[str, ...] = ()  # patterns of paths, from the repository root, where nothing is reported
