"""What the pictures hold: the order of passes, matrices, the overview's boxes, and what a plan changes."""

import json
from xml.etree import ElementTree

import pytest
from inline_snapshot import snapshot

from pipeline_planner._compare.comparison import compare
from pipeline_planner._model.layering.areas import areas
from pipeline_planner._render.graphs.bands import Bands
from pipeline_planner._render.graphs.change_view import change_graph
from pipeline_planner._render.graphs.formats import as_file, as_text
from pipeline_planner._render.graphs.views import component_graph, overview, pass_graph, target_graph
from tests import trees
from tests.sample_tree import sample_project, sample_repository


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return sample_repository(tmp_path_factory.mktemp("sample"))


def lines_of(svg):
    """The picture's texts, joined where they stand side by side."""
    lines = {}
    for text in ElementTree.fromstring(svg).iterfind(".//{*}text"):
        if words := text.text.replace("\xa0", " ").strip():
            y = float(text.get("y"))
            lines.setdefault(next((near for near in lines if abs(near - y) < 5), y), []).append(words)
    return [" ".join(words) for _, words in sorted(lines.items())]


def test_passes_are_a_matrix_in_running_order():
    assert lines_of(as_file(pass_graph(sample_project(), "DispatchCreation"), "svg"))[2:] == snapshot(
        [
            "LinalgExt   2",
            "Flow   1",
            "in iree-dispatch-creation-pipeline 1 2",
            "1 iree-dispatch-creation-fold-unit-extent-dims 1",
            "2 iree-dispatch-creation-drop-identity-converts 1",
            "3 iree-dispatch-creation-form-dispatch-regions 2 2",
            "4 iree-dispatch-creation-clone-producers-into-dispatch-regions 1",
            "in iree-global-optimization-transformation-pipeline 1 2",
            "1 iree-dispatch-creation-fold-unit-extent-dims-for-func 1",
        ]
    )


def test_no_two_boxes_share_a_name():
    project = sample_project(
        {"~/Codegen/Utils/A.h": '#include "iree/compiler/Utils/PassUtils.h"\n', "~/Codegen/B/B.h": ""}
    )
    assert [node.label for node in component_graph(project, "Codegen").nodes] == ["Codegen/B", "Codegen/Utils", "Utils"]


