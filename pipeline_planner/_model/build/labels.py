"""Bazel labels: their one full spelling, the short one that build files use, and their names in CMake."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pipeline_planner._base.locations import Location
from pipeline_planner._model.file_kinds import WORKSPACE_FILES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._syntax.bazel.cmake_mapping import read_cmake_mapping
from pipeline_planner._syntax.bazel.reader import read_build_file


@dataclass(frozen=True)
class Labels:
    settings: BuildSettings
    own_prefixes: tuple[str, ...]
    """The prefix `@name//` for each name of this repository."""

    def full(self, written: str, package: str) -> str:
        """Writes a label in full: `//package:name` for a target of this tree, and `@repository//package:name` for any
        other."""
        if written.startswith(self.own_prefixes):
            written = written[written.index("//") :]
        if not written.startswith(("//", "@")):
            return f"//{package}:{written.removeprefix(':')}"
        if ":" in written or "//" not in written:
            return written
        return f"{written}:{written.rpartition('/')[2]}"

    def path(self, written: str, package: str) -> str | None:
        """The file that an entry of `srcs` names; None if it is in another repository."""
        if ":" not in written and not written.startswith(("//", "@")):
            return f"{package}/{written}" if package else written
        label = self.full(written, package)
        return posixpath.join(*split_label(label)) if label.startswith("//") else None


def split_label(label: str) -> tuple[str, str]:
    """The directory and the name in a full label of this tree."""
    package, _, name = label[2:].partition(":")
    return package, name


def short_label(label: str, package: str | None = None) -> str:
    """A full label as buildifier writes it in `package`."""
    directory, _, name = label.partition(":")
    if directory == f"//{package}":
        return f":{name}"
    return directory if directory.rpartition("/")[2] == name else label


def short_name(project: Project, label: str) -> str:
    """A target as people say it: from the source root, and without a name that repeats the directory's."""
    return project.profile.short(short_label(label).removeprefix("//"))


@query_of(Files(WORKSPACE_FILES))
def labels(project: Project) -> Labels:
    settings = project.profile.table(BuildSettings)
    declared = [
        rule.text(attribute)
        for path in WORKSPACE_FILES
        if path in project
        for rule in project.facts(read_build_file, path).rules
        if rule.function in ("module", "workspace")
        for attribute in ("name", "repo_name")
    ]
    return Labels(settings, tuple(f"@{name}//" for name in dict.fromkeys(("", *settings.repository_names, *declared))))


@dataclass(frozen=True)
class CMakeNames:
    labels: Labels
    listed: Mapping[str, tuple[str, ...]]
    is_complete: bool = True
    """False if a mapping file is missing. Another repository's labels may then have any name."""

    def of(self, written: str) -> tuple[str, ...] | None:
        """The CMake targets for a label as a BUILD file spells it: none, one or several. None if that is not known."""
        written = _without_repository(written, self.labels)
        if written in self.listed:
            return self.listed[written]
        if written.startswith("@") and not self.is_complete:
            return None
        settings = self.labels.settings
        for pattern, name in settings.cmake_name_patterns.items():
            if fnmatchcase(written, pattern):
                return (name,)
        if not written.startswith(("//", "@")):
            return (_scoped(written),)
        prefix = max((prefix for prefix in settings.cmake_names if written.startswith(prefix)), key=len, default=None)
        return None if prefix is None else (settings.cmake_names[prefix] + _scoped(written[len(prefix) :]),)


@query_of(
    Files(
        (
            ".py",
            *WORKSPACE_FILES,
        )
    )
)
def cmake_names(project: Project) -> CMakeNames:
    tree = labels(project)
    listed = {
        _without_repository(label, tree): names
        for path in tree.settings.cmake_mapping_files
        if path in project
        for label, names in project.facts(read_cmake_mapping, path).targets.items()
    }
    return CMakeNames(tree, listed, not missing_mapping_files(project))


def missing_mapping_files(project: Project) -> list[str]:
    """The `cmake_mapping_files` that the tree should have and lacks, each with a warning.

    A built-in profile also fits trees that never had one. So unless planner.toml names the file, it is missed only if
    git tracks it or its directory is there.
    """
    configured = project.profile.configured(BuildSettings).cmake_mapping_files

    def is_expected(path: str) -> bool:
        directory = posixpath.dirname(path)
        return (
            path in configured or path in project.source.deleted or bool(directory and project.is_directory(directory))
        )

    wanted = project.profile.table(BuildSettings).cmake_mapping_files
    missing = [path for path in wanted if path not in project and is_expected(path)]
    for path in missing:
        message = (
            "this file of `cmake_mapping_files` is missing, so CMake's names are unknown and cmake-drift is not run"
        )
        project.warn(Location(path, 1), message)
    return missing


def _without_repository(written: str, tree: Labels) -> str:
    return written[written.index("//") :] if written.startswith(tree.own_prefixes) else written


def _scoped(path: str) -> str:
    return path.replace(":", "::").replace("/", "::")
