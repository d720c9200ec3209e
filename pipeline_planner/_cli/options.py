"""Options that many commands share. A command takes one as `tree: ReadOnlyTree = READ_ONLY_TREE`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from pipeline_planner._base.commands import TREE_OPTIONS
from pipeline_planner._model.project import Project, find_root, open_project
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.text.sections import sentence_text
from pipeline_planner._render.text.terminal import emit, warning_text

TextOrJson = Annotated[Literal["text", "json"], Parameter(help="The output format.")]

Flags = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set",
        help="FLAG=VALUE: a compiler flag, without its dashes.",
        allow_leading_hyphen=True,
        show_default=False,
    ),
]
PipelineOptions = Annotated[
    tuple[str, ...],
    Parameter(
        name="--option",
        help="KEY=VALUE: an option of the registered pipeline, or a parameter of the builder.",
        show_default=False,
    ),
]
CommandText = Annotated[
    str | None, Parameter(help="A command line of the compiler, as it was pasted.", allow_leading_hyphen=True)
]
ErrorText = Annotated[
    str | None, Parameter(help="An error that the compiler printed. Its numbers may differ.", allow_leading_hyphen=True)
]

_MAX_WARNINGS = 20


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class WorkingTree:
    directory: Annotated[Path, Parameter(name=["-C", "--directory"], help="A directory in the tree.")] = Path()
    upstream: Annotated[
        str | None,
        Parameter(
            help="LLVM's headers, for planning: a checkout, an install, a build of this tree, or `none`.",
            env_var="PLANNER_UPSTREAM",
        ),
    ] = None

    def root(self) -> Path:
        self._name_in_offered_commands()
        return find_root(self.directory)

    @contextmanager
    def open(self, for_others: bool = False) -> Iterator[Project]:
        """The project. What could not be understood in it is printed when the block ends.

        Output `for_others`, such as a review, is read away from this shell, so its commands name no directory.
        """
        if not for_others:
            self._name_in_offered_commands()
        project = self._project()
        try:
            yield project
        finally:
            print_warnings(project)

    def _project(self) -> Project:
        return open_project(self.directory, upstream=self.upstream or None)

    def _name_in_offered_commands(self) -> None:
        options = [] if self.directory == Path() else ["-C", self.directory.as_posix()]
        if self.upstream and self.upstream != os.environ.get("PLANNER_UPSTREAM"):
            options += ["--upstream", self.upstream]
        TREE_OPTIONS.set(tuple(options))


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ReadOnlyTree(WorkingTree):
    rev: Annotated[str | None, Parameter(help="Read this git revision instead of the work tree.")] = None

    def _project(self) -> Project:
        return open_project(self.directory, self.rev, self.upstream or None)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class CheckedTree(ReadOnlyTree):
    tracked_only: Annotated[
        bool, Parameter(help="Leave out untracked files, as a commit would.", show_default=False)
    ] = False

    def _project(self) -> Project:
        return open_project(self.directory, self.rev, self.upstream or None, self.tracked_only)


WORKING_TREE = WorkingTree()
READ_ONLY_TREE = ReadOnlyTree()
CHECKED_TREE = CheckedTree()


def answer(format: str, document: object, text: Callable[[], str]) -> None:
    """Prints the document as JSON, or else the text."""
    emit(to_json(document) if format == "json" else text())


def print_problems(sentences: Iterable[str]) -> None:
    """Prints warnings that are about the user's input, and so have no place in the tree."""
    for sentence in sentences:
        emit(warning_text(sentence_text(sentence)), sys.stderr)


def print_warnings(project: Project) -> None:
    warnings = project.warnings
    for location, message in warnings[:_MAX_WARNINGS]:
        emit(f"{location}: {warning_text(message)}", sys.stderr)
    if len(warnings) > _MAX_WARNINGS:
        emit(f"and {len(warnings) - _MAX_WARNINGS} more warnings", sys.stderr)
