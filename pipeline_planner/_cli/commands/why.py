from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._render.documents.why import why_document
from pipeline_planner._render.text.why import why_text

_CHAINS_SHOWN = 8


def command(
    dependent: str,
    dependency: str,
    /,
    *,
    every_chain: Annotated[bool, Parameter(name="--all")] = False,
    format: TextOrJson = "text",
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Show the shortest chains of includes and build deps by which one part of the tree depends on another.

    Example: `planner why GlobalOpt Codegen`

    Parameters
    ----------
    dependent
        A layer, component, pass, file or `//target` label.
    dependency
        What it may depend on, named in the same way.
    every_chain
        Print every shortest chain, as JSON always does.
    """
    with tree.open() as project:
        why = why_document(project, dependent, dependency)
        answer(format, why, lambda: why_text(why, project.profile.short, None if every_chain else _CHAINS_SHOWN))
