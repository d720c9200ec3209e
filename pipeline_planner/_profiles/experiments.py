"""The profile's `[experiments]` table: what it takes to run the tree's pipelines from text, and to compare results."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class Experiments:
    TABLE: ClassVar[str] = "experiments"

    # Passes that repeat a pipeline but take none from text. Their body is written out `rounds` times instead.
    unrolled_passes: tuple[str, ...] = ()
    rounds: int = 2
    # Directories outside the roots whose code registers passes.
    tool_directories: tuple[str, ...] = ("tools",)
    # Ops that are not found directly in a module, each with the op that holds it.
    parents: dict[str, str] = field(default_factory=dict)
    # Words in the names of ops that have results and may yet touch memory, so that their place matters.
    effect_words: tuple[str, ...] = ("alloc", "atomic", "await", "call", "invoke", "store", "write")
    read_words: tuple[str, ...] = ("load", "read")
    # What an applied plan ends with. `{tests}` is a regular expression for the ends of the tests' paths.
    test_command: str = "cmake --build {build} && lit --verbose {build}/test --filter {tests}"
    build_dir: str = "build"  # for `{build}`, unless --build-dir is given
