import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.builders import builders
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project

SHARED = """
static void tidy(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
  pm.addPass(createSymbolDCEPass());
}

void buildOne(OpPassManager &pm) {
  pm.addPass(createInlinerPass());
  tidy(pm);
}

void buildTwo(OpPassManager &pm) {
  tidy(pm);
  pm.addPass(createSCCPPass());
}
"""


def test_a_link_moves_within_its_chain_with_its_predicate():
    check_patch(
        sample_project(),
        "move-call SwapMatmulOperands --before RemoveZeroExtentTensors",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
 void buildGlobalOptimizationPassPipeline(
     OpPassManager &mainPassManager, const TransformOptions &transformOptions) {
   FunctionLikeNest(mainPassManager)
+      .addPredicatedPass(transformOptions.swapMatmuls,
+                         createSwapMatmulOperandsPass)
       .addPass(createRemoveZeroExtentTensorsPass)
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
-      .addPredicatedPass(transformOptions.swapMatmuls,
-                         createSwapMatmulOperandsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);

   switch (clPrecision) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_a_guarded_block_moves_whole_and_splits_a_chain():
    check_patch(
        sample_project(),
        "move-call FoldTransposes --after DecomposeConcat",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     OpPassManager &mainPassManager, const TransformOptions &transformOptions) {
   FunctionLikeNest(mainPassManager)
       .addPass(createRemoveZeroExtentTensorsPass)
-      .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
+      .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); });
+
+  // Sinking brings transposes together, and each pair of them cancels.
+  if (clEnableTransposeFolding) {
+    FunctionLikeNest(mainPassManager)
+        .addPass(createFoldTransposesPass)
+        .addPass(mlir::createCanonicalizerPass);
+  }
+
+  FunctionLikeNest(mainPassManager)
       .addPredicatedPass(transformOptions.swapMatmuls,
                          createSwapMatmulOperandsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);
@@
   }

   FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);
-
-  // Sinking brings transposes together, and each pair of them cancels.
-  if (clEnableTransposeFolding) {
-    FunctionLikeNest(mainPassManager)
-        .addPass(createFoldTransposesPass)
-        .addPass(mlir::createCanonicalizerPass);
-  }

   addCleanupPatterns(mainPassManager);

warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_a_call_takes_its_flag_to_another_stage_and_a_barrier_is_pointed_out():
    check_patch(
        sample_project(),
        "move-call InitializeEmptyTensors --in iree-dispatch-creation-pipeline --first",
        snapshot("""\
=== Dialect/Flow/Transforms/Passes.cpp
 #include "llvm/Support/CommandLine.h"
 #include "mlir/Dialect/Func/IR/FuncOps.h"
 #include "mlir/Transforms/Passes.h"
-
-static llvm::cl::opt<bool>
-    clZeroFill("iree-flow-zero-fill",
-               llvm::cl::desc("Fills empty matrices with zeros."),
-               llvm::cl::init(false));

 namespace mlir::iree_compiler::IREE::Flow {

@@

 void buildFlowTransformPassPipeline(OpPassManager &passManager,
                                     const TransformOptions &transformOptions) {
-  // Nothing after this point knows what an empty matrix is.
-  FunctionLikeNest(passManager).addPass([] {
-    return IREE::Flow::createInitializeEmptyTensorsPass(
-        InitializeEmptyTensorsPassOptions{clZeroFill});
-  });
-
   passManager.addPass(IREE::Flow::createOutlineDispatchRegionsPass());
   passManager.addNestedPass<IREE::Flow::ExecutableOp>(
       IREE::Flow::createOptimizeExecutablesPass());
=== DispatchCreation/Passes.cpp
 #include "iree/compiler/DispatchCreation/Passes.h"

+#include "iree/compiler/Dialect/Flow/Transforms/Passes.h"
 #include "iree/compiler/Dialect/Util/IR/UtilOps.h"
 #include "iree/compiler/Utils/PassUtils.h"
 #include "llvm/Support/CommandLine.h"
@@
     "iree-dispatch-creation-enable-cloning",
     llvm::cl::desc("Repeats cheap ops inside the dispatches that use them."),
     llvm::cl::init(true));
+
+static llvm::cl::opt<bool>
+    clZeroFill("iree-flow-zero-fill",
+               llvm::cl::desc("Fills empty matrices with zeros."),
+               llvm::cl::init(false));

 namespace mlir::iree_compiler::DispatchCreation {

@@

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  // Nothing after this point knows what an empty matrix is.
+  FunctionLikeNest(passManager).addPass([] {
+    return IREE::Flow::createInitializeEmptyTensorsPass(
+        IREE::Flow::InitializeEmptyTensorsPassOptions{clZeroFill});
+  });
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
warning: iree-flow-initialize-empty-tensors now runs before iree-dispatch-creation-form-dispatch-regions, which forms dispatch regions
warning: these tests run a pipeline that changes, so what they expect may change too: Dialect/Flow/Transforms/test/pipeline_tests.mlir, DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
"""),
    )


