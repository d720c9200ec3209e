"""The profile's `[graph]` table: how components are grouped in the overview."""

from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class AreaSetting:
    name: str
    directories: tuple[str, ...]  # named as components are; the longest that holds a component decides
    role: Literal["driver", "backend", "dialect", "library"] = "library"


@dataclass(frozen=True)
class GraphSettings:
    TABLE: ClassVar[str] = "graph"

    areas: tuple[AreaSetting, ...] = ()  # each stage is an area too
