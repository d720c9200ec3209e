from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.move_symbol import move_symbol
from pipeline_planner._refactor.engine.requests import MoveSymbol


def command(
    *names: str,
    to: str,
    origin: Annotated[str | None, Parameter(name="--from")] = None,
    create: bool = False,
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Move functions, types and constants to another header, and mend every user.

    Example: `planner move-symbol isBitExtendOp --to Dialect/LinalgExt/Utils/Utils.h`

    Parameters
    ----------
    names
        Each may be qualified. A function's name means all its overloads in one file.
    to
        The header to move them to, or the one source that uses them.
    origin
        The file that declares them, where the names alone are ambiguous.
    create
        Make the header if it does not exist.
    """
    request = MoveSymbol(names, to, origin, create, options.allow)
    return run_refactoring(options, tree, lambda project: move_symbol(project, request))
