from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.remove_pass import remove_pass


def command(*passes: str, options: RefactoringOptions = REFACTORING, tree: WorkingTree = WORKING_TREE) -> int:
    """Remove passes, with their calls and tests, and the options, helpers, includes and deps that only they used.

    Example: `planner remove-pass FuseDequantizationMatmulPass --apply`

    Parameters
    ----------
    passes
        Each by its flag, its TableGen name or Component:Name.
    """
    return run_refactoring(options, tree, lambda project: remove_pass(project, passes, options.allow))