def libraries(count):
    """Each of the upper half depends on each of the lower."""
    lower = [f"//lib/low{number}" for number in range(count // 2)]
    deps = {f"lib/{half}{n}": lower * (half == "high") for half in ("high", "low") for n in range(count // 2)}
    files = {f"{d}/BUILD.bazel": f'cc_library(name="{d[4:]}", hdrs=["a.h"], deps={on})' for d, on in deps.items()}
    return trees.project(files, {f"{directory}/a.h": "" for directory in deps}, profile="generic")


def test_targets_with_too_many_arrows_are_a_matrix_but_dot_keeps_its_edges():
    graph = target_graph(libraries(16), None)
    assert "1 lib/high0 1 1 1 1 1 1 1 1" in lines_of(as_file(graph, "svg"))
    assert as_text(graph, "dot").count(" -> ") == 64


def test_too_many_targets_for_a_square_have_a_column_for_each_area():
    assert "lib/high0 36" in lines_of(as_file(target_graph(libraries(72), None), "svg"))


def test_a_dependency_between_neighbouring_stages_is_an_arc_above_them():
    graph = overview(sample_project())
    layout = Bands(graph.nodes, graph.edges)
    edge = next(edge for edge in graph.edges if (edge.from_, edge.to) == ("DispatchCreation", "Flow"))
    box = layout.boxes["Flow"]
    assert max(y for _, y in layout.route(edge)) == box.y - box.height / 2


def test_boxes_are_chosen_by_size_and_meaning():
    files = {f"lib/CAPI/Small{n}/a.cpp": "" for n in range(30)} | {"include/toy-c/Api.h": ""}
    files |= {f"lib/Dialect/Small{n}/a.cpp": "" for n in range(30)}
    files |= {f"lib/Dialect/Large/{part}/{n}.cpp": "" for part in ("IR", "Transforms") for n in range(30)}
    files |= {"lib/Conversion/AToB/a.cpp": "", "include/toy/Conversion/Passes.td": 'def A : Pass<"a">;'}
    found = {area.name: len(area.components) for area in areas(trees.project(files, profile="generic"))}
    assert found == {"lib/CAPI": 31, "lib/Conversion": 2, "lib/Dialect/Large": 2, "rest of lib/Dialect": 30}


def drawn(sample, tmp_path, command):
    plan, picture = tmp_path / "plan.json", tmp_path / "plan.svg"
    assert trees.planner(*command.split(), "--plan", plan, cwd=sample).code == 0
    assert trees.planner("graph", "--plan", plan, "-o", picture, cwd=sample).code == 0
    graph = json.loads(trees.planner("graph", "--plan", plan, "--format", "json", cwd=sample).out)
    assert {edge[end] for edge in graph["edges"] for end in ("from", "to")} <= {node["id"] for node in graph["nodes"]}
    return [line.replace("\N{MINUS SIGN}", "-") for line in lines_of(picture.read_bytes())]


def test_a_pass_that_moves_with_its_call(sample, tmp_path):
    assert drawn(sample, tmp_path, "move-pass RemoveZeroExtentTensors --to DispatchCreation --relocate") == snapshot(
        [
            "Move RemoveZeroExtentTensorsPass to DispatchCreation",
            "GlobalOptimization ▸ DispatchCreation ▸ Flow",
            "GlobalOptimization DispatchCreation",
            "6 → 5 passes 5 → 6 passes",
            "- RemoveZeroExtentTensors + RemoveZeroExtentTensors call moved, other guard, other nest",
            "DecomposeConcat FoldUnitExtentDims",
            "SwapMatmulOperands DropIdentityConverts",
            "DemoteMatmulInputs FormDispatchRegions",
            "SinkTransposes CloneProducersIntoDispatchRegions",
            "FoldTransposes FoldUnitExtentDimsForFunc in another pipeline",
            "Passes are in the order of their first call. - was here + moves here",
            "Dependencies between components None comes or goes.",
            "Pipelines",
            "buildDispatchCreationPassPipeline gains iree-dispatch-creation-remove-zero-extent-tensors. Likewise",
            "iree-dispatch-creation-pipeline.",
            "buildGlobalOptimizationPassPipeline loses iree-global-opt-remove-zero-extent-tensors. Likewise",
            "iree-global-optimization-transformation-pipeline.",
            "These changes also reach buildCompilerPassPipeline and iree-transformation-pipeline.",
        ]
    )


def test_a_helper_that_moves_and_the_edges_that_come_and_go(sample, tmp_path):
    assert drawn(sample, tmp_path, "move-symbol isBitExtendOp --to Dialect/LinalgExt/Utils/Utils.h") == snapshot(
        [
            "Move isBitExtendOp to Dialect/LinalgExt/Utils/Utils.h",
            "GlobalOptimization ▸ DispatchCreation ▸ Flow",
            "Dialect/Flow/Transforms Dialect/LinalgExt/Utils",
            "4 passes",
            "- getElementBitWidth RegionOpUtils.cpp + getElementBitWidth Utils.cpp",
            "- isBitExtendOp RegionOpUtils.h + isBitExtendOp Utils.h",
            "- was here + moves here",
            "Dependencies between components",
            "- Dialect/LinalgExt/Transforms Dialect/Flow/Transforms gone, was forbidden",
            "+ Dialect/LinalgExt/Transforms Dialect/LinalgExt/Utils new: 1 include, 1 dep",
            "Pipelines Each runs the same passes in the same order.",
        ]
    )
    mermaid = trees.planner("graph", "--plan", tmp_path / "plan.json", "--format", "mermaid", cwd=sample).out
    assert mermaid == snapshot("""\
flowchart LR
  %% Generated by pipeline-planner
  n0["Dialect/Flow/Transforms<br>4 passes"]:::stage
  n1["Dialect/LinalgExt/Transforms<br>1 pass"]:::dialect
  n2["Dialect/LinalgExt/Utils"]:::dialect
  subgraph g1["Dialect/Flow/Transforms"]
    n3["getElementBitWidth<br>RegionOpUtils.cpp"]:::left
    n4["isBitExtendOp<br>RegionOpUtils.h"]:::left
  end
  subgraph g2["Dialect/LinalgExt/Utils"]
    n5["getElementBitWidth<br>Utils.cpp"]:::arrived
    n6["isBitExtendOp<br>Utils.h"]:::arrived
  end
  n3 ==>|"moves"| n5
  n4 ==>|"moves"| n6
  n1 -.->|"gone#44; was forbidden"| n0
  n1 -->|"new#58; 1 include#44; 1 dep"| n2
  classDef arrived fill:#dbeafe,stroke:#1d4ed8,color:#0f172a
  classDef dialect fill:#d1fae5,stroke:#059669,color:#0f172a
  classDef left fill:#e9eef5,stroke:#64748b,color:#0f172a
  classDef stage fill:#dbeafe,stroke:#2563eb,color:#0f172a
""")


def test_a_new_stage_stands_before_the_old_one_and_no_call_is_called_removed(sample, tmp_path):
    command = "split iree-dispatch-creation-pipeline --through FormDispatchRegions --into DispatchFormation"
    lines = drawn(sample, tmp_path, command)
    assert lines[: lines.index("Dependencies between components")] == snapshot(
        [
            "Split DispatchFormation off DispatchCreation",
            "GlobalOptimization ▸ DispatchCreation ▸ Flow",
            "DispatchFormation DispatchCreation",
            "new, 3 passes 5 → 2 passes",
            "+ FoldUnitExtentDims - FoldUnitExtentDims",
            "+ DropIdentityConverts - DropIdentityConverts",
            "+ FormDispatchRegions - FormDispatchRegions",
            "+ needsDispatch FormDispatchRegions.cpp CloneProducersIntoDispatchRegions",
            "FoldUnitExtentDimsForFunc in another pipeline",
            "- needsDispatch FusionUtils.h",
            "Passes are in the order of their first call. - was here + moves here",
        ]
    )


def test_a_call_that_moves_within_its_stage(sample, tmp_path):
    lines = drawn(sample, tmp_path, "move-call DecomposeConcat --after SinkTransposes")
    assert lines[4:11] == snapshot(
        [
            "RemoveZeroExtentTensors",
            "- DecomposeConcat",
            "SwapMatmulOperands",
            "DemoteMatmulInputs",
            "SinkTransposes",
            "+ DecomposeConcat call moved",
            "FoldTransposes",
        ]
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("remove-pass DropIdentityConverts", "- DropIdentityConverts"),
        ("add-pass Tidy --to Flow", "+ Tidy in no pipeline"),
        ("rename-pass DecomposeConcat Split --flag iree-global-opt-split", "+ Split --iree-global-opt-split"),
        ("move-pass RemoveZeroExtentTensors --to Flow", "GlobalOptimization Dialect/Flow/Transforms"),
    ],
)
def test_other_refactorings(sample, tmp_path, command, expected):
    assert expected in drawn(sample, tmp_path, command)


def test_a_change_outside_the_modelled_directories_draws_nothing():
    before, after = (sample_project({"runtime/a.h": text}) for text in ("int a;\n", "int b;\n"))
    assert change_graph(compare(before, after, {}), "Rename").nodes == ()


@pytest.mark.parametrize("arguments", ["--plan none.json", "--plan none.json --view passes"])
def test_bad_usage(sample, arguments):
    assert trees.planner("graph", *arguments.split(), cwd=sample)[:2] == (2, "")
