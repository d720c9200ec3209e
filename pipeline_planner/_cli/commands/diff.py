from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer
from pipeline_planner._cli.revisions import open_commit
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._pipelines.conventions import warn_without_convention
from pipeline_planner._render.documents.diff import diff_document
from pipeline_planner._render.text.diff import diff_text


def command(base: str, head: str, /, *, format: TextOrJson = "text", tree: WorkingTree = WORKING_TREE) -> None:
    """Show how the passes, pipelines, flags and dependencies of two commits differ.

    Example: `planner diff HEAD~5 HEAD`

    Parameters
    ----------
    base
        The earlier commit.
    head
        The later commit.
    """
    with open_commit(tree, head) as project:
        warn_without_convention(project)
        comparison = RevisionComparison(project, base, head)
        answer(format, diff_document(comparison), lambda: diff_text(comparison))
