"""The targets of one directory, whichever build system declares them."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._model.file_kinds import CMAKE_FILE, SOURCE_SUFFIXES
from pipeline_planner._profiles.builds import TargetKind
from pipeline_planner._syntax.bazel.evaluation import Glob
from pipeline_planner._syntax.build.conditions import ALWAYS, Condition, simplified

CODE_KINDS = ("library", "binary", "test")
"""The kinds of target that compile C++."""


class Dep(NamedTuple):
    label: str
    """The full label. For a CMake target from outside the tree, its name."""
    written: str
    line: int
    condition: Condition = ()


class Listing(NamedTuple):
    """A file that a target names."""

    path: str
    written: str
    line: int
    attribute: str
    """The list that names it: `srcs`, `hdrs`, `textual_hdrs`, `data` or `td_file`, in CMake too."""
    condition: Condition = ()


class CompileOption(NamedTuple):
    """A macro that a target defines, or another argument of its compiler."""

    attribute: str
    """The list that holds it: `defines`, `local_defines` or `copts`; in CMake also the command that gives it."""
    text: str
    line: int
    condition: Condition = ()
    inherited: bool = False
    """Whether the targets that depend on it get it too."""

    @property
    def definition(self) -> str:
        """The macro definition, `NAME` or `NAME=VALUE`; empty if it defines no macro."""
        is_plain = self.attribute.endswith(("defines", "definitions")) and not self.text.startswith(("-", "$"))
        return self.text if is_plain else self.text[2:] if self.text.startswith("-D") else ""

    @property
    def macro(self) -> str:
        return self.definition.partition("=")[0]


class TablegenOutput(NamedTuple):
    td_file: str
    options: tuple[str, ...]
    label: str

    @property
    def declares_passes(self) -> bool:
        return any("-gen-pass-decls" in option for option in self.options)

    @property
    def defines_patterns(self) -> bool:
        return any("-gen-rewriters" in option for option in self.options) or self.td_file.endswith(".pdll")


@dataclass(frozen=True, eq=False)
class Target:
    label: str
    """The full label, `//directory:name`, for a CMake target too."""
    rule: str
    kind: TargetKind
    build_file: str
    line: int
    listings: tuple[Listing, ...] = ()
    deps: tuple[Dep, ...] = ()
    outputs: tuple[str, ...] = ()
    """The files that it generates."""
    globs: tuple[tuple[str, Glob], ...] = ()
    """Each with its attribute. The build graph adds the files that they match to `listings`."""
    header_directories: tuple[str, ...] = ()
    """Where a CMake library keeps the headers that it does not list."""
    tools: tuple[Dep, ...] = ()
    """The programs that its tests run."""
    testonly: bool = False
    from_macro: bool = False
    complete: bool = True
    """Whether all of its files and deps could be worked out."""
    conditions: tuple[Condition, ...] = ALWAYS
    """The alternatives under which CMake declares it."""
    options: tuple[CompileOption, ...] = ()
    alwayslink: bool = False
    visibility: tuple[str, ...] | None = None
    """The full labels of its visibility: its own, or else its package's. Empty if neither is given, None if they are
    not known."""
    packages: tuple[str, ...] = ()
    """The packages of a `package_group`, whose `includes` are its `visibility`."""

    @property
    def name(self) -> str:
        return self.label.partition(":")[2]

    @cached_property
    def directory(self) -> str:
        """That of its build file, or for an overlay the one that it is laid over."""
        return self.label[2:].partition(":")[0]

    @property
    def lists_no_headers(self) -> bool:
        """Whether it is declared in LLVM's manner, by a CMake command with positional arguments."""
        return self.is_cmake and self.rule.startswith(("add_", "llvm_"))

    @property
    def is_cmake(self) -> bool:
        return self.build_file.endswith(CMAKE_FILE)

    @property
    def is_test(self) -> bool:
        return self.testonly or self.kind in ("test", "lit")

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The files that it compiles."""
        return tuple(listing.path for listing in self.listings if listing.path.endswith(SOURCE_SUFFIXES))

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Its sources, headers or tests, generated ones included; not its data."""
        return tuple(listing.path for listing in self.listings if listing.attribute != "data")

    def conditions_of(self, path: str) -> tuple[Condition, ...]:
        """The alternatives under which it has a file; none if it never does."""
        return simplified([listing.condition for listing in self.listings if listing.path == path])

    def conditions_of_dep(self, label: str) -> tuple[Condition, ...]:
        return simplified([dep.condition for dep in self.deps if dep.label == label])

    def keeps_private(self, header: str) -> bool:
        """Whether it is a Bazel library that has the header only in `srcs`, where no other target may include it."""
        attributes = {listing.attribute for listing in self.listings if listing.path == header}
        return attributes == {"srcs"} and self.kind == "library" and not self.is_cmake

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.directory}/")

    def globs_match(self, attribute: str, path: str, *, enforced: bool = False) -> bool:
        globs = (glob for key, glob in self.globs if key == attribute and glob.enforced == enforced)
        return any(glob_matches(glob, self.relative(path)) for glob in globs)


class Package(NamedTuple):
    build_file: str
    targets: tuple[Target, ...]
    tablegen_outputs: dict[str, TablegenOutput]
    understood: bool
    """Whether all of the build file was read."""
    checks_layering: bool = False
    """Whether Bazel's `layering_check` is on, so that each include needs a direct dep."""
    cmake_prefix: str | None = None
    """What the names of the CMake targets here and below start with, if this directory sets that."""


def glob_matches(glob: Glob, relative_path: str) -> bool:
    parts = relative_path.split("/")

    def matches(pattern: str) -> bool:
        consumed = {0}
        for piece in pattern.split("/"):
            if piece == "**":
                consumed = set(range(min(consumed, default=len(parts) + 1), len(parts) + 1))
            else:
                consumed = {count + 1 for count in consumed if count < len(parts) and fnmatchcase(parts[count], piece)}
        return len(parts) in consumed

    return any(map(matches, glob.include)) and not any(map(matches, glob.exclude))
