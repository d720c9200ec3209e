"""The `[builds]` table: the tree's build rules, and how its CMake files follow from its Bazel files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import ClassVar, Literal, cast

TargetKind = Literal["library", "binary", "test", "tablegen", "td_library", "doc", "lit", "other"]

_BAZEL_RULES = {
    "library": ("*cc_library",),
    "binary": ("*cc_binary",),
    "test": ("*cc_test",),
    "tablegen": ("*gentbl_cc_library", "*gentbl_filegroup", "gentbl"),
    "td_library": ("*td_library",),
    "doc": ("*tablegen_doc",),
    "lit": ("*lit_test_suite",),
}
_CMAKE_COMMANDS = {
    "library": ("*cc_library", "*add_library", "add_*_library", "add_*_library_*"),
    "binary": ("*cc_binary", "add_executable", "add_*_executable", "add_*_tool"),
    "test": ("*cc_test", "add_*unittest"),
    "tablegen": ("*tablegen_library",),
    "doc": ("*tablegen_doc",),
    "lit": ("*lit_test_suite",),
}


@dataclass(frozen=True)
class BuildSettings:
    TABLE: ClassVar[str] = "builds"

    bazel_rules: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """More patterns of rule names, by kind of target. A macro of the tree that matches none is expanded."""
    cmake_commands: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """More patterns of CMake commands, by kind of target."""
    repository_names: tuple[str, ...] = ()
    """What labels may call this repository, besides the name in its MODULE.bazel or WORKSPACE."""
    overlays: tuple[str, ...] = ()
    """Patterns of the directories whose BUILD file is laid over the repository's root."""
    skip_tags: tuple[str, ...] = ()
    """Bazel tags of targets that have no CMake counterpart."""
    cmake_mapping_files: tuple[str, ...] = ()
    """Python files whose tables map single labels to CMake targets. They are parsed, never run."""
    cmake_names: Mapping[str, str] = field(default_factory=dict)
    """For the other labels: a prefix, and what replaces it. The longest wins; then `/` and `:` become `::`."""
    cmake_name_patterns: Mapping[str, str] = field(default_factory=dict)
    """Patterns of labels that all map to one CMake target."""
    cmake_prefix_variable: str = "*PACKAGE_ROOT_PREFIX"
    """A pattern of the variable or keyword that gives a directory's targets their prefix."""
    cmake_keyword_order: tuple[str, ...] = ("NAME", "HDRS", "TEXTUAL_HDRS", "SRCS", "TOOLS", "DATA", "DEPS")
    """Where a new list goes in a CMake call."""
    cmake_start_marker: str = ""
    cmake_end_marker: str = ""
    """In a generated CMake file, what lies outside these two comments is written by hand."""
    rules_with_implicit_deps: tuple[str, ...] = ()
    """Patterns of the Bazel macros that add a dep of their own, so that their `DEPS` is written even when empty."""
    cmake_all_subdirectories: tuple[str, ...] = ("*add_all_subdirs",)
    """Patterns of the commands that add every subdirectory."""
    indirect_tools: tuple[str, ...] = ()
    """Programs that a lit test needs without naming them, because another of its tools runs them."""
    header_labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Patterns of headers from outside the tree, with the labels that they may belong to, likeliest first.

    `{N}` is part N of the header's path, without its suffix. A label counts only if the tree's targets bear it out.
    """

    def bazel_kind(self, function: str) -> TargetKind | None:
        return _kind(function, self.bazel_rules) or _kind(function, _BAZEL_RULES)

    def adds_all_subdirectories(self, command: str) -> bool:
        return any(fnmatchcase(command, pattern) for pattern in self.cmake_all_subdirectories)

    @property
    def maps_labels(self) -> bool:
        """Whether the profile says what CMake calls a Bazel label."""
        return bool(self.cmake_names or self.cmake_mapping_files)

    def has_implicit_deps(self, function: str) -> bool:
        return any(fnmatchcase(function, pattern) for pattern in self.rules_with_implicit_deps)

    def cmake_kind(self, command: str) -> TargetKind | None:
        return _kind(command, self.cmake_commands) or _kind(command, _CMAKE_COMMANDS)


def _kind(name: str, patterns: Mapping[str, tuple[str, ...]]) -> TargetKind | None:
    """The longest pattern that matches decides."""
    matches = [(len(pattern), kind) for kind in patterns for pattern in patterns[kind] if fnmatchcase(name, pattern)]
    return cast(TargetKind, max(matches)[1]) if matches else None
