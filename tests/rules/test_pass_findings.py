"""The rules about one pass: flag-prefix, unscheduled-pass, untested-pass and placement."""

import pytest

from pipeline_planner._rules.run import check
from tests.sample_tree import sample_project
from tests.trees import project

PASSES = """
//- ~/Dialect/Flow/Transforms/Passes.td
def OutlinePass : Pass<"iree-flow-outline"> {}
def DedupPass : Pass<"iree-flow-dedup"> {}
//- ~/DispatchCreation/Passes.td
def FormPass : Pass<"iree-dispatch-creation-form"> {}
def FusePass : Pass<"iree-dispatch-creation-fuse"> {}
def ClonePass : Pass<"iree-dispatch-creation-clone"> {}
def SinkPass : Pass<"iree-flow-sink"> {}
def TestOrderPass : Pass<"iree-test-order"> {}
"""


def subjects(rule, *fixtures):
    return sorted(finding.subject for finding in check(project(PASSES, *fixtures), [rule]))


def test_only_another_components_prefix_is_reported():
    (finding,) = check(project(PASSES), ["flag-prefix"])
    assert (finding.subject, finding.line, finding.severity) == ("iree-flow-sink", 4, "warning")
    assert finding.remedy == "planner rename-pass iree-flow-sink SinkPass --flag iree-dispatch-creation-sink"


def test_what_schedules_a_pass():
    fixture = """
    //- ~/DispatchCreation/Passes.cpp
    std::unique_ptr<Pass> createClonePass(bool all) { return createClonePass(ClonePassOptions{all}); }
    void build(OpPassManager &pm) {
      pm.addPass(createFormPass());
      FunctionLikeNest(pm).addPredicatedPass(on, IREE::Flow::createOutlinePass);
      // pm.addPass(createFusePass());
    }
    //- ~/DispatchCreation/Choose.cpp
    std::unique_ptr<Pass> choose() { return createSinkPass(); }
    //- ~/DispatchCreation/unittests/Test.cpp
    void test(OpPassManager &pm) { pm.addPass(createDedupPass()); }
    """
    assert subjects("unscheduled-pass", fixture) == [
        "iree-dispatch-creation-clone",
        "iree-dispatch-creation-fuse",
        "iree-flow-dedup",
    ]


def test_what_tests_a_pass():
    fixture = """
    //- tests/a.mlir
    // RUN: iree-opt --iree-flow-outline --iree-test-order %s
    // RUN: iree-opt --pass-pipeline="builtin.module(iree-flow-sink,iree-dispatch-creation-form)" %s
    // Unlike iree-flow-dedup.
    """
    assert subjects("untested-pass", fixture) == [
        "iree-dispatch-creation-clone",
        "iree-dispatch-creation-fuse",
        "iree-flow-dedup",
    ]


def test_scripts_and_build_files_run_passes_too():
    fixture = """
    //- python/backend.py
    PIPELINE = "builtin.module(func.func(iree-flow-outline), iree-flow-sink)"
    # Not yet: "iree-dispatch-creation-clone"
    //- tests/e2e/BUILD
    opt_test(name = "t", flags = ["--iree-flow-dedup"])
    //- tests/a.fir
    ; RUN: iree-opt -iree-dispatch-creation-form --iree-test-order %s
    ; CHECK: (iree-dispatch-creation-fuse)
    """
    always = {"iree-dispatch-creation-clone", "iree-dispatch-creation-fuse"}
    assert set(subjects("unscheduled-pass", fixture)) == {*always, "iree-dispatch-creation-form"}
    assert set(subjects("untested-pass", fixture)) == {*always, "iree-flow-outline", "iree-flow-sink"}


FLOW = "~/Dialect/Flow/Transforms"


def placement_notes(body, helper_body="", calls="pm.addPass(createStrayPass()); pm.addPass(createOutlinePass());"):
    fixture = f"""
    //- {FLOW}/Passes.td
    def StrayPass : Pass<"iree-flow-stray"> {{}}
    def OutlineDispatchRegionsPass : Pass<"iree-flow-outline"> {{}}
    //- {FLOW}/Passes.cpp
    void build(OpPassManager &pm) {{
    {calls.replace("; ", ";" + chr(10) + "    ").replace("createOutlinePass", "createOutlineDispatchRegionsPass")}
    }}
    //- {FLOW}/Helpers.h
    namespace mlir::iree_compiler::IREE::Flow {{ void helper(); }}
    //- {FLOW}/Helpers.cpp
    #include "iree/compiler/Dialect/Flow/Transforms/Helpers.h"
    #include "iree/compiler/Dialect/Flow/IR/FlowOps.h"
    namespace mlir::iree_compiler::IREE::Flow {{
    void helper() {{ {helper_body} }}
    void other() {{ DispatchRegionOp op; }}
    }}
    //- {FLOW}/Stray.cpp
    #include "iree/compiler/Dialect/Flow/IR/FlowOps.h"
    #include "iree/compiler/Dialect/Flow/Transforms/Helpers.h"
    namespace mlir::iree_compiler::IREE::Flow {{
    #define GEN_PASS_DEF_STRAYPASS
    #include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"
    struct StrayPass : impl::StrayPassBase<StrayPass> {{
      void runOnOperation() override {{
        {body}
      }}
    }};
    }}
    """
    return [f for f in check(sample_project(fixture), ["placement"]) if f.subject == "iree-flow-stray"]


@pytest.mark.parametrize("body", ["linalg::MatmulOp op;", "helper(); // No Flow::DispatchRegionOp here."])
def test_a_pass_that_works_on_no_flow_op_is_shown_a_better_home(body):
    (note,) = placement_notes(body)
    assert note.severity == "note"
    assert note.remedy == "planner move-pass iree-flow-stray --to DispatchCreation --relocate"


@pytest.mark.parametrize(
    ("body", "helper_body"),
    [("IREE::Flow::DispatchRegionOp op;", ""), ("DispatchRegionOp op;", ""), ("helper();", "DispatchRegionOp op;")],
)
def test_a_pass_that_reaches_a_flow_op_is_at_home(body, helper_body):
    assert placement_notes(body, helper_body) == []


def test_a_stage_that_the_revision_lacks_is_passed_over():
    fixture = f"""
    //- ~/GlobalOptimization/Passes.td
    def FoldPass : Pass<"iree-global-opt-fold"> {{}}
    //- {FLOW}/Passes.td
    def StrayPass : Pass<"iree-flow-stray"> {{}}
    //- {FLOW}/Stray.cpp
    #define GEN_PASS_DEF_STRAYPASS
    #include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"
    """
    (note,) = check(project(fixture), ["placement"])
    assert "A better home is GlobalOptimization, the stage that runs just before Flow." in note.message


def test_a_pass_that_runs_after_outlining_is_at_home():
    assert placement_notes("", calls="pm.addPass(createOutlinePass()); pm.addPass(createStrayPass());") == []
