from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.commands.add_pass import AddPass, add_pass
from pipeline_planner._refactor.steps.calls.insertion_point import Placement


def command(
    name: str,
    /,
    *,
    to: str,
    flag: str = "",
    summary: str = "",
    pipeline: Annotated[str | None, Parameter(name="--in")] = None,
    before: str | None = None,
    after: str | None = None,
    options: RefactoringOptions = REFACTORING,
    tree: WorkingTree = WORKING_TREE,
) -> int:
    """Add a pass that does nothing yet: its record, source, lit test, build entries and call.

    Example: `planner add-pass FoldCasts --to DispatchCreation --after SinkReshapesPass --apply`

    Parameters
    ----------
    name
        Its TableGen name. The Pass suffix may be left out.
    to
        The component to add it to.
    flag
        Its flag. By default, the component's prefix and the name's words.
    summary
        One line for `--help`.
    pipeline
        The pipeline in which --before or --after looks. By default, the component's own.
    before
        Call it just before this pass.
    after
        Call it just after this pass.
    """
    request = AddPass(name, to, flag, summary, Placement(pipeline, before, after))
    return run_refactoring(options, tree, lambda project: add_pass(project, request, options.allow))
