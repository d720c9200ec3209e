import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.builders import builders
from tests.refactor.patches import check_patch, check_refusal, plan_of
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


def test_an_upstream_pass_joins_its_neighbours_chain():
    check_patch(
        sample_project(),
        "add-call cse --after DecomposeConcat",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   FunctionLikeNest(mainPassManager)
       .addPass(createRemoveZeroExtentTensorsPass)
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
+      .addPass(mlir::createCSEPass)
       .addPredicatedPass(transformOptions.swapMatmuls,
                          createSwapMatmulOperandsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_an_upstream_pass_that_nothing_calls_gets_its_header():
    check_patch(
        sample_project(),
        "add-call memref-expand --before OutlineDispatchRegions --on func.func",
        snapshot("""\
=== Dialect/Flow/Transforms/Passes.cpp
 #include "iree/compiler/Utils/PassUtils.h"
 #include "llvm/Support/CommandLine.h"
 #include "mlir/Dialect/Func/IR/FuncOps.h"
+#include "mlir/Dialect/MemRef/Transforms/Passes.h"
 #include "mlir/Transforms/Passes.h"

 static llvm::cl::opt<bool>
@@
         InitializeEmptyTensorsPassOptions{clZeroFill});
   });

+  passManager.addNestedPass<func::FuncOp>(mlir::memref::createExpandOpsPass());
   passManager.addPass(IREE::Flow::createOutlineDispatchRegionsPass());
   passManager.addNestedPass<IREE::Flow::ExecutableOp>(
       IREE::Flow::createOptimizeExecutablesPass());
warning: these tests run a pipeline that changes, so what they expect may change too: Dialect/Flow/Transforms/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: The tree does not tell which target has mlir/Dialect/MemRef/Transforms/Passes.h. Dialect/Flow/Transforms may need a dep for it.
"""),
    )


def test_a_pass_runs_on_the_op_that_it_is_bound_to():
    check_patch(
        sample_project(),
        "add-call OptimizeExecutables --before OutlineDispatchRegions",
        snapshot("""\
=== Dialect/Flow/Transforms/Passes.cpp
         InitializeEmptyTensorsPassOptions{clZeroFill});
   });

+  passManager.addNestedPass<IREE::Flow::ExecutableOp>(
+      IREE::Flow::createOptimizeExecutablesPass());
   passManager.addPass(IREE::Flow::createOutlineDispatchRegionsPass());
   passManager.addNestedPass<IREE::Flow::ExecutableOp>(
       IREE::Flow::createOptimizeExecutablesPass());
warning: these tests run a pipeline that changes, so what they expect may change too: Dialect/Flow/Transforms/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
"""),
    )
    check_patch(
        sample_project(),
        "add-call FoldUnitExtentDimsPass --after DecomposeConcat",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     OpPassManager &mainPassManager, const TransformOptions &transformOptions) {
   FunctionLikeNest(mainPassManager)
       .addPass(createRemoveZeroExtentTensorsPass)
-      .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
+      .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); });
+
+  mainPassManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());
+
+  FunctionLikeNest(mainPassManager)
       .addPredicatedPass(transformOptions.swapMatmuls,
                          createSwapMatmulOperandsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_a_pass_on_functions_is_nested_as_the_builder_does_it():
    check_patch(
        sample_project(),
        "add-call SinkTransposes --last",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   if (transformOptions.extendPipeline) {
     transformOptions.extendPipeline(mainPassManager);
   }
+
+  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);
 }

 namespace {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_a_call_can_depend_on_a_flag_or_an_option():
    check_patch(
        sample_project(),
        "add-call cse --after SinkTransposes --if iree-global-opt-enable-transpose-folding",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);
+  FunctionLikeNest(mainPassManager)
+      .addPass(createSinkTransposesPass)
+      .addPredicatedPass(clEnableTransposeFolding, mlir::createCSEPass);

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )
    check_patch(
        sample_project(),
        "add-call symbol-dce --before OutlineDispatchRegions --if iree-flow-enable-early-dce",
        snapshot("""\
=== Dialect/Flow/Transforms/Passes.cpp
     clZeroFill("iree-flow-zero-fill",
                llvm::cl::desc("Fills empty matrices with zeros."),
                llvm::cl::init(false));
+
+static llvm::cl::opt<bool> clEnableEarlyDce("iree-flow-enable-early-dce",
+                                            llvm::cl::desc("Runs symbol-dce."),
+                                            llvm::cl::init(false));

 namespace mlir::iree_compiler::IREE::Flow {

@@
     return IREE::Flow::createInitializeEmptyTensorsPass(
         InitializeEmptyTensorsPassOptions{clZeroFill});
   });
+
+  if (clEnableEarlyDce) {
+    passManager.addPass(mlir::createSymbolDCEPass());
+  }

   passManager.addPass(IREE::Flow::createOutlineDispatchRegionsPass());
   passManager.addNestedPass<IREE::Flow::ExecutableOp>(
warning: these tests run a pipeline that changes, so what they expect may change too: Dialect/Flow/Transforms/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
"""),
    )
    check_refusal(
        sample_project(),
        "add-call cse --after SinkTransposes --if iree-flow-zero-fill",
        snapshot("""\
call: --iree-flow-zero-fill cannot be read after iree-global-opt-sink-transposes in buildGlobalOptimizationPassPipeline; the flags and options that can are: iree-global-opt-enable-transpose-folding, swap-matmuls, transformOptions.extendPipeline
Dialect/Flow/Transforms/Passes.cpp:11
"""),
    )