@pytest.mark.parametrize("call", ["FormDispatchRegions", "addDispatchRegionCreationPasses"])
def test_a_call_takes_the_option_of_its_stage_along(call):
    same_nest = ("<func::FuncOp>;", "<func::FuncOp, IREE::Util::InitializerOp>;")
    header = '#include "iree/compiler/Utils/PassUtils.h"'
    its_op = (header, f'#include "iree/compiler/Dialect/Util/IR/UtilOps.h"\n{header}')
    base = sample_with("~/GlobalOptimization/Passes.cpp", ("addCleanupPatterns", "tidy"), same_nest, its_op)
    after = Planned(base, plan_of(base, f"move-call {call} --before SinkTransposes"))
    assert "transformOptions.aggressiveFusion" in after["~/GlobalOptimization/Passes.cpp"]
    assert "globalOptions.aggressiveFusion = clOptLevel >= 2;" in after["~/Pipelines/Pipelines.cpp"]


def test_the_call_of_a_helper_moves_as_a_whole():
    check_patch(
        sample_project(),
        "move-call addDispatchRegionCreationPasses --before FoldUnitExtentDimsPass",
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  addDispatchRegionCreationPasses(passManager,
+                                  transformOptions.aggressiveFusion);
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
   functionPassManager.addPass(
       DispatchCreation::createDropIdentityConvertsPass());
   addCleanupPatterns(passManager);
-
-  addDispatchRegionCreationPasses(passManager,
-                                  transformOptions.aggressiveFusion);
 }

 namespace {
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
"""),
    )


def test_a_private_helper_goes_to_another_file_with_its_call():
    check_patch(
        builders(A=SHARED, B="void buildThree(OpPassManager &mainPm) {\n  mainPm.addPass(createSROA());\n}\n"),
        "move-call tidy --in buildOne --after sroa",
        snapshot("""\
=== A/Passes.cpp

 void buildOne(OpPassManager &pm) {
   pm.addPass(createInlinerPass());
-  tidy(pm);
 }

 void buildTwo(OpPassManager &pm) {
=== B/Passes.cpp

 namespace mlir::iree_compiler {

+static void tidy(OpPassManager &pm) {
+  pm.addPass(createCanonicalizerPass());
+  pm.addPass(createCSEPass());
+  pm.addPass(createSymbolDCEPass());
+}
+
 void buildThree(OpPassManager &mainPm) {
   mainPm.addPass(createSROA());
+  tidy(mainPm);
 }

 } // namespace mlir::iree_compiler
"""),
    )


def test_a_call_stays_in_the_guard_and_the_loop_that_it_shares_with_the_place():
    tree = builders(
        A="""
void build(OpPassManager &pm, bool on, int rounds) {
  if (!rounds)
    return;
  if (on) {
    for (int i = 0; i < rounds; ++i) {
      pm.addPass(createInlinerPass());
      pm.addPass(createCSEPass());
    }
  }
}
"""
    )
    check_patch(
        tree,
        "move-call inline --after cse",
        snapshot("""\
=== A/Passes.cpp
     return;
   if (on) {
     for (int i = 0; i < rounds; ++i) {
+      pm.addPass(createCSEPass());
       pm.addPass(createInlinerPass());
-      pm.addPass(createCSEPass());
     }
   }
 }
"""),
    )


def test_a_call_takes_on_a_guard_only_in_the_middle_of_its_block():
    tree = builders(
        A="""
void build(OpPassManager &pm, bool on) {
  pm.addPass(createSCCPPass());
  if (on) {
    pm.addPass(createInlinerPass());
    pm.addPass(createCSEPass());
  }
}
"""
    )
    check_patch(
        tree,
        "move-call sccp --after cse",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 void build(OpPassManager &pm, bool on) {
-  pm.addPass(createSCCPPass());
   if (on) {
     pm.addPass(createInlinerPass());
     pm.addPass(createCSEPass());
   }
+
+  pm.addPass(createSCCPPass());
 }

 } // namespace mlir::iree_compiler
"""),
    )
    check_patch(
        tree,
        "move-call sccp --after inline",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 void build(OpPassManager &pm, bool on) {
-  pm.addPass(createSCCPPass());
   if (on) {
     pm.addPass(createInlinerPass());
+    pm.addPass(createSCCPPass());
     pm.addPass(createCSEPass());
   }
 }
warning: whether the call after inline in build runs depends on (on)
"""),
    )


def test_a_local_moves_only_if_the_place_cannot_see_it():
    tree = builders(
        A="""
void build(OpPassManager &pm) {
  pm.addPass(createSCCPPass());
  GreedyRewriteConfig config;
  config.useTopDownTraversal = true;
  pm.addPass(createCanonicalizerPass(config));
  pm.addPass(createCSEPass());
}
"""
    )
    check_patch(
        tree,
        "move-call canonicalize --last",
        snapshot("""\
=== A/Passes.cpp
   pm.addPass(createSCCPPass());
   GreedyRewriteConfig config;
   config.useTopDownTraversal = true;
+  pm.addPass(createCSEPass());
   pm.addPass(createCanonicalizerPass(config));
-  pm.addPass(createCSEPass());
 }

 } // namespace mlir::iree_compiler
