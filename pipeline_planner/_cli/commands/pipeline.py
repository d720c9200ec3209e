from typing import Literal

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import (
    READ_ONLY_TREE,
    CommandText,
    Flags,
    PipelineOptions,
    ReadOnlyTree,
    answer,
    print_problems,
)
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.conventions import require_convention
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.settings import assignments
from pipeline_planner._pipelines.steps import Evaluation
from pipeline_planner._pipelines.textual import omissions, textual
from pipeline_planner._render.documents import pipeline as documents
from pipeline_planner._render.text.pipeline import coverage_text, listing_text, pipeline_text
from pipeline_planner._render.text.terminal import emit


def command(
    pipeline: str | None = None,
    /,
    *,
    command: CommandText = None,
    flags: Flags = (),
    options: PipelineOptions = (),
    format: Literal["text", "json", "mlir"] = "text",
    expand: bool = False,
    runnable: bool = False,
    all: bool = False,
    coverage: bool = False,
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Show what a pipeline runs, in which order, on which ops, and why. Without a name, list the pipelines.

    Example: `planner pipeline --command "iree-compile model.mlir --iree-hal-target-device=hip --iree-opt-level=O3"`

    Parameters
    ----------
    pipeline
        A registered name, or a C++ function that builds a pipeline.
    format
        The output format; `mlir` is the syntax of `--dump-pass-pipeline`.
    expand
        Also show the steps of the pipelines that passes build and run from inside themselves. With `--command`:
        show each step.
    runnable
        With `--format mlir`: print a pipeline that the compiler's `opt` tool accepts, with fixed points unrolled.
    all
        List builder functions and run-time pipelines too.
    coverage
        Count the places in the tree that add a pass, and list those that were not understood.
    """
    if command is not None and (pipeline is not None or options or all or coverage):
        raise InputError("--command takes no pipeline, --option, --all or --coverage")
    if pipeline is None and command is None and (flags or options or expand or format == "mlir"):
        raise InputError("--set, --option, --expand and --format mlir need the name of a pipeline")
    if expand if format == "mlir" else runnable:
        raise InputError("--runnable needs --format mlir, and --expand needs text or json")
    if pipeline is not None and (all or coverage):
        raise InputError("--all and --coverage are about the whole tree, and take no pipeline")
    with tree.open() as project:
        require_convention(project)
        if uses_lists(project) and (coverage or format == "mlir"):
            raise InputError("--coverage and --format mlir are about MLIR's pass managers, and this tree has lists")
        short = project.profile.short
        if command is not None:
            _show_command(project, command, assignments(flags), format, expand, runnable)
        elif pipeline is not None:
            index = pipelines(project)
            asked = index.find(pipeline), assignments(flags), assignments(options)
            for gap in index.symbolic(asked[0]).warnings:
                project.warn(*gap)
            if format == "mlir":
                emit(_textual(project, index.evaluate(*asked), runnable))
            else:
                shown = documents.pipeline_answer(index, *asked, expand)
                answer(format, shown, lambda: pipeline_text(shown, short))
        elif coverage:
            from pipeline_planner._pipelines.coverage import adding_places

            counted = documents.coverage(adding_places(project))
            answer(format, counted, lambda: coverage_text(counted, short))
        else:
            listed = documents.listing(pipelines(project), all)
            answer(format, listed, lambda: listing_text(listed, short))


def _show_command(
    project: Project, text: str, flags: dict[str, str], format: str, expand: bool, must_run: bool
) -> None:
    from pipeline_planner._pipelines.driver.command_line import read_command
    from pipeline_planner._pipelines.driver.run import command_run
    from pipeline_planner._render.documents.command import command_answer
    from pipeline_planner._render.text.command import command_text

    shown = command_answer(project, text, flags)
    if format == "mlir":
        emit(_textual(project, command_run(project, read_command(project, text, flags).flags).evaluation, must_run))
    else:
        answer(format, shown, lambda: pipeline_text(shown, project.profile.short) if expand else command_text(shown))
    print_problems(shown.problems)


def _textual(project: Project, evaluation: Evaluation, must_run: bool) -> str:
    if must_run:
        from pipeline_planner._experiments.runnable import runnable_text

        return runnable_text(project, evaluation)
    for gap in omissions(evaluation.steps):
        project.warn(*gap)
    return textual(evaluation.anchor, evaluation.steps)
