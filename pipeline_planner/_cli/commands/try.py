from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._cli.opt_options import OPT, OptOptions, print_tool_warnings
from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._experiments.trying import try_plan
from pipeline_planner._pipelines.settings import assignments
from pipeline_planner._refactor.engine.plan_file import load_plan
from pipeline_planner._render.text.experiments import experiment_text


def command(
    plan: Path,
    /,
    *inputs: Path,
    pipeline: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    running: OptOptions = OPT,
    tree: ReadOnlyTree = READ_ONLY_TREE,
    format: TextOrJson = "text",
) -> None:
    """Run a plan's old and new order of passes with a compiler that is already built, and compare the outputs.

    Example: `planner try move.json --opt iree-opt model.mlir`

    Parameters
    ----------
    plan
        A file that `--plan` wrote, and that has not been applied.
    inputs
        MLIR files, as the first pipeline that runs expects them. With none, the lit tests that run a changed
        pipeline are tried, and those whose expectations need updating are named.
    pipeline
        A pipeline to run; repeat it for several, in order. By default, the stages that the plan changes.
    """
    loaded, flags, options = load_plan(plan), assignments(running.flags), assignments(running.options)
    with tree.open() as project:
        experiment = try_plan(project, loaded, running.tool, inputs, pipeline, flags, options)
    print_tool_warnings(experiment.warnings)
    answer(format, experiment, lambda: experiment_text(experiment))
