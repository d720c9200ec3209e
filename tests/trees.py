"""Trees for tests. A fixture is one string in which a line `//- PATH` starts each file; `~/` is the source root."""

import contextlib
import io
import re
import subprocess
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from pipeline_planner._cli.main import run
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.profile import CONFIG_FILE, Profile
from pipeline_planner._source.overlay import Overlay
from pipeline_planner._source.source import Source, UnreadableFile, blob_id

ROOT = "compiler/src/iree/compiler"


class Empty(Source):
    """No files. Under an overlay it makes a tree that exists only in memory."""

    root = Path()
    paths = ()

    def read(self, path):
        raise UnreadableFile(path, "no such file")

    def blob_ids(self, paths):
        return {path: blob_id(self.read(path)) for path in paths}

    def mode(self, path):
        raise UnreadableFile(path, "no such file")


def path(name):
    return re.sub(r"^~/", f"{ROOT}/", name)


def files(*fixtures):
    """The bytes of each file. A fixture may also be a dict; later fixtures replace the files of earlier ones."""
    found = {}
    for fixture in fixtures:
        if isinstance(fixture, str):
            parts = re.split(r"^//- (.+)\n?", dedent(fixture), flags=re.MULTILINE)
            fixture = dict(zip(parts[1::2], parts[2::2], strict=True))
        found |= {path(name): data.encode() if isinstance(data, str) else data for name, data in fixture.items()}
    return found


def project(*fixtures, profile="iree"):
    """A project that exists only in memory."""
    found = files(*fixtures)
    source = Overlay(Empty(), ChangeSet(FileChange(None, name, b"", data) for name, data in found.items()))
    return Project(source, Profile(profile, found.get(CONFIG_FILE, b"")))


def write_tree(root, *fixtures):
    for name, data in files(*fixtures).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def git(root, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *args], cwd=root, check=True, capture_output=True).stdout.decode().strip()


def commit(root, *fixtures, message="Change"):
    """Writes the fixtures and commits everything, in a new repository if need be. Returns the commit's id."""
    root.mkdir(parents=True, exist_ok=True)
    write_tree(root, *fixtures)
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "--all")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return git(root, "rev-parse", "HEAD")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def planner(*args, cwd):
    """Runs the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run([str(arg) for arg in args])
    return Outcome(code, out.getvalue(), err.getvalue())
