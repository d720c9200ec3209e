"""Runs git."""

import os
import subprocess
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode

# A configured file system monitor is a program, and reading a tree starts none of the tree's programs.
GIT_COMMAND = ("git", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false")


class GitError(InputError):
    """git is missing, or failed."""


def git(root: Path, *args: str, stdin: bytes = b"") -> bytes:
    """Standard output of a git command that succeeded."""
    try:
        done = subprocess.run(
            [*GIT_COMMAND, *args], cwd=root, input=stdin, capture_output=True, check=False, env=git_environment()
        )
    except OSError as error:
        raise GitError(f"cannot run git in {root}: {error.strerror}") from error
    if done.returncode:
        raise GitError(f"git {args[0]}: {decode(done.stderr).strip() or f'exit status {done.returncode}'}")
    return done.stdout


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
