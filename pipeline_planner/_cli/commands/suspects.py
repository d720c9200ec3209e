from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import (
    WORKING_TREE,
    CommandText,
    ErrorText,
    TextOrJson,
    WorkingTree,
    answer,
    print_problems,
)
from pipeline_planner._cli.revisions import open_commit
from pipeline_planner._pipelines.conventions import require_convention
from pipeline_planner._render.documents.suspects import suspects_document
from pipeline_planner._render.text.suspects import suspects_text
from pipeline_planner._review.suspects.subjects import Subject, find_suspects


def command(
    good: str,
    bad: str,
    /,
    *,
    pipeline: str | None = None,
    pass_: Annotated[str | None, Parameter(name="--pass")] = None,
    command: CommandText = None,
    error: ErrorText = None,
    format: TextOrJson = "text",
    tree: WorkingTree = WORKING_TREE,
) -> None:
    """List the commits of a range that changed a pipeline, a pass or what a command runs, the likeliest cause first.

    Example: `planner suspects v3.1.0 HEAD --pipeline iree-dispatch-creation-pipeline`

    Parameters
    ----------
    good
        A commit that works.
    bad
        A later one that does not.
    pipeline
        The pipeline, by the name that it has in BAD.
    pass_
        The pass, by the name that it has in BAD.
    """
    with open_commit(tree, bad) as project:
        require_convention(project)
        suspects = suspects_document(*find_suspects(project, good, bad, Subject(pipeline, pass_, command, error)))
        answer(format, suspects, lambda: suspects_text(suspects))
        print_problems(suspects.problems)
