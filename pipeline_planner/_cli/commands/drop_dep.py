from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.drop_dep import drop_dep
from pipeline_planner._refactor.engine.requests import DropDep


def command(
    dep: str,
    /,
    *,
    targets: Annotated[tuple[str, ...], Parameter(name="--from")],
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Remove a build dep that is not needed, from the Bazel and the CMake file.

    Example: `planner drop-dep Codegen/Common --from Dialect/HAL/Transforms`

    Parameters
    ----------
    dep
        A label, in full or from the source root.
    targets
        A target that has the dep; may be repeated.
    """
    request = DropDep(dep, targets, options.allow)
    return run_refactoring(options, tree, lambda project: drop_dep(project, request))
