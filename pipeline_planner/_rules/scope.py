"""The part of a tree that a check is limited to."""

from collections.abc import Iterable

from pipeline_planner._base.paths import directories_above
from pipeline_planner._model.project import Project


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
