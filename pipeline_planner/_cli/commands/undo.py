from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer
from pipeline_planner._render.documents.undo import UndoDocument
from pipeline_planner._render.text.plan import undo_text
from pipeline_planner._source import journal


def command(
    *,
    forget: Annotated[bool, Parameter(show_default=False)] = False,
    tree: WorkingTree = WORKING_TREE,
    format: TextOrJson = "text",
) -> None:
    """Take back the last applied change, byte for byte.

    Run it again to take back the one before. It refuses to overwrite later edits.

    Example: `planner undo`

    Parameters
    ----------
    forget
        Change no file, and drop the record of the last change, so that the one before can be taken back.
    """
    root = tree.root()
    undone = UndoDocument(journal.forget(root), [], []) if forget else UndoDocument(*journal.undo(root))
    answer(format, undone, lambda: undo_text(undone))