def test_a_factory_with_default_arguments_is_wrapped_for_a_nest():
    tree = builders(
        A="""
void build(OpPassManager &pm) {
  FunctionLikeNest(pm).addPass(createCSEPass);
}
"""
    )
    check_patch(
        tree,
        "add-call convert-vector-to-scf --in build --last",
        snapshot("""\
=== A/Passes.cpp
 #include "iree/compiler/Utils/Nest.h"
+#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
 #include "mlir/Transforms/Passes.h"

 namespace mlir::iree_compiler {

 void build(OpPassManager &pm) {
-  FunctionLikeNest(pm).addPass(createCSEPass);
+  FunctionLikeNest(pm).addPass(createCSEPass).addPass([] {
+    return mlir::createConvertVectorToSCFPass();
+  });
 }

 } // namespace mlir::iree_compiler
"""),
    )


def test_a_call_does_not_land_under_a_comment_about_another():
    tree = builders(
        A="""
void build(OpPassManager &pm) {
  // Inlining exposes constants.
  pm.addPass(createInlinerPass());

  // Nothing calls the inlined functions now.
  pm.addPass(createSymbolDCEPass());
}
"""
    )
    check_patch(
        tree,
        "add-call sccp --after inline",
        snapshot("""\
=== A/Passes.cpp
   // Inlining exposes constants.
   pm.addPass(createInlinerPass());

+  pm.addPass(mlir::createSCCPPass());
+
   // Nothing calls the inlined functions now.
   pm.addPass(createSymbolDCEPass());
 }
"""),
    )
    check_patch(
        tree,
        "add-call sccp --before symbol-dce",
        snapshot("""\
=== A/Passes.cpp
   // Inlining exposes constants.
   pm.addPass(createInlinerPass());

+  pm.addPass(mlir::createSCCPPass());
+
   // Nothing calls the inlined functions now.
   pm.addPass(createSymbolDCEPass());
 }
"""),
    )


def test_a_shared_helper_is_entered_only_by_its_place():
    check_refusal(
        builders(A=SHARED),
        "add-call sroa --in buildOne --after cse",
        snapshot("""\
call: cse is added in the middle of tidy, which is shared by buildOne and buildTwo; name the place inside that helper, or its call
A/Passes.cpp:14: buildOne calls tidy
A/Passes.cpp:18: buildTwo calls tidy
$ planner add-call sroa --in buildOne --after A/Passes.cpp:8
$ planner add-call sroa --in buildOne --after A/Passes.cpp:14
"""),
    )
    check_patch(
        builders(A=SHARED),
        "add-call sroa --after A/Passes.cpp:8",
        snapshot("""\
=== A/Passes.cpp
 static void tidy(OpPassManager &pm) {
   pm.addPass(createCanonicalizerPass());
   pm.addPass(createCSEPass());
+  pm.addPass(mlir::createSROA());
   pm.addPass(createSymbolDCEPass());
 }

warning: tidy is shared: the edit reaches 2 calls, in buildOne and buildTwo
"""),
    )


def test_the_same_pass_twice_in_a_row_is_pointed_out():
    check_patch(
        builders(A=SHARED),
        "add-call symbol-dce --in buildOne --last",
        snapshot("""\
=== A/Passes.cpp
 void buildOne(OpPassManager &pm) {
   pm.addPass(createInlinerPass());
   tidy(pm);
+  pm.addPass(createSymbolDCEPass());
 }

 void buildTwo(OpPassManager &pm) {
warning: symbol-dce now runs twice in a row in buildOne
"""),
    )


def test_add_pass_points_here():
    check_refusal(
        sample_project(),
        "add-pass cse --to Flow",
        snapshot("""\
conflict: cse is a pass already; add-call runs it at one more place
$ planner add-call cse --in buildFlowTransformPassPipeline --last
"""),
    )
    check_refusal(
        sample_project(),
        "add-pass cse --after SinkTransposes",
        snapshot("""\
conflict: cse is a pass already; add-call runs it at one more place
$ planner add-call cse --after SinkTransposes
"""),
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("add-call cse --first", r"say with --in"),
        ("add-call csee --last", r"did you mean cse"),
        ("add-call addCleanupPatterns --after SinkTransposes", r"is a helper"),
        ("add-call OptimizeExecutables --last --on func.func", r"runs only on flow.executable"),
        ("add-call cse --after SinkTransposes --on func", r"not the name of an op"),
        ("add-call cse --after SinkTransposes --if iree-global-opt-precision", r"true or false"),
    ],
)
def test_bad_input(request_, message):
    with pytest.raises(InputError, match=message):
        plan_of(sample_project(), request_)
