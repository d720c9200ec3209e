"""Finds LLVM's and MLIR's headers on disk."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.build.compile_commands import DATABASE_FILE, Database
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.facts import digest

NO_UPSTREAM = "none"
PROJECTS = ("mlir", "llvm", "lld")

_OVERLAY = "utils/bazel/llvm-project-overlay"
# A build's include directory has only generated files, in some of these.
_SIGNS = ("mlir/IR", "llvm/ADT", "llvm/Config", "lld/Common")


class UpstreamDirectories(NamedTuple):
    include: tuple[Path, ...] = ()
    overlay: Path | None = None  # llvm-project's Bazel files


def named_directories(name: str | os.PathLike[str], root: Path, cache: Cache) -> UpstreamDirectories:
    """Finds the include directories of a checkout of llvm-project, an install, its include directory, or a build of the
    tree at `root`."""
    if name == NO_UPSTREAM:
        return UpstreamDirectories()
    if not (top := Path(name)).is_dir():
        raise InputError(f"upstream: {top} is not a directory")
    if (found := _below(top)).include and not (top / DATABASE_FILE).is_file():
        return found
    if not (top / DATABASE_FILE).is_file():
        raise InputError(f"upstream: {top} has neither LLVM's headers nor a {DATABASE_FILE}")
    if not (found := build_directories(top, root, cache)).include:
        raise InputError(f"upstream: no command in {top / DATABASE_FILE} has MLIR's headers on its include path")
    return found


def submodule_directories(submodule: Path) -> UpstreamDirectories:
    """Finds the include directories of upstream's submodule; empty if it is not checked out."""
    return _among(submodule / project / "include" for project in PROJECTS)


def build_directories(build: Path, root: Path, cache: Cache) -> UpstreamDirectories:
    """Finds upstream's directories on the include paths of a build's compile commands. That file is large, so it is
    read once."""
    status = (build / DATABASE_FILE).stat()
    key = digest("include paths", str(build.resolve()), str(root), status.st_mtime_ns, status.st_size)
    paths: list[str] | None = cache.get(key)
    if paths is None:
        cache.put(key, paths := Database(build, root).include_directories())
    return _among(map(Path, paths))


def _below(top: Path) -> UpstreamDirectories:
    in_checkout = submodule_directories(top)
    return in_checkout if in_checkout.include else _among([top / "include", top])


def _among(candidates: Iterable[Path]) -> UpstreamDirectories:
    holding = (path for path in candidates if any(os.path.isdir(path / sign) for sign in _SIGNS))
    include = tuple(dict.fromkeys(path.resolve() for path in holding))
    overlays = (directory.parent.parent / _OVERLAY for directory in include)
    return UpstreamDirectories(include, next(filter(os.path.isdir, overlays), None))
