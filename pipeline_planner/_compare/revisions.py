"""Compares two commits."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode
from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._compare.upstream import UpstreamChanges, compare_upstream
from pipeline_planner._model.project import Project
from pipeline_planner._source.git import GitError, git, resolve_commit
from pipeline_planner._source.revision import Revision

_SUBMODULE_MODE = "160000"


class SubmoduleMove(NamedTuple):
    path: str
    before: str
    after: str


class FileEdit(NamedTuple):
    """An entry of git's diff. A file that was not moved, or exists on one side only, has the same path twice."""

    old_path: str
    new_path: str
    old_id: str
    new_id: str
    is_submodule: bool


class RevisionComparison(Comparison):
    """The differences between two commits. Both commits are read under the profile of `project`, and files are followed
    as git follows them."""

    def __init__(self, project: Project, base: str, head: str) -> None:
        self.root = project.source.root
        self.base, self.head = resolve_commit(self.root, base), resolve_commit(self.root, head)
        self.edits = file_edits(self.root, self.base, self.head)
        moves = {edit.old_path: edit.new_path for edit in self.edits if edit.old_path != edit.new_path}
        super().__init__(_at(project, self.base), _at(project, self.head), moves)

    @cached_property
    def submodules(self) -> tuple[SubmoduleMove, ...]:
        return tuple(SubmoduleMove(e.new_path, e.old_id, e.new_id) for e in self.edits if e.is_submodule)

    @cached_property
    def upstream(self) -> tuple[UpstreamChanges, ...]:
        """The changes inside each moved submodule whose objects are at hand."""
        found = (compare_upstream(self.before, self.after, path, (old, new)) for path, old, new in self.submodules)
        return tuple(filter(None, found))


def file_edits(root: Path, base: str, head: str) -> list[FileEdit]:
    listing = git(root, "diff-tree", "-r", "-z", "--no-abbrev", "-M", "-l3000", "--ignore-submodules=none", base, head)
    fields = iter(decode(listing).split("\0")[:-1])
    edits = []
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        edits.append(FileEdit(old_path, new_path, old_id, new_id, _SUBMODULE_MODE in (old_mode, new_mode)))
    return edits


def require_commits(root: Path, *revisions: str) -> list[str]:
    """Resolves revisions to commit ids. In a shallow clone, a missing one gets a message that says what to fetch."""
    try:
        return [resolve_commit(root, revision) for revision in revisions]
    except InputError as error:
        raise InputError(f"{error}{shallow_advice(root)}") from error


def merge_base(root: Path, base: str, head: str) -> str:
    commits = require_commits(root, base, head)
    try:
        return decode(git(root, "merge-base", *commits)).strip()
    except GitError as error:
        if error.status != 1:
            raise
        raise InputError(f"{base} and {head} have no common ancestor here{shallow_advice(root)}") from error


def shallow_advice(root: Path) -> str:
    """The end of an error message about missing history."""
    try:
        shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    except GitError:
        shallow = False
    fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
    return f". This clone is shallow: run `{fetch}`, or give actions/checkout `fetch-depth: 0`" if shallow else ""


def _at(project: Project, commit: str) -> Project:
    source = project.source
    return project if isinstance(source, Revision) and source.commit == commit else project.at_revision(commit)
