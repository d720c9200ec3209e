from pathlib import Path

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._cli.steps_file import read_steps


def command(
    steps: Path,
    /,
    *,
    allow: tuple[str, ...] = (),
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Stack several refactorings into one plan, or into a series of commits.

    Each step is planned on the tree that the steps before it would leave.

    Example: `planner plan steps.toml --series steps.mbox`

    Parameters
    ----------
    steps
        A TOML file with `version = 1` and `steps`, a list of command lines.
    allow
        Go ahead despite new errors of this rule, in every step: `layering`.
    """
    return run_refactoring(options, tree, read_steps(steps, allow))
