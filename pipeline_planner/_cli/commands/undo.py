from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer
from pipeline_planner._model.project import find_root
from pipeline_planner._render.documents.plan import UndoDocument
from pipeline_planner._render.text.plan import undo_text
from pipeline_planner._source.journal import undo


def command(*, tree: WorkingTree = WORKING_TREE, format: TextOrJson = "text") -> None:
    """Take back the last applied change, byte for byte.

    Run it again to take back the one before. It refuses to overwrite later edits.

    Example: `planner undo`
    """
    transaction = undo(find_root(tree.directory))
    undone = UndoDocument(transaction.title, [rewrite.path for rewrite in transaction.rewrites])
    answer(format, undone, lambda: undo_text(undone))
