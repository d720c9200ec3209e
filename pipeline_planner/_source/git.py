"""Runs git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode

# A configured file system monitor is a program, and reading a tree starts none of the tree's programs.
GIT_COMMAND = ("git", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false")


class GitError(InputError):
    """git is missing, or failed. `status` is its exit status, if it ran."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def git(
    root: Path,
    *args: str,
    stdin: bytes = b"",
    settings: Mapping[str, str] | None = None,
    environment: Mapping[str, str] | None = None,
) -> bytes:
    """Standard output of a git command that succeeded."""
    options = (word for key, value in (settings or {}).items() for word in ("-c", f"{key}={value}"))
    command, variables = [*GIT_COMMAND, *options, *args], {**git_environment(), **(environment or {})}
    try:
        done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, check=False, env=variables)
    except OSError as error:
        raise GitError(f"cannot run git in {root}: {error.strerror}") from error
    if status := done.returncode:
        raise GitError(f"git {args[0]}: {decode(done.stderr).strip() or f'exit status {status}'}", status)
    return done.stdout


def configured(root: Path, pattern: str) -> dict[str, str]:
    """git's settings whose keys match a regular expression."""
    try:
        listing = decode(git(root, "config", "-z", "--get-regexp", pattern)).split("\0")[:-1]
    except GitError as error:
        if error.status == 1:
            return {}
        raise
    return {key: value for key, _, value in (entry.partition("\n") for entry in listing)}


def is_in_repository(root: Path) -> bool:
    """Whether git is in charge of the directory: it is a repository, or one above it tracks some of its files."""
    if (root / ".git").exists():
        return True
    is_below_one = any((parent / ".git").exists() for parent in root.absolute().parents)
    try:
        return is_below_one and bool(git(root, "ls-files", "-z"))
    except GitError as error:
        if "not a git repository" in str(error):
            return False
        raise


def git_environment() -> dict[str, str]:
    return {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


def resolve_commit(root: Path, revision: str) -> str:
    try:
        return decode(git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")).strip()
    except GitError as error:
        if "not a git repository" in str(error):
            raise InputError(f"{root} is not a git repository, so it has no revision {revision!r}") from error
        if "Needed a single revision" in str(error):
            raise InputError(f"{revision!r} is not a commit of the repository at {root}") from error
        raise
