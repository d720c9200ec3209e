from typing import Literal

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree, answer
from pipeline_planner._cli.revisions import open_commit
from pipeline_planner._render.text.review import review_document, review_markdown, review_text
from pipeline_planner._review.review import review


def command(
    base: str,
    head: str,
    /,
    *,
    format: Literal["text", "json", "markdown"] = "text",
    pull_request: int | None = None,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Report what a branch introduces: new findings, and changed passes and pipelines. Exits 1 on a new error.

    Example: `planner review origin/main HEAD`

    Parameters
    ----------
    base
        The branch that the change is for. Its rules apply, and the change is measured from the merge base with it.
    head
        The change's last commit.
    format
        The output format. `planner post-review` takes the JSON.
    pull_request
        The number of the pull request, to be recorded in the JSON.
    """
    with open_commit(tree, base, for_others=format != "text") as project:
        result = review(project, base, head)
        saved = review_document(result, pull_request)
        answer(format, saved, lambda: review_markdown(saved) if format == "markdown" else review_text(saved))
    return int(result.has_errors)
