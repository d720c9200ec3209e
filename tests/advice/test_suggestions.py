"""`planner suggest`, on the sample and its planted faults."""

import json
import shlex
from pathlib import Path

import jsonschema
import pytest

from pipeline_planner._advice.pass_moves import moves_to_the_scheduling_stage
from pipeline_planner._advice.remedies import with_remedies
from pipeline_planner._advice.suggestions import suggest
from pipeline_planner._rules.run import check
from tests.sample_tree import sample_project, sample_repository
from tests.trees import planner, project

SCHEMA = json.loads((Path(__file__).parents[2] / "schemas/suggest.json").read_text())


def layering_errors(root):
    return len(json.loads(planner("check", "--rule", "layering", "--format", "json", cwd=root).out)["findings"])


@pytest.fixture(scope="module")
def advised(tmp_path_factory):
    root = sample_repository(tmp_path_factory.mktemp("sample"))
    plan = tmp_path_factory.mktemp("plan") / "series.json"
    return root, plan, json.loads(planner("suggest", "--plan", plan, "--format", "json", cwd=root).out)


def test_each_planted_fault_gets_its_cure_and_a_renamed_flag_comes_last(advised):
    _, _, answer = advised
    jsonschema.validate(answer, SCHEMA)
    assert [shlex.split(suggestion["command"])[1:3] for suggestion in answer["suggestions"]] == [
        ["drop-include", "Dialect/Flow/IR/FlowOps.h"],
        ["move-symbol", "isInsideDispatch"],
        ["move-symbol", "isBitExtendOp"],
        ["move-pass", "iree-dispatch-creation-fold-unit-extent-dims-for-func"],
    ]
    assert "GlobalOptimization is the only stage that schedules it" in answer["suggestions"][-1]["why"]


def test_each_command_can_be_pasted_and_gains_what_it_says(advised):
    root, _, answer = advised
    for suggestion in answer["suggestions"]:
        assert planner(*shlex.split(suggestion["command"])[1:], "--apply", cwd=root).code == 0
        assert layering_errors(root) == answer["layering_errors"] - suggestion["gain"]["errors_removed"]
        assert planner("undo", cwd=root).code == 0


def test_the_series_removes_every_error_and_renames_no_flag(advised):
    root, plan, answer = advised
    assert (answer["series"]["gain"]["renamed_flags"], answer["series"]["gain"]["adds"]) == ({}, [])
    assert planner("apply", plan, cwd=root).code == 0
    assert layering_errors(root) == 0
    assert planner("undo", cwd=root).code == 0


def test_a_tree_without_faults(tmp_path):
    assert planner("suggest", cwd=tmp_path).out.startswith("Nothing to suggest.\n\nThis tree has no layer rules.")


def test_a_move_that_is_refused_is_not_offered():
    taken = {"~/Utils/SharedUtils.h": "namespace mlir::iree_compiler {\nint shared() { return 2; }\n}\n"}
    advice = suggest(project(helpers("int shared() { return 1; }"), taken))
    assert advice.suggestions == ()
    assert [rejection.action.names for rejection in advice.rejected] == [("shared",)]


def helpers(definitions, declarations="int shared();"):
    def in_namespace(code):
        return f"namespace mlir::iree_compiler {{\n{code}\n}}\n"

    include = '#include "iree/compiler/Codegen/Common/Helpers.h"\n'
    return {
        "~/Codegen/Common/Helpers.h": in_namespace(declarations),
        "~/Codegen/Common/Helpers.cpp": include + in_namespace(definitions),
        "~/DispatchCreation/User.cpp": include + in_namespace("int use() { return shared(); }"),
        "~/Utils/Strings.h": "",
    }


def remedy(tree, file="DispatchCreation/User.cpp"):
    (finding,) = (found for found in check(tree, ["layering"]) if found.path.endswith(file))
    return with_remedies(tree, [finding])[0].remedy


@pytest.mark.parametrize(
    ("definitions", "declarations", "names", "home"),
    [
        ("int shared() { return 1; }", "int shared();", "shared", "Utils/SharedUtils.h --create"),
        (
            "int shared() { linalg::GenericOp op; }",
            "int shared();",
            "shared",
            "Dialect/LinalgExt/Utils/Utils.h",
        ),
        (
            "int shared() { return base(); }\nint base() { return 1; }\nint other() { return base(); }",
            "int shared();\nint base();\nint other();",
            "shared base",
            "Utils/SharedUtils.h --create",
        ),
        (
            "static int own() { return 1; }\nint shared() { return own(); }\nint sibling() { return own(); }",
            "int shared();\nint sibling();\nint stranger();",
            "shared sibling",
            "Utils/SharedUtils.h --create",
        ),
    ],
)
def test_a_helper_takes_along_what_it_cannot_be_parted_from(definitions, declarations, names, home):
    tree = sample_project(helpers(definitions, declarations))
    assert remedy(tree) == f"planner move-symbol {names} --to {home}"


