from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer
from pipeline_planner._cli.revisions import open_commit
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._render.documents.suspects import suspects_document
from pipeline_planner._render.text.suspects import suspects_text
from pipeline_planner._review.suspects.pass_tracker import PassTracker
from pipeline_planner._review.suspects.pipeline_tracker import PipelineTracker
from pipeline_planner._review.suspects.search import Tracker, search


def command(
    good: str,
    bad: str,
    /,
    *,
    pipeline: str | None = None,
    pass_: Annotated[str | None, Parameter(name="--pass")] = None,
    format: TextOrJson = "text",
    tree: WorkingTree = WORKING_TREE,
) -> None:
    """List the commits of a range that changed a pipeline or a pass, the likeliest cause of a regression first.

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
        tracker: Tracker
        if pipeline and not pass_:
            chosen = pipelines(project).find(pipeline)
            subject, tracker = chosen.name, PipelineTracker(project, chosen)
        elif pass_ and not pipeline:
            found = pass_index(project).find(pass_)
            subject, tracker = found.label, PassTracker(project, found)
        else:
            raise InputError("name either a pipeline with --pipeline or a pass with --pass")
        suspects = suspects_document(subject, search(project, good, bad, tracker))
        answer(format, suspects, lambda: suspects_text(suspects))
