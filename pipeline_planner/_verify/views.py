"""The tree as the user's tools see it: as it is, or as a plan would leave it."""

import contextlib
import os
import posixpath
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pipeline_planner._base.paths import BINARY_SUFFIXES
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model.file_kinds import CMAKE_FILE
from pipeline_planner._model.project import Project
from pipeline_planner._source.source import UnreadableFile


@dataclass(frozen=True)
class View:
    project: Project
    sources: Path
    """Where the project's files are on disk."""
    generated: Path
    """Files that stand in for the build's, by the path that they would have in the tree."""
    stand_ins: set[str] = field(default_factory=set)
    is_whole: bool = True
    """False if `sources` has only the project's files, and neither submodules nor builds."""

    def locate(self, path: str) -> str:
        """Where an absolute path of the user's tree is in this view."""
        root = self.project.source.root
        if not Path(path).is_relative_to(root):
            return path
        here = self.sources / Path(path).relative_to(root)
        return str(here) if self.is_whole or here.exists() else path

    def stand_in_directories(self, include_directories: Iterable[str], build_dir: Path) -> list[str]:
        """What to search first, so that a stand-in is found by the same spelling as the file that it replaces."""
        found = []
        for directory in map(Path, include_directories):
            # A source directory spells its generated files as the build's directory for it does, wherever that is.
            for top in filter(directory.is_relative_to, (build_dir, self.project.source.root)):
                # In a larger build, the tree's outputs lie below some directories that the tree itself does not have.
                parts = directory.relative_to(top).parts
                mirrors = (Path(*parts[start:]) for start in range(len(parts) + 1))
                found.append(self.generated / next(m for m in mirrors if (self.sources / m).is_dir()))
        return [str(directory) for directory in dict.fromkeys(found) if directory.is_dir()]

    def stand_in(self, path: str) -> Path:
        """The file to write in place of a generated file of the build."""
        self.stand_ins.add(path)
        (self.generated / path).parent.mkdir(parents=True, exist_ok=True)
        return self.generated / path

    def tidy(self, message: str) -> str:
        """A tool's message, with paths from the repository root."""
        return message.replace(f"{self.sources}{os.sep}", "").replace(f"{self.generated}{os.sep}", "")


def present_view(project: Project, scratch: Path) -> View:
    return View(project, project.source.root, scratch / "generated")


def planned_view(project: Project, changes: ChangeSet, scratch: Path) -> View:
    """A mirror of the tree in `scratch`: the changed files are real, and most others are links to the user's.

    Files that a sparse checkout lacks are copied from git. So are all, from the tree, where links cannot be made.
    """
    has_links = _can_link(scratch)
    view = View(project.with_changes(changes), scratch / "tree", scratch / "generated", is_whole=has_links)
    unlinked = project.source.off_disk if has_links else project.source.paths
    copied = {path for path in unlinked if not path.endswith(BINARY_SUFFIXES)} - changes.paths
    # Modelled directories are real too, since `../` from a linked one would lead back into the user's tree.
    parents = {posixpath.dirname(path) for path in (*project.files(), *changes.paths, *copied)}
    directories = {directory for parent in parents for directory in (Path(parent), *Path(parent).parents)} | {Path()}
    own = {*map(Path, (*changes.paths, *copied)), *directories}
    for directory in sorted(directories):
        (view.sources / directory).mkdir(parents=True)
        if has_links:
            _mirror_entries(view, directory, own)
    for path in (*changes.written, *copied):
        with contextlib.suppress(UnreadableFile):
            data = view.project.read(path)
            with open(view.sources / path, "xb") as file:
                file.write(data)
    return view


def _can_link(directory: Path) -> bool:
    """Windows lets only an administrator, or a user in Developer Mode, make symbolic links."""
    directory.mkdir(parents=True, exist_ok=True)
    try:
        os.symlink("tree", directory / "link")
    except OSError:
        return False
    os.unlink(directory / "link")
    return True


def _mirror_entries(view: View, directory: Path, own: set[Path]) -> None:
    original = view.project.source.root / directory
    for entry in list(os.scandir(original)) if original.is_dir() else ():
        if (relative := directory / entry.name) in own or entry.name == ".git":
            continue
        if entry.name == CMAKE_FILE and entry.is_file():
            # bazel_to_cmake rewrites these, and must not do so through a link.
            shutil.copyfile(entry.path, view.sources / relative)
        else:
            target = view.locate(os.path.realpath(entry.path)) if entry.is_symlink() else entry.path
            os.symlink(target, view.sources / relative, target_is_directory=entry.is_dir())
