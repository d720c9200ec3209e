"""The C++ files of a project, and the readings of each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._profiles.cpp import Cpp
from pipeline_planner._syntax.cpp.scan import Scan, read_directives, read_words
from pipeline_planner._syntax.cpp.settings import CppSettings

if TYPE_CHECKING:
    from pipeline_planner._syntax.cpp.outline import Outline
    from pipeline_planner._syntax.cpp.references import FileNames, Reference


def cpp_files(project: Project) -> list[str]:
    return project.files(*CPP_SUFFIXES)


@per_project
def cpp_settings(project: Project) -> CppSettings:
    return cpp_settings(project.base) if project.base else project.profile.table(Cpp).settings()


@per_project
def scans(project: Project) -> dict[str, Scan]:
    """The includes and macro definitions of every C++ file."""
    if project.base is None:
        return project.facts_of(read_directives, cpp_files(project))
    fresh = project.facts_of(read_directives, _changed_cpp(project))
    return {path: fresh.get(path) or scans(project.base)[path] for path in cpp_files(project)}


def files_mentioning(project: Project, *words: str) -> list[str]:
    """The C++ files that hold one of these identifiers anywhere, comments included. A quick way to narrow a search."""
    return sorted({path for word in words for path in _mentioning(project, word)})


def words_of(project: Project, paths: Iterable[str]) -> dict[str, bytes]:
    return project.facts_of(read_words, paths)


def outline(project: Project, path: str) -> "Outline":
    return outlines(project, [path])[path]


def outlines(project: Project, paths: Iterable[str]) -> dict[str, "Outline"]:
    from pipeline_planner._syntax.cpp.items import read_outline

    return project.facts_of(read_outline, paths, cpp_settings(project))


def file_names(project: Project, path: str) -> "FileNames":
    from pipeline_planner._syntax.cpp.references import read_names

    return project.facts(read_names, path, cpp_settings(project))


def references(project: Project, path: str) -> tuple["Reference", ...]:
    return file_names(project, path).references


def _mentioning(project: Project, word: str) -> list[str]:
    def search() -> list[str]:
        needle = f" {word} ".encode()
        found = [path for path, words in _own_words(project).items() if needle in words]
        if project.base:
            found += [path for path in _mentioning(project.base, word) if path not in project.changed]
        return found

    return project.memo(("mentioning", word), search)


@per_project
def _own_words(project: Project) -> dict[str, bytes]:
    return words_of(project, _changed_cpp(project) if project.base else cpp_files(project))


def _changed_cpp(project: Project) -> list[str]:
    return [p for p in project.changed if p.endswith(CPP_SUFFIXES) and p in project and project.is_modelled(p)]
