"""Opens the tree for the commands that take a range of commits."""

from collections.abc import Iterator
from contextlib import contextmanager

from pipeline_planner._cli.options import ReadOnlyTree, WorkingTree
from pipeline_planner._compare.revisions import require_commits
from pipeline_planner._model.project import Project, find_root


@contextmanager
def open_commit(tree: WorkingTree, revision: str, for_others: bool = False) -> Iterator[Project]:
    """The project at `revision`, whose profile then holds for the whole range."""
    [commit] = require_commits(find_root(tree.directory), revision)
    with ReadOnlyTree(directory=tree.directory, rev=commit).open(for_others) as project:
        yield project