"""),
    )
    check_patch(
        tree,
        "move-call canonicalize --first",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 void build(OpPassManager &pm) {
+  {
+    GreedyRewriteConfig config;
+    config.useTopDownTraversal = true;
+    pm.addPass(createCanonicalizerPass(config));
+  }
+
   pm.addPass(createSCCPPass());
-  GreedyRewriteConfig config;
-  config.useTopDownTraversal = true;
-  pm.addPass(createCanonicalizerPass(config));
   pm.addPass(createCSEPass());
 }

"""),
    )


def test_headings_stay_and_a_calls_own_comment_travels():
    tree = builders(
        A="""
void build(OpPassManager &pm) {
  // Start of the pipeline.
  pm.addPass(createSCCPPass());

  // Whole program
  pm.addPass(createInlinerPass());
  pm.addPass(createSymbolDCEPass());

  // Constants that were propagated leave duplicates for CSE.
  pm.addPass(createCSEPass());
}
"""
    )
    check_patch(
        tree,
        "move-call sccp --last",
        snapshot("""\
=== A/Passes.cpp

 void build(OpPassManager &pm) {
   // Start of the pipeline.
-  pm.addPass(createSCCPPass());

   // Whole program
   pm.addPass(createInlinerPass());
@@

   // Constants that were propagated leave duplicates for CSE.
   pm.addPass(createCSEPass());
+
+  pm.addPass(createSCCPPass());
 }

 } // namespace mlir::iree_compiler
"""),
    )
    check_patch(
        tree,
        "move-call inline --last",
        snapshot("""\
=== A/Passes.cpp
   pm.addPass(createSCCPPass());

   // Whole program
-  pm.addPass(createInlinerPass());
   pm.addPass(createSymbolDCEPass());

   // Constants that were propagated leave duplicates for CSE.
   pm.addPass(createCSEPass());
+
+  pm.addPass(createInlinerPass());
 }

 } // namespace mlir::iree_compiler
"""),
    )
    check_patch(
        tree,
        "move-call cse --after sccp",
        snapshot("""\
=== A/Passes.cpp
   // Start of the pipeline.
   pm.addPass(createSCCPPass());

+  // Constants that were propagated leave duplicates for CSE.
+  pm.addPass(createCSEPass());
+
   // Whole program
   pm.addPass(createInlinerPass());
   pm.addPass(createSymbolDCEPass());
-
-  // Constants that were propagated leave duplicates for CSE.
-  pm.addPass(createCSEPass());
 }

 } // namespace mlir::iree_compiler
"""),
    )


def test_a_call_joins_a_local_nest_that_runs_on_its_ops():
    tree = builders(
        A="""
void build(OpPassManager &pm) {
  FunctionLikeNest(pm).addPass(createSCCPPass);
  pm.addPass(createInlinerPass());
  FunctionLikeNest nest(pm);
  nest.addPass(createCanonicalizerPass).addPass(createCSEPass);
}
"""
    )
    check_patch(
        tree,
        "move-call sccp --before cse",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 void build(OpPassManager &pm) {
-  FunctionLikeNest(pm).addPass(createSCCPPass);
   pm.addPass(createInlinerPass());
   FunctionLikeNest nest(pm);
-  nest.addPass(createCanonicalizerPass).addPass(createCSEPass);
+  nest.addPass(createCanonicalizerPass)
+      .addPass(createSCCPPass)
+      .addPass(createCSEPass);
 }

 } // namespace mlir::iree_compiler
