"""The profile's `[lifecycle]` table: what adding, moving and removing passes needs to know about a tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from pipeline_planner._base.paths import is_within


@dataclass(frozen=True)
class Lifecycle:
    TABLE: ClassVar[str] = "lifecycle"

    driver: str = ""  # the pipeline that runs every stage
    # Passes that only tidy up after another, by flag and by unqualified factory.
    cleanup_flags: tuple[str, ...] = ("canonicalize", "cse")
    cleanup_factories: tuple[str, ...] = ("createCanonicalizerPass", "createCSEPass")
    # The TableGen names of the passes after which the IR is a different thing, with what each does.
    barriers: Mapping[str, str] = field(default_factory=dict)
    history: tuple[str, ...] = ()  # directories of dated writing, which keeps the names of its day
    opt_tool: str = "mlir-opt"  # what a new lit test runs
    registration_file: str = ""  # below the source root: where the tools register each component's passes
    after_split: tuple[str, ...] = ()  # what a new stage needs that is left to a person

    def is_history(self, path: str) -> bool:
        return any(is_within(path, directory) for directory in self.history)
