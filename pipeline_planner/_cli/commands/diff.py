from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer, print_problems
from pipeline_planner._cli.revisions import open_commit
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._pipelines.conventions import warn_without_convention
from pipeline_planner._render.documents.command import command_diff
from pipeline_planner._render.documents.diff import diff_document
from pipeline_planner._render.text.command import command_diff_text
from pipeline_planner._render.text.diff import diff_text


def command(
    base: str | None = None,
    head: str | None = None,
    /,
    *,
    command: Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True, show_default=False)] = (),
    format: TextOrJson = "text",
    tree: WorkingTree = WORKING_TREE,
) -> None:
    """Show how the passes, pipelines, flags and dependencies of two commits differ, or what two commands run.

    Example: `planner diff HEAD~5 HEAD`

    Parameters
    ----------
    base
        The earlier commit.
    head
        The later commit.
    command
        A command line of the compiler: compare only what it runs. Give two to compare them with each other.
    """
    if head is None and (base is not None or not command):
        raise InputError("name two commits, or give --command twice")
    with open_commit(tree, head) if head is not None else tree.open() as project:
        warn_without_convention(project)
        comparison = RevisionComparison(project, base, head) if base is not None and head is not None else None
        if command:
            found = command_diff(project, command, comparison)
            answer(format, found, lambda: command_diff_text(found))
            print_problems(found.problems)
        elif comparison:
            answer(format, diff_document(comparison), lambda: diff_text(comparison))
