from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.rename_pass import rename_pass


def command(
    old: str,
    name: str,
    /,
    *,
    flag: str = "",
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Rename a pass: its record, class, factories, source file and tests, and its flag if you give one.

    Example: `planner rename-pass SinkReshapes SinkCollapses --flag iree-dispatch-creation-sink-collapses`

    Parameters
    ----------
    old
        The pass, by its flag, its TableGen name or Component:Name.
    name
        Its new TableGen name. The Pass suffix may be left out.
    flag
        Its new flag. By default the flag stays.
    """
    return run_refactoring(options, tree, lambda project: rename_pass(project, old, name, flag, options.allow))
