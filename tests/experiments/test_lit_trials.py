import json

import pytest
from inline_snapshot import snapshot

from tests import tools
from tests.trees import ROOT, planner, write_tree

REMOVAL = ["remove-call", "inline", "--try"]
BODY = """
func.func private @square(%a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32
  return %0 : i32
}
func.func @once(%a: i32) -> i32 {
  %0 = call @square(%a) : (i32) -> i32
  return %0 : i32
}
"""
TESTS = {
    "breaks": ("iree-opt --early %s | FileCheck %s", "arith.muli %arg0, %arg0\n// CHECK-NOT: call"),
    "piped": ("iree-opt --early %s | iree-opt --pass-pipeline='builtin.module(late)' | FileCheck %s", "@once"),
    "loose": ("iree-opt --pass-pipeline 'builtin.module(early)' %s 2>&1 | FileCheck %s", "@once"),
    "off": ("iree-opt --early --iree-early-inline=false %s | FileCheck %s", "call"),
    "broken": ("iree-opt --early %s | FileCheck %s", "nowhere"),
    "shell": ("iree-opt --early %s > %t", ""),
    "other_tool": ("iree-opt --early %s | grep once", ""),
    "unaffected": ("iree-opt --last %s", ""),
}


@pytest.fixture
def tree(compiler):
    tools.require("FileCheck", "FileCheck-22")
    files = {
        f"~/Early/test/{name}.mlir": f"// RUN: {run}\n// CHECK: {check}{BODY}" for name, (run, check) in TESTS.items()
    }
    return write_tree(compiler, files)


def verdicts(tree, *arguments):
    code, out, err = planner(*REMOVAL, *arguments, "--format", "json", cwd=tree)
    assert code == 0, err
    trials = json.loads(out)["experiment"]["tests"]
    return {trial["test"].removeprefix(f"{ROOT}/Early/test/"): (trial["verdict"], trial["detail"]) for trial in trials}


def test_each_test_of_a_changed_pipeline_gets_a_verdict(tree):
    assert verdicts(tree) == snapshot(
        {
            "breaks.mlir": ("needs-update", "line 3: CHECK-NOT: excluded string found in input"),
            "broken.mlir": (
                "not-tried",
                "it fails with the old order too: line 2: CHECK: expected string not found in input",
            ),
            "loose.mlir": ("passes", "the output differs, in what it does not check"),
            "off.mlir": ("passes", "under its flags the order is unchanged"),
            "other_tool.mlir": ("not-tried", "a RUN line needs grep"),
            "piped.mlir": (
                "passes",
                "the output differs, in what it does not check",
            ),
            "shell.mlir": ("not-tried", "a RUN line needs lit: it uses >"),
        }
    )


def test_without_file_check_a_changed_output_is_only_suspected(tree, monkeypatch):
    monkeypatch.setattr("pipeline_planner._experiments.lit_trials.find_file_check", lambda _: None)
    assert verdicts(tree)["breaks.mlir"][0] == "may-need-update"


def test_named_inputs_are_compared_instead(tree):
    out = planner(*REMOVAL, "--try-input", "plain.mlir", cwd=tree).out
    assert "same       plain.mlir" in out and "breaks.mlir  (" not in out


def test_a_saved_plan_is_tried_the_same_way_and_ends_with_its_tests_once_applied(tree):
    planner(*REMOVAL[:-1], "--plan", "p", cwd=tree)
    assert f"needs-update     {ROOT}/Early/test/breaks.mlir" in planner("try", "p", cwd=tree).out
    command = planner("apply", "p", cwd=tree).out.splitlines()[-1]
    affected = "|".join(rf"Early/test/{name}\.mlir" for name in sorted(TESTS.keys() - {"unaffected"}))
    assert command == f"  cmake --build build && ctest --test-dir build --output-on-failure -R '{affected}'"


def test_the_tools_options_need_try(tree):
    code, _, err = planner(*REMOVAL[:-1], "--opt", "mlir-opt", cwd=tree)
    assert code == 2 and "go with --try" in err
