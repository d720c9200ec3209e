"""The `[pipelines]` table: the tree's own ways of building pipelines, beyond those of MLIR."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class PipelineConventions:
    TABLE: ClassVar[str] = "pipelines"

    nests: tuple[str, ...] = ()
    """Classes that wrap a pass manager and add each pass to the nests of several ops."""
    commit_method: str = ""
    """A nest whose class has this method is inserted when that is called, or else when it is destroyed."""
    predicated_adds: tuple[str, ...] = ()
    """Methods of a nest that take a condition and a pass."""
    targeted_adds: tuple[str, ...] = ()
    """Methods of a nest that add a pass to the op named by their template argument only."""
    silent_calls: tuple[str, ...] = ()
    """Macros and functions that are given a pass manager and add nothing to it in an ordinary build."""
    flag_binder: str = ""
    """The method in which an options struct binds its fields to flags."""
    flag_getter: str = ""
    """What follows an options struct's name to get the instance that is bound to flags."""
    level_flag: str = ""
    """The flag that sets every optimisation level that has not been set by its own flag."""
    deprecation: str = ""
    """The argument of a flag's binding that marks it as deprecated."""
    macros: dict[str, bool] = field(default_factory=dict)
    """Patterns of macro names, and whether an ordinary build defines them."""
    anchors: dict[str, str] = field(default_factory=dict)
    """A pass manager parameter's name, and the op that it runs on when its passes do not tell."""
    tests: tuple[str, ...] = ("*/unittests/*", "unittests/*")
    """Patterns of paths whose functions are not listed as pipelines."""
    submodules: tuple[str, ...] = ()
    """Glob patterns, from the repository root, of upstream pass files to read when they are checked out."""
    vendored: tuple[str, ...] = ()
    """Directories of the repository, outside the roots, whose `Passes.td` files count as upstream's."""
