"""`planner pipeline`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, answer
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.settings import assignments
from pipeline_planner._pipelines.textual import omissions, textual
from pipeline_planner._render import pipeline as documents
from pipeline_planner._render.pipeline_text import coverage_text, listing_text, pipeline_text
from pipeline_planner._render.terminal import emit

Switch = Annotated[bool, Parameter(negative=())]


def command(
    pipeline: str | None = None,
    /,
    *,
    flags: Annotated[list[str] | None, Parameter(name="--set", negative=(), allow_leading_hyphen=True)] = None,
    options: Annotated[list[str] | None, Parameter(name="--option", negative=())] = None,
    format: Literal["text", "json", "mlir"] = "text",
    all: Switch = False,
    coverage: Switch = False,
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Show what a pipeline runs, in which order, on which ops, and why. Without a name, list the pipelines.

    Example: `planner pipeline iree-dispatch-creation-pipeline --option data-tiling=true`

    Parameters
    ----------
    pipeline
        A registered name, or a C++ function that builds a pipeline.
    flags
        FLAG=VALUE: a compiler flag, without its dashes.
    options
        KEY=VALUE: an option of the registered pipeline, or a parameter of the builder.
    format
        The output format; `mlir` is the syntax of `--dump-pass-pipeline`.
    all
        List builder functions and run-time pipelines too.
    coverage
        Count the places in the tree that add a pass, and list those that were not understood.
    """
    if pipeline is None and (flags or options or format == "mlir"):
        raise InputError("--set, --option and --format mlir need the name of a pipeline")
    if pipeline is not None and (all or coverage):
        raise InputError("--all and --coverage are about the whole tree, and take no pipeline")
    with tree.open() as project:
        short = project.profile.short
        if pipeline is not None:
            _show(project, pipeline, assignments(flags or ()), assignments(options or ()), format)
        elif coverage:
            from pipeline_planner._pipelines.coverage import adding_places

            counted = documents.coverage(adding_places(project))
            answer(format, counted, lambda: coverage_text(counted, short))
        else:
            listed = documents.listing(pipelines(project), all)
            answer(format, listed, lambda: listing_text(listed, short, all))


def _show(project: Project, name: str, flags: dict[str, str], options: dict[str, str], format: str) -> None:
    index = pipelines(project)
    found = index.find(name)
    if format == "mlir":
        evaluation = index.evaluate(found, flags, options)
        for gap in omissions(evaluation.steps):
            project.warn(*gap)
        emit(textual(evaluation.anchor, evaluation.steps))
        return
    shown = documents.pipeline_answer(index, found, flags, options)
    answer(format, shown, lambda: pipeline_text(shown, project.profile.short))
