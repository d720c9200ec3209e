from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.split import Split, split


def command(
    pipeline: str,
    /,
    *,
    through: str,
    into: str,
    also: tuple[str, ...] = (),
    keep: tuple[str, ...] = (),
    namespace: str = "",
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Make the first part of a stage a new stage that runs just before it, with the passes that only that part uses.

    Example: `planner split iree-dispatch-creation-pipeline --through PropagateEncodings --into Fusion`

    Parameters
    ----------
    pipeline
        The stage's pipeline, by its registered name or its C++ builder.
    through
        The last pass of the new stage.
    into
        The new component, named from the source root.
    also
        A pass to move as well, although other calls use it.
    keep
        A pass to leave in the old stage. Its call then runs after the new stage.
    namespace
        The C++ namespace of the new component.
    """
    request = Split(pipeline, through, into, also, keep, namespace)
    return run_refactoring(options, tree, lambda project: split(project, request, options.allow))
