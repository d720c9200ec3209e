from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._pipelines.conventions import require_convention
from pipeline_planner._render.documents.passes import passes_document
from pipeline_planner._render.text.passes import passes_text


def command(
    *,
    component: Annotated[str | None, Parameter(name="--in")] = None,
    format: TextOrJson = "text",
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """List the passes, from TableGen and written by hand.

    Example: `planner passes --in DispatchCreation`

    Parameters
    ----------
    component
        Only those of this component.
    """
    with tree.open() as project:
        require_convention(project)
        index = pass_index(project)
        listing = passes_document(index.filed_under(component) if component else index.all)
        answer(format, listing, lambda: passes_text(listing))
