import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.builders import builders
from tests.refactor.patches import check_patch, plan_of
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


def test_a_call_takes_its_guard_comment_cleanups_and_flag():
    check_patch(
        sample_project(),
        "remove-call FoldTransposes",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
                                 "Inputs stay narrow."),
                      clEnumValN(Precision::Low, "low", "Inputs are narrowed.")),
     llvm::cl::init(Precision::Exact));
-
-static llvm::cl::opt<bool> clEnableTransposeFolding(
-    "iree-global-opt-enable-transpose-folding",
-    llvm::cl::desc("Removes pairs of transposes that cancel."),
-    llvm::cl::init(true));

 static void addCleanupPatterns(OpPassManager &passManager) {
   FunctionLikeNest(passManager)
@@

   FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);

-  // Sinking brings transposes together, and each pair of them cancels.
-  if (clEnableTransposeFolding) {
-    FunctionLikeNest(mainPassManager)
-        .addPass(createFoldTransposesPass)
-        .addPass(mlir::createCanonicalizerPass);
-  }
-
   addCleanupPatterns(mainPassManager);

   if (transformOptions.extendPipeline) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
warning: New note: GlobalOptimization/Passes.td: No pipeline holds iree-global-opt-fold-transposes: it runs only when someone names it. [unscheduled-pass]
"""),
    )


def test_a_cleanup_goes_alone():
    check_patch(
        sample_project(),
        "remove-call GlobalOptimization/Passes.cpp:64",
        snapshot("""\
=== GlobalOptimization/Passes.cpp

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
-    FunctionLikeNest(mainPassManager)
-        .addPass(createFoldTransposesPass)
-        .addPass(mlir::createCanonicalizerPass);
+    FunctionLikeNest(mainPassManager).addPass(createFoldTransposesPass);
   }

   addCleanupPatterns(mainPassManager);
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_every_call_of_an_upstream_pass():
    check_patch(
        sample_project(),
        "remove-call cse --everywhere",
        snapshot("""\
=== Dialect/Flow/Transforms/OptimizeExecutables.cpp
 #define GEN_PASS_DEF_OPTIMIZEEXECUTABLESPASS
 #include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"

-static void addExecutablePasses(OpPassManager &passManager) {
-  passManager.addPass(mlir::createCSEPass());
-}
+static void addExecutablePasses(OpPassManager &passManager) {}

 namespace {

=== Dialect/Flow/Transforms/Passes.cpp
 using FunctionLikeNest = MultiOpNest<func::FuncOp, IREE::Util::InitializerOp>;

 static void addCleanupPatterns(OpPassManager &passManager) {
-  FunctionLikeNest(passManager).addPass(mlir::createCSEPass);
   passManager.addPass(mlir::createSymbolDCEPass());
 }

=== DispatchCreation/Passes.cpp
                                bool mergeDuplicates = true) {
   FunctionLikeNest nest(passManager);
   nest.addPass(mlir::createCanonicalizerPass);
-  if (mergeDuplicates) {
-    nest.addPass(mlir::createCSEPass);
-  }
 }

 static void addDispatchRegionCreationPasses(OpPassManager &passManager,
=== GlobalOptimization/Passes.cpp
     llvm::cl::init(true));

 static void addCleanupPatterns(OpPassManager &passManager) {
-  FunctionLikeNest(passManager)
-      .addPass(mlir::createCanonicalizerPass)
-      .addPass(mlir::createCSEPass);
+  FunctionLikeNest(passManager).addPass(mlir::createCanonicalizerPass);
 }

 void buildGlobalOptimizationPassPipeline(
warning: DispatchCreation::addCleanupPatterns is shared: the edit reaches 2 calls, in addDispatchRegionCreationPasses and buildDispatchCreationPassPipeline
warning: these tests run a pipeline that changes, so what they expect may change too: Dialect/Flow/Transforms/test/optimize_executables.mlir, Dialect/Flow/Transforms/test/pipeline_tests.mlir, DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: addExecutablePasses no longer adds any pass
"""),
    )


def test_a_helper_goes_with_its_last_call():
    check_patch(
        builders(A=SHARED),
        "remove-call tidy --in buildOne",
        snapshot("""\
=== A/Passes.cpp

 void buildOne(OpPassManager &pm) {
   pm.addPass(createInlinerPass());
-  tidy(pm);
 }

 void buildTwo(OpPassManager &pm) {
"""),
    )
    check_patch(
        builders(A=SHARED),
        "remove-call tidy --everywhere",
        snapshot("""\
=== A/Passes.cpp

 namespace mlir::iree_compiler {

-static void tidy(OpPassManager &pm) {
-  pm.addPass(createCanonicalizerPass());
-  pm.addPass(createCSEPass());
-  pm.addPass(createSymbolDCEPass());
-}
-
 void buildOne(OpPassManager &pm) {
   pm.addPass(createInlinerPass());
-  tidy(pm);
 }

 void buildTwo(OpPassManager &pm) {
-  tidy(pm);
   pm.addPass(createSCCPPass());
 }

"""),
    )


def test_a_shared_helper_is_named_with_its_users():
    check_patch(
        builders(A=SHARED),
        "remove-call cse --in buildOne",
        snapshot("""\
=== A/Passes.cpp

 static void tidy(OpPassManager &pm) {
   pm.addPass(createCanonicalizerPass());
-  pm.addPass(createCSEPass());
   pm.addPass(createSymbolDCEPass());
 }

warning: tidy is shared: the edit reaches 2 calls, in buildOne and buildTwo
"""),
    )


def test_a_repeated_pass_and_an_empty_builder_are_pointed_out():
    tree = builders(
        A="""
void build(OpPassManager &pm) {
  pm.addPass(createCSEPass());
  pm.addPass(createInlinerPass());
  pm.addPass(createCSEPass());
}
"""
    )
    check_patch(
        tree,
        "remove-call inline",
        snapshot("""\
=== A/Passes.cpp

 void build(OpPassManager &pm) {
   pm.addPass(createCSEPass());
-  pm.addPass(createInlinerPass());
   pm.addPass(createCSEPass());
 }

warning: cse now runs twice in a row in build
"""),
    )
    check_patch(
        tree,
        "remove-call inline cse --everywhere",
        snapshot("""\
=== A/Passes.cpp

 namespace mlir::iree_compiler {

-void build(OpPassManager &pm) {
-  pm.addPass(createCSEPass());
-  pm.addPass(createInlinerPass());
-  pm.addPass(createCSEPass());
-}
+void build(OpPassManager &pm) {}

 } // namespace mlir::iree_compiler
warning: build no longer adds any pass
"""),
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("remove-call", r"at least one"),
        ("remove-call cse", r"may mean 4 calls"),
        ("remove-call sccp --everywhere", r"no pipeline adds sccp"),
        ("remove-call SinkTransposes --in iree-flow-transformation-pipeline", r"does not run SinkTransposes"),
    ],
)
def test_bad_input(request_, message):
    with pytest.raises(InputError, match=message):
        plan_of(sample_project(), request_)
