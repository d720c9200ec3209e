"""What a query declares that it reads, besides the profile.

An input's `change` is false if an overlay leaves it as it was, and equal for two overlays that change it alike.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._base.paths import BINARY_SUFFIXES, with_toggled
from pipeline_planner._model.project import Project
from pipeline_planner._source.facts import digest

Arguments = tuple[Hashable, ...]


class Files(NamedTuple):
    """The files under the profile's roots whose paths have one of these endings."""

    endings: tuple[str, ...]
    everywhere: bool = False
    """Those outside the roots too, unless they are binary or the profile excludes them."""
    only: Callable[[str], bool] | None = None
    """A further test of the path, for files from everywhere."""

    def __repr__(self) -> str:
        return f"{self.endings} {self.everywhere} {self.only and self.only.__qualname__}"

    def paths(self, project: Project, _: Arguments = ()) -> Sequence[str]:
        if not self.everywhere:
            return project.files(*self.endings)
        if (self, "paths") not in project.answers:
            project.answers[self, "paths"] = (
                with_toggled(self.paths(project.base), self.among(project, project.added_or_removed))
                if project.base
                else self.among(project, project.source.paths)
            )
        found: list[str] = project.answers[self, "paths"]
        return found

    def among(self, project: Project, paths: Iterable[str]) -> list[str]:
        if not self.everywhere:
            return [path for path in paths if path.endswith(self.endings) and project.is_modelled(path)]
        excluded = tuple(f"{directory}/" for directory in project.profile.tree.exclude)
        named = (path for path in paths if path.endswith(self.endings) and not path.startswith(excluded))
        return list(filter(self.only, (path for path in named if not path.endswith(BINARY_SUFFIXES))))

    def change(self, overlay: Project, base: Project, _: Arguments) -> object:
        changed = (path for path in overlay.changed if path.endswith(self.endings))
        return {path: overlay.read(path) if path in overlay else None for path in changed}

    def fingerprint(self, project: Project, _: Arguments = ()) -> str:
        if self not in project.answers:
            project.answers[self] = _fingerprint(project, self.paths(project))
        found: str = project.answers[self]
        return found


class NamedFiles(NamedTuple):
    """The files that a function of the query's own arguments names. Those that do not exist are inputs too."""

    function: Callable[..., Sequence[str]]

    def paths(self, project: Project, arguments: Arguments) -> Sequence[str]:
        return [path for path in self.function(project, *arguments) if path in project]

    def change(self, overlay: Project, base: Project, arguments: Arguments) -> object:
        named = self.function(overlay, *arguments)
        is_changed = any(path in overlay.changed for path in named) or named != self.function(base, *arguments)
        return is_changed and object()  # like no other overlay's: a few edited files are quick to read again

    def fingerprint(self, project: Project, arguments: Arguments) -> str:
        return _fingerprint(project, self.paths(project, arguments))


class FileListing(NamedTuple):
    """Which files exist, whatever they hold."""

    def paths(self, project: Project, _: Arguments) -> Sequence[str]:
        return ()

    def change(self, overlay: Project, base: Project, _: Arguments) -> object:
        return overlay.added_or_removed

    def fingerprint(self, project: Project, _: Arguments) -> str:
        if "listing" not in project.answers:
            project.answers["listing"] = digest("\n".join(project.source.paths))
        found: str = project.answers["listing"]
        return found


class Answer(NamedTuple):
    """What another query answers. An edit that leaves that answer as it was goes no further."""

    query: Callable[[Project], object]

    def paths(self, project: Project, _: Arguments) -> Sequence[str]:
        return ()

    def change(self, overlay: Project, base: Project, _: Arguments) -> object:
        answer = self.query(overlay)
        return answer != self.query(base) and [answer]

    def fingerprint(self, project: Project, _: Arguments) -> str:
        return digest(self.query(project))


Input = Files | NamedFiles | FileListing | Answer

LISTING = FileListing()
EVERY_FILE = Files(("",), everywhere=True)
REAL_TREE = Files(())
"""For what an overlay takes from the tree under it, whatever it changes: a habit, or what upstream has."""


def _fingerprint(project: Project, paths: Sequence[str]) -> str:
    return digest("\0".join(paths), "".join(project.source.blob_ids(paths).values()))
