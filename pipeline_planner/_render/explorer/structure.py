"""The explorer's data on components and passes."""

from typing import Any

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._model.build.packages import CODE_KINDS
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.components import components
from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.layering.areas import area_names
from pipeline_planner._model.layering.dependencies import Use, grouped, uses
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.named_ops import ops_named_by
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import option_specs
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._pipelines.textual import value_text
from pipeline_planner._render.explorer.spelling import ValueSpelling
from pipeline_planner._render.graphs.dot import to_dot
from pipeline_planner._render.graphs.drawing import draw
from pipeline_planner._render.graphs.graph import Graph
from pipeline_planner._render.graphs.views import overview

Data = dict[str, Any]


class FileTable:
    """Numbers the paths, which would otherwise be most of the report's size."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def at(self, path: str, line: int = 1) -> tuple[int, int]:
        return self.numbers.setdefault(path, len(self.numbers)), line


def graph_data(project: Project, files: FileTable) -> Data:
    """Gathers the data of the overview graph. Nodes and edges are in the order that the ids in the picture count
    them."""
    graph, area = overview(project), area_names(project)
    behind = grouped(
        uses(project), lambda use: (area.get(use.source_component, ""), area.get(use.target_component, ""))
    )
    edges = [
        {"from": e.from_, "to": e.to, "severity": e.severity, "uses": [_use(u, files) for u in behind[e.from_, e.to]]}
        for e in graph.edges
    ]
    return {"svg": inline_svg(project, graph), "nodes": graph.nodes, "edges": edges}


def inline_svg(project: Project, graph: Graph) -> str:
    """Empty, with a warning, where nothing can be drawn."""
    try:
        picture = draw(to_dot(graph, with_caption=False), "svg").decode()
    except InputError as error:
        project.warn(Location(".", 1), f"the report has lists in place of the picture: {error}")
        return ""
    return picture[picture.find("<svg") :]


def targets_data(project: Project, files: FileTable) -> list[Data]:
    directory = components(project)
    return [
        {
            "label": target.label,
            "component": directory.of(target.build_file).name,
            "at": files.at(target.build_file, target.line),
            "deps": len(target.deps),
        }
        for target in build_graph(project).targets.values()
        if target.kind in CODE_KINDS and not target.is_test
    ]


def passes_data(project: Project, files: FileTable) -> list[Data]:
    return [_pass(project, found, files) for found in pass_index(project).all]


def _use(use: Use, files: FileTable) -> Data:
    verdict = {"severity": use.severity, "reason": use.reason} if use.severity else {}
    return {"kind": use.kind, "at": files.at(use.path, use.line), "text": use.written, **verdict}


def _options(found: Pass) -> list[Data]:
    return [
        {
            "argument": option.argument,
            "type": option.type,
            "isList": option.is_list,
            "choices": [spelled for spelled, _ in spec.choices],
            "default": (spec.choices and option.default and value_text(spec.default, spec.choices)) or option.default,
            "description": option.description,
        }
        for option, spec in zip(found.options, option_specs(found.options), strict=True)
    ]


def _pass(project: Project, found: Pass, files: FileTable) -> Data:
    return {
        "id": found.label,
        "step": found.step_name,
        "name": found.name,
        "cppNames": [name for name in (*found.factories, found.class_name) if name],
        "component": found.component.name,
        "summary": found.summary,
        "description": found.description,
        "definition": files.at(*found.definition),
        "source": found.source and files.at(found.source),
        "runsOn": found.anchor,
        "options": _options(found),
        "loads": found.dependent_dialects,
        "ops": ops_named_by(project, found),
        "tests": [files.at(test) for test in tests_running(project, found.flag)],
        "calls": [
            {
                "at": files.at(*site.location),
                "function": site.function.rpartition("::")[2],
                "guard": ValueSpelling(site.reads).guard(site.guard),
            }
            for site in call_sites(project, found)
        ],
    }
