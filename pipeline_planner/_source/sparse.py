"""Keeps edits away from the files that a sparse checkout leaves off the disk."""

import os
import posixpath
import shlex
from collections.abc import Collection, Iterable
from pathlib import Path

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import decode
from pipeline_planner._base.naming import counted
from pipeline_planner._base.paths import directories_above
from pipeline_planner._source.git import configured, git, is_in_repository


def not_checked_out(root: Path, paths: Iterable[str]) -> list[str]:
    """Those of the paths that git tracks and does not keep on disk."""
    absent = {path for path in paths if not os.path.lexists(root / path)}
    if not absent or not is_in_repository(root):
        return []
    listing = decode(git(root, "ls-files", "-z", "-t")).split("\0")
    return sorted(absent.intersection(entry[2:] for entry in listing if entry.startswith("S")))


def require_checked_out(root: Path, paths: Iterable[str]) -> None:
    if absent := not_checked_out(root, paths):
        raise Refusal(RefusalKind.UNSUPPORTED, sparse_advice(root, absent), absent)


def sparse_advice(root: Path, absent: Collection[str]) -> str:
    """Says how to put the files on disk."""
    if configured(root, r"^core\.sparsecheckoutcone$").get("core.sparsecheckoutcone") == "true":
        directories = {posixpath.dirname(path) for path in absent}
        patterns = sorted(each for each in directories if directories.isdisjoint(directories_above(each)))
    else:
        patterns = [f"/{path}" for path in absent]
    place = [] if root == Path.cwd() else ["-C", root.as_posix()]
    command = shlex.join(["git", *place, "sparse-checkout", "add", *patterns])
    return f"this sparse checkout lacks {counted(len(absent), 'file')} that would change; first run `{command}`"
