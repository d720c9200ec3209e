"""The profile's `[lifecycle]` table: what adding, moving and removing passes needs to know about a tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from pipeline_planner._base.paths import is_within


@dataclass(frozen=True)
class Phases:
    """How the driver lets a compilation stop and resume. It runs each stage inside an `if` that names the stage's
    phase, and an `if` that names the phase again stops after it."""

    enum: str = ""  # of the phases, in their order
    markers: tuple[str, ...] = ()  # the calls that mark where a phase begins and ends, if they do not name the enum
    listing: str = ""  # the function that gives each phase its name and description, in one call of three arguments
    description: str = "Compiles up to {}."  # of a new phase
    tables: tuple[str, ...] = ()  # Markdown pages with a table of the phases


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
    opt_tool: str = ""  # what a new lit test runs; by default, what the tests beside it do
    registration_file: str = ""  # below the source root: where the tools register each component's passes
    phases: Phases = field(default_factory=Phases)
    after_split: tuple[str, ...] = ()  # what a new stage needs that is left to a person

    def is_history(self, path: str) -> bool:
        return any(is_within(path, directory) for directory in self.history)
