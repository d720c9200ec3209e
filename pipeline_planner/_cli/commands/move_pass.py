from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.engine.requests import MovePass
from pipeline_planner._refactor.recovery.prerequisites import move_pass


def command(
    *passes: str,
    to: str,
    rename: tuple[str, ...] = (),
    flag: tuple[str, ...] = (),
    keep_flag: bool = False,
    relocate: bool = False,
    pipeline: Annotated[str | None, Parameter(name="--in")] = None,
    before: str | None = None,
    after: str | None = None,
    create: bool = False,
    namespace: str = "",
    with_prerequisites: bool = False,
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Move passes to another component, with their code, tests, flags and build entries.

    Calls stay where they are, so no pipeline changes, unless you place them.

    Example: `planner move-pass RemoveZeroExtentTensorsPass --to DispatchCreation --apply`

    Parameters
    ----------
    passes
        Each by its flag, its TableGen name or Component:Name.
    to
        The component to move them to.
    rename
        PASS=NAME: a new TableGen name. With one pass, just NAME.
    flag
        PASS=FLAG: a new flag, instead of the one with the destination's prefix. With one pass, just FLAG.
    keep_flag
        Rename no flag.
    relocate
        Move the call too, to the nearest place in the destination's pipeline.
    pipeline
        The pipeline in which --before or --after looks.
    before
        Move the call to just before this pass.
    after
        Move the call to just after this pass.
    create
        Make the component, or give it its first passes.
    namespace
        The C++ namespace of a new component.
    with_prerequisites
        First move the helpers that would otherwise make a cycle or break a layer rule.
    """
    request = MovePass(
        passes, to, rename, flag, keep_flag, relocate, pipeline, before, after, create, namespace, options.allow
    )
    return run_refactoring(options, tree, lambda project: move_pass(project, request, with_prerequisites))
