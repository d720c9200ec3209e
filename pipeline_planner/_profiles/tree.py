"""The profile's `[tree]` table: where things are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class Stage:
    name: str
    directory: str  # below the source root


@dataclass(frozen=True)
class TreeTable:
    TABLE: ClassVar[str] = "tree"

    marker: str = ""  # a directory that only a tree of this profile has
    source_root: str = ""  # components and layers are named from here
    roots: tuple[str, ...] = ()  # the directories that are read into the model
    exclude: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()  # a new include is spelled from the first that holds the header
    root_namespace: str = ""  # by default, what the namespaces of the passes have in common
    refactorable: bool = True  # whether the refactorings of passes and flags may run
    stages: tuple[Stage, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)  # short names of components
