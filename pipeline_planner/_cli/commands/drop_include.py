from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.drop_include import drop_include
from pipeline_planner._refactor.engine.requests import DropInclude


def command(
    header: str,
    /,
    *,
    files: Annotated[tuple[str, ...], Parameter(name="--from")],
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Remove an include that is not needed, with its dep, and add the includes that only it supplied.

    Example: `planner drop-include Dialect/Flow/IR/FlowOps.h --from Codegen/Common/Cleanup.cpp`

    Parameters
    ----------
    header
        A header of the tree.
    files
        A file that includes it; may be repeated.
    """
    request = DropInclude(header, files, options.allow)
    return run_refactoring(options, tree, lambda project: drop_include(project, request))
