from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.opt_options import OPT, OptOptions, Seconds, print_tool_warnings
from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._experiments.disabling import reduce_list
from pipeline_planner._experiments.fitting import with_flags
from pipeline_planner._experiments.reducing import Symptom, reduce_pipeline, schedule_named
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._pipelines.settings import assignments
from pipeline_planner._render.text.experiments import reduction_text


def command(
    pipeline: str,
    input: Path | None = None,
    /,
    *,
    error: str | None = None,
    test: str | None = None,
    time_limit: Seconds = 1800,
    running: OptOptions = OPT,
    tree: ReadOnlyTree = READ_ONLY_TREE,
    format: TextOrJson = "text",
) -> None:
    """Shrink a failing pipeline to the passes that the failure needs.

    With neither `--error` nor `--test`, the failure is the first error of the whole pipeline.

    Where a pipeline is a list of structs, as in MIGraphX, `--test` is the whole command. It is run with fewer and fewer
    passes enabled, and `--error` then says what it prints when it fails.

    Example: `planner reduce iree-flow-transformation-pipeline model.mlir --opt iree-opt --error "failed to legalize"`

    Parameters
    ----------
    pipeline
        A registered name, a C++ builder, or a textual pipeline such as `builtin.module(inline,cse)`.
    input
        The MLIR file on which it fails. A list of structs needs none.
    error
        Text that the tool prints when it fails in this way.
    test
        A command that is given a file with the tool's output, and exits with 0 while the fault is still there.
    time_limit
        Seconds after which to stop and print the shortest failing pipeline so far.
    """
    flags, symptom = assignments(running.flags), Symptom(error, test)
    with tree.open() as project:
        if uses_lists(project):
            if running.options or running.opt_arg:
                raise InputError("a list of passes is run by the --test command alone, so give its options there")
            reduction = reduce_list(project, pipeline, input, flags, symptom, running.timeout, time_limit)
        elif input is None:
            raise InputError("name the MLIR file on which the pipeline fails")
        else:
            tool = with_flags(project, running.tool, flags)
            schedule = schedule_named(project, pipeline, tool, flags, assignments(running.options))
            reduction = reduce_pipeline(project, schedule, input, tool, symptom, time_limit)
    print_tool_warnings(reduction.warnings)
    answer(format, reduction, lambda: reduction_text(reduction))