def test_no_command_moves_a_dialects_op():
    code = '#include "iree/compiler/Dialect/Flow/IR/FlowOps.h"\nmlir::iree_compiler::IREE::Flow::DispatchRegionOp op;\n'
    tree = sample_project({"~/Codegen/Tile.cpp": code})
    (finding,) = with_remedies(tree, [f for f in check(tree, ["layering"]) if f.path.endswith("Codegen/Tile.cpp")])
    assert (finding.remedy, finding.obstacle) == (
        None,
        "DispatchRegionOp is part of Dialect/Flow/IR and cannot leave it.",
    )
    assert finding.choices[1] == "Move op to a library that may depend on Dialect/Flow/IR."


def test_a_helper_that_a_second_header_declares_is_not_moved():
    again = {"~/Codegen/Dialect/Low.h": "namespace mlir::iree_compiler {\nint shared();\n}\n"}
    (finding,) = suggest(project(helpers("int shared() { return 1; }"), again)).unresolved
    assert finding.obstacle == "Codegen/Dialect/Low.h declares shared again, for code that cannot include its header."


def stage_pass(directory, name):
    macro = f'#define GEN_PASS_DEF_{name.upper()}\n#include "iree/compiler/{directory}/Passes.h.inc"\n'
    return {f"~/{directory}/{name}.cpp": f"{macro}struct {name} : impl::{name}Base<{name}> {{}};\n"}


def test_a_pass_goes_to_the_stage_that_runs_it_unless_it_has_a_counterpart():
    names = ("FoldDimsPass", "InsertBarriersPass", "RemoveBarriersPass")
    tree = project(
        {
            "~/DispatchCreation/Passes.td": "".join(f'def {name} : Pass<"{name.lower()}"> {{}}\n' for name in names),
            "~/Preprocessing/Common/Passes.td": 'def PadPass : Pass<"pad"> {}',
            "~/Preprocessing/Passes.cpp": "void buildOptional(OpPassManager &pm) {\n"
            "  pm.addPass(createFoldDimsPass());\n  pm.addPass(createInsertBarriersPass());\n}\n",
        },
        *(stage_pass("DispatchCreation", name) for name in names),
    )
    assert [(str(found.action), found.objection) for found in moves_to_the_scheduling_stage(tree)] == [
        ("planner move-pass folddimspass --to Preprocessing/Common", ""),
        (
            "planner move-pass insertbarrierspass --to Preprocessing/Common",
            "It belongs with its counterpart, RemoveBarriersPass, which stays.",
        ),
    ]


def test_a_general_pass_leaves_the_layer_that_its_user_must_not_reach():
    fixture = """
    //- ~/Codegen/Common/Passes.td
    def LowerAffinePass : Pass<"iree-codegen-lower-affine"> {}
    //- ~/Codegen/Common/Passes.h
    namespace mlir::iree_compiler {
    #define GEN_PASS_DECL
    #include "iree/compiler/Codegen/Common/Passes.h.inc"
    }
    //- ~/Codegen/Common/LowerAffine.cpp
    #include "iree/compiler/Codegen/Common/Passes.h"
    namespace mlir::iree_compiler {
    #define GEN_PASS_DEF_LOWERAFFINEPASS
    #include "iree/compiler/Codegen/Common/Passes.h.inc"
    struct LowerAffinePass : impl::LowerAffinePassBase<LowerAffinePass> {};
    }
    //- ~/Dialect/VM/Transforms/Passes.cpp
    #include "iree/compiler/Codegen/Common/Passes.h"
    namespace mlir::iree_compiler {
    void build(OpPassManager &pm) { pm.addPass(createLowerAffinePass()); }
    }
    //- ~/Codegen/LLVMCPU/Passes.cpp
    void build(OpPassManager &pm) { pm.addPass(createLowerAffinePass()); }
    """
    assert remedy(project(fixture), "VM/Transforms/Passes.cpp") == (
        "planner move-pass iree-codegen-lower-affine --to Transforms"
        " --namespace mlir::iree_compiler --keep-flag --create"
    )
