"""The part of a tree that a check is limited to."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar

from pipeline_planner._base.paths import directories_above
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Input

T = TypeVar("T")
Search = Callable[[Project, "Scope"], Iterable[T]]


class Scope:
    """The files that changed, under their old and their new paths; without any, the whole tree.

    A rule must report every finding that a change to these files can add or remove, and may report more. The findings
    before and after the change are compared, so a rule picks what to look at from these paths and the `other`
    revision: what it looks at in one it must look at in both.
    """

    def __init__(self, paths: Iterable[str] | None = None, other: Project | None = None) -> None:
        self.other = other
        self.is_whole = paths is None
        self.paths = frozenset(paths or ())
        self._holders = {directory for path in self.paths for directory in directories_above(path)}

    def covers(self, path: str) -> bool:
        """Whether this file changed."""
        return self.is_whole or path in self.paths

    def touches(self, *endings: str) -> bool:
        """Whether a file whose path has one of these endings changed."""
        return self.is_whole or any(path.endswith(endings) for path in self.paths)

    def touches_subtree(self, directory: str) -> bool:
        """Whether a file anywhere below this directory changed."""
        return self.is_whole or directory in self._holders


def stored_for_whole_tree(*inputs: Input) -> Callable[[Search[T]], Search[T]]:
    """Keeps on disk what a search of the whole tree finds, for as long as its `inputs` are unchanged."""

    def decorate(search: Search[T]) -> Search[T]:
        @query_of(*inputs, stored=True)
        @wraps(search)
        def whole(project: Project) -> list[T]:
            return list(search(project, Scope()))

        return lambda project, scope: whole(project) if scope.is_whole else search(project, scope)

    return decorate
