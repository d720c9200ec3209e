"""The C++ files of a project, and the readings of each."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, files_containing, query, query_of
from pipeline_planner._model.queries.inputs import REAL_TREE, Files
from pipeline_planner._profiles.cpp import Cpp
from pipeline_planner._syntax.cpp.scan import Scan, read_directives, read_words
from pipeline_planner._syntax.cpp.settings import CppSettings

if TYPE_CHECKING:
    from pipeline_planner._syntax.cpp.outline import Outline
    from pipeline_planner._syntax.cpp.references import FileNames, Reference


CPP_FILES = Files(CPP_SUFFIXES)


def cpp_files(project: Project) -> list[str]:
    return project.files(*CPP_SUFFIXES)


@query_of(REAL_TREE)
def cpp_settings(project: Project) -> CppSettings:
    return project.profile.table(Cpp).settings()


@query
def scans(project: Project) -> Mapping[str, Scan]:
    """The includes and macro definitions of every C++ file."""
    return file_index(project, read_directives, CPP_FILES)


def word_index(project: Project) -> Mapping[str, bytes]:
    """The distinct words of every C++ file."""
    return file_index(project, read_words, CPP_FILES)


def files_mentioning(project: Project, *words: str) -> list[str]:
    """The C++ files that hold one of these identifiers anywhere, comments included. A quick way to narrow a search."""
    return sorted(
        {path for word in words for path in files_containing(project, read_words, CPP_FILES, f" {word} ".encode())}
    )


def words_of(project: Project, paths: Iterable[str]) -> dict[str, bytes]:
    return project.facts_of(read_words, paths)


def outline(project: Project, path: str) -> "Outline":
    return outlines(project, [path])[path]


def outlines(project: Project, paths: Iterable[str]) -> dict[str, "Outline"]:
    from pipeline_planner._syntax.cpp.items import read_outline

    return project.facts_of(read_outline, paths, cpp_settings(project))


@query
def file_names(project: Project, path: str) -> "FileNames":
    from pipeline_planner._syntax.cpp.references import read_names

    return project.facts(read_names, path, cpp_settings(project))


def references(project: Project, path: str) -> tuple["Reference", ...]:
    return file_names(project, path).references