"""),
    )
    check_refusal(
        tree,
        "move-call inline --before cse",
        snapshot("""\
call: inline cannot be put before cse in build: canonicalize would run in between. Its own guard may rule that place out, or the passes around it are added to a nest that was opened earlier and has to be closed first
A/Passes.cpp:10
"""),
    )


def test_a_call_keeps_its_op_between_pipelines_that_run_on_different_ops():
    tree = builders(
        A="""
void buildInner(OpPassManager &funcPassManager) {
  funcPassManager.addPass(createSCCPPass());
  funcPassManager.addPass(createCSEPass());
}

void buildOuter(OpPassManager &pm) {
  pm.addPass(createInlinerPass());
  FunctionLikeNest(pm).addPass(createCanonicalizerPass);
}
"""
    )
    check_patch(
        tree,
        "move-call sccp --before inline",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 void buildInner(OpPassManager &funcPassManager) {
-  funcPassManager.addPass(createSCCPPass());
   funcPassManager.addPass(createCSEPass());
 }

 void buildOuter(OpPassManager &pm) {
+  FunctionLikeNest(pm).addPass(createSCCPPass);
   pm.addPass(createInlinerPass());
   FunctionLikeNest(pm).addPass(createCanonicalizerPass);
 }
"""),
    )
    check_patch(
        tree,
        "move-call canonicalize --in buildInner --first",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 void buildInner(OpPassManager &funcPassManager) {
+  funcPassManager.addPass(createCanonicalizerPass());
   funcPassManager.addPass(createSCCPPass());
   funcPassManager.addPass(createCSEPass());
 }

 void buildOuter(OpPassManager &pm) {
   pm.addPass(createInlinerPass());
-  FunctionLikeNest(pm).addPass(createCanonicalizerPass);
 }

 } // namespace mlir::iree_compiler
"""),
    )
    check_refusal(
        tree,
        "move-call inline --after cse",
        snapshot("""\
call: inline runs on builtin.module, which buildInner cannot reach from func.func
A/Passes.cpp:12
"""),
    )


def test_a_shared_helper_is_edited_only_with_a_warning_and_never_by_accident():
    check_patch(
        builders(A=SHARED),
        "move-call cse --before canonicalize",
        snapshot("""\
=== A/Passes.cpp
 namespace mlir::iree_compiler {

 static void tidy(OpPassManager &pm) {
+  pm.addPass(createCSEPass());
   pm.addPass(createCanonicalizerPass());
-  pm.addPass(createCSEPass());
   pm.addPass(createSymbolDCEPass());
 }

warning: tidy is shared: the edit reaches 2 calls, in buildOne and buildTwo
"""),
    )
    check_patch(
        builders(A=SHARED),
        "move-call inline --in buildOne --after symbol-dce",
        snapshot("""\
=== A/Passes.cpp
 }

 void buildOne(OpPassManager &pm) {
+  tidy(pm);
   pm.addPass(createInlinerPass());
-  tidy(pm);
 }

 void buildTwo(OpPassManager &pm) {
"""),
    )
    check_refusal(
        builders(A=SHARED),
        "move-call inline --in buildOne --after cse",
        snapshot("""\
call: cse is added in the middle of tidy, which is shared by buildOne and buildTwo; name the place inside that helper, or its call
A/Passes.cpp:14: buildOne calls tidy
A/Passes.cpp:18: buildTwo calls tidy
$ planner move-call inline --in buildOne --after A/Passes.cpp:8
$ planner move-call inline --in buildOne --after A/Passes.cpp:14
"""),
    )


def test_a_call_that_is_in_place_changes_nothing():
    check_patch(
        builders(A=SHARED),
        "move-call cse --after canonicalize",
        snapshot("warning: cse runs after canonicalize in tidy already\n"),
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("move-call SinkTransposes", r"say where"),
        ("move-call SinkTransposes --after cse", r"4 calls.*\n  Dialect/Flow/Transforms/OptimizeExecutables.cpp:\d+"),
        ("move-call SinkTransposes --after SinkTransposes", r"beside itself"),
        ("move-call SinkTransposs --last", r"did you mean SinkTransposesPass"),
        ("move-call GlobalOptimization/Passes.cpp:1 --last", r"no pass is added there; the nearest"),
        ("move-call addDispatchRegionCreationPasses --after FormDispatchRegions", r"holds the place"),
    ],
)
def test_bad_input(request_, message):
    with pytest.raises(InputError, match=message):
        plan_of(sample_project(), request_)
