import re
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import READ_ONLY_TREE, Flags, PipelineOptions, ReadOnlyTree
from pipeline_planner._cli.output_files import default_report_path, write_output
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.conventions import warn_without_convention
from pipeline_planner._render.graphs.formats import FILE_TYPES, as_file, as_text
from pipeline_planner._render.graphs.graph import Graph, View
from pipeline_planner._render.graphs.views import component_graph, pass_graph, target_graph
from pipeline_planner._render.text.terminal import emit


def command(
    *,
    view: View = "components",
    focus: str | None = None,
    plan: Path | None = None,
    flags: Flags = (),
    options: PipelineOptions = (),
    render: bool = False,
    output: Annotated[Path | None, Parameter(name=["-o", "--output"])] = None,
    format: Literal["text", "json", "dot", "mermaid"] = "text",
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Draw the components, targets or passes, one pipeline, or what a plan changes.

    Example: `planner graph --focus DispatchCreation --render`

    Parameters
    ----------
    view
        What the nodes are.
    focus
        Show only this layer, component, pass or target, and its neighbours. With `--view pipeline`, the pipeline;
        by default the longest, and `--set` and `--option` apply to it.
    plan
        Draw what this plan changes: what moves where, and the dependencies that come and go.
    render
        Write a picture, by default an SVG under reports/, and print its path.
    output
        The file to write. Its ending chooses the type: .svg, .png, .pdf, .dot, .gv, .mmd or .json.
    format
        What to print.
    """
    if view != "pipeline" and (flags or options):
        raise InputError("--set and --option need --view pipeline")
    if plan and (focus or view != "components"):
        raise InputError("--plan chooses what is drawn, and does not go with --view or --focus")
    with tree.open() as project:
        if view in ("passes", "pipeline"):
            warn_without_convention(project)
        if plan:
            graph = _plan_graph(project, plan)
        elif view == "pipeline":
            graph = _pipeline_graph(project, focus, flags, options)
        else:
            graph = {"components": component_graph, "targets": target_graph, "passes": pass_graph}[view](project, focus)
        if not (render or output):
            emit(as_text(graph, format))
            return
        path = output or default_report_path(project, f"{_file_stem(graph)}.svg")
        if path.is_dir():
            raise InputError(f"{path} is a directory; name a file, such as {path / _file_stem(graph)}.svg")
        file_type = FILE_TYPES.get(path.suffix.lower(), "svg" if render or format == "text" else format)
        shown = write_output(path, as_file(graph, file_type))
        emit(shown if format == "text" or file_type == format else as_text(graph, format))


def _pipeline_graph(project: Project, name: str | None, flags: tuple[str, ...], options: tuple[str, ...]) -> Graph:
    from pipeline_planner._pipelines.index import pipelines
    from pipeline_planner._pipelines.settings import assignments
    from pipeline_planner._render.graphs.pipeline_view import longest_pipeline, pipeline_graph

    index = pipelines(project)
    chosen = index.find(name) if name else longest_pipeline(index)
    return pipeline_graph(index.evaluate(chosen, assignments(flags), assignments(options)))


def _plan_graph(project: Project, path: Path) -> Graph:
    from pipeline_planner._compare.comparison import compare_planned
    from pipeline_planner._refactor.engine.plan_file import load_plan, require_fresh
    from pipeline_planner._render.graphs.change_view import change_graph

    plan = load_plan(path)
    require_fresh(project, plan)
    return change_graph(compare_planned(project, plan.changes), plan.title)


def _file_stem(graph: Graph) -> str:
    return "-".join([graph.view, *re.findall(r"\w+", graph.focus or "")])
