import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.session_sample import session_sample
from tests.sample_tree import sample_project

CLONING = "iree-dispatch-creation-enable-cloning"
PIPELINE = "iree-dispatch-creation-pipeline"
TEST = f"""\
// RUN: iree-opt --{CLONING}=false --{PIPELINE} %s
// RUN: iree-opt --{CLONING} --{PIPELINE}=aggressive-fusion %s
// RUN: iree-opt --{CLONING}=0 --pass-pipeline='builtin.module({PIPELINE}{{aggressive-fusion}})' %s
// RUN: iree-opt --{CLONING}=0 --iree-transformation-pipeline %s
"""


def test_the_flag_is_bound_in_the_session_and_tests_of_the_stage_pass_the_option():
    check_patch(
        session_sample(more={"cloning.mlir": TEST}),
        f"promote-flag {CLONING}",
        snapshot("""\
=== cloning.mlir
-// RUN: iree-opt --iree-dispatch-creation-enable-cloning=false --iree-dispatch-creation-pipeline %s
-// RUN: iree-opt --iree-dispatch-creation-enable-cloning --iree-dispatch-creation-pipeline=aggressive-fusion %s
-// RUN: iree-opt --iree-dispatch-creation-enable-cloning=0 --pass-pipeline='builtin.module(iree-dispatch-creation-pipeline{aggressive-fusion})' %s
+// RUN: iree-opt --iree-dispatch-creation-pipeline=enable-cloning=false %s
+// RUN: iree-opt --iree-dispatch-creation-pipeline="aggressive-fusion enable-cloning=true" %s
+// RUN: iree-opt --pass-pipeline='builtin.module(iree-dispatch-creation-pipeline{aggressive-fusion enable-cloning=0})' %s
 // RUN: iree-opt --iree-dispatch-creation-enable-cloning=0 --iree-transformation-pipeline %s
=== DispatchCreation/Passes.cpp
 #include "llvm/Support/CommandLine.h"
 #include "mlir/Dialect/Func/IR/FuncOps.h"
 #include "mlir/Transforms/Passes.h"
-
-static llvm::cl::opt<bool> clCloneProducers(
-    "iree-dispatch-creation-enable-cloning",
-    llvm::cl::desc("Repeats cheap ops inside the dispatches that use them."),
-    llvm::cl::init(true));

 namespace mlir::iree_compiler::DispatchCreation {

@@
   }
 }

-static void addDispatchRegionCreationPasses(OpPassManager &passManager,
-                                            bool fuseTransposes) {
+static void
+addDispatchRegionCreationPasses(OpPassManager &passManager, bool fuseTransposes,
+                                const TransformOptions &transformOptions) {
   FunctionLikeNest(passManager)
       .addPass([&] {
         FormDispatchRegionsPassOptions options;
@@
         return DispatchCreation::createFormDispatchRegionsPass(options);
       })
       .addPredicatedPass(
-          clCloneProducers,
+          transformOptions.cloneProducers,
           DispatchCreation::createCloneProducersIntoDispatchRegionsPass);

   // CSE would undo the cloning.
@@
       DispatchCreation::createDropIdentityConvertsPass());
   addCleanupPatterns(passManager);

-  addDispatchRegionCreationPasses(passManager,
-                                  transformOptions.aggressiveFusion);
+  addDispatchRegionCreationPasses(
+      passManager, transformOptions.aggressiveFusion, transformOptions);
 }

 namespace {
=== DispatchCreation/Passes.h
   Option<bool> aggressiveFusion{
       *this, "aggressive-fusion",
       llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
+  Option<bool> cloneProducers{
+      *this,
+      "enable-cloning",
+      llvm::cl::desc("Repeats cheap ops inside the dispatches that use them."),
+      llvm::cl::init(true),
+  };
 };

 /// Groups the program's work into dispatch regions.
=== Pipelines/Pipelines.cpp
 void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
   static llvm::cl::OptionCategory heading("Dispatch creation");
   binder.opt<bool>("iree-fuse", fuse, llvm::cl::cat(heading));
+  binder.opt<bool>(
+      "iree-dispatch-creation-enable-cloning", cloneProducers,
+      llvm::cl::desc("Repeats cheap ops inside the dispatches that use them."),
+      llvm::cl::cat(heading));
 }

 static void addEarlyStages(OpPassManager &passManager,
@@

   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = dispatch.fuse;
+  dispatchOptions.cloneProducers = dispatch.cloneProducers;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);
 }
=== Pipelines/Pipelines.h
 struct DispatchCreationOptions {
   bool fuse = false;

+  // Repeats cheap ops inside the dispatches that use them.
+  bool cloneProducers = true;
+
   void bindOptions(OptionsBinder &binder);
   using FromFlags = OptionsFromFlags<DispatchCreationOptions>;
 };
"""),
    )


def test_with_no_session_struct_the_driver_takes_the_flag():
    check_patch(
        sample_project(),
        "promote-flag iree-flow-zero-fill --field fillsWithZeros",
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
   // Nothing after this point knows what an empty matrix is.
-  FunctionLikeNest(passManager).addPass([] {
+  FunctionLikeNest(passManager).addPass([&] {
     return IREE::Flow::createInitializeEmptyTensorsPass(
-        InitializeEmptyTensorsPassOptions{clZeroFill});
+        InitializeEmptyTensorsPassOptions{transformOptions.fillsWithZeros});
   });

   passManager.addPass(IREE::Flow::createOutlineDispatchRegionsPass());
=== Dialect/Flow/Transforms/Passes.h
   Option<bool> deduplicate{*this, "deduplicate",
                            llvm::cl::desc("Merges equal executables."),
                            llvm::cl::init(true)};
+  Option<bool> fillsWithZeros{
+      *this,
+      "zero-fill",
+      llvm::cl::desc("Fills empty matrices with zeros."),
+      llvm::cl::init(false),
+  };
 };

 /// Turns dispatch regions into executables.
=== Pipelines/Pipelines.cpp

 } // namespace

+static llvm::cl::opt<bool>
+    clZeroFill("iree-flow-zero-fill",
+               llvm::cl::desc("Fills empty matrices with zeros."),
+               llvm::cl::init(false));
+
 void buildCompilerPassPipeline(OpPassManager &passManager) {
   if (clOptLevel > 0) {
     GlobalOptimization::TransformOptions globalOptions;
@@
                                                       dispatchOptions);

   IREE::Flow::TransformOptions flowOptions;
+  flowOptions.fillsWithZeros = clZeroFill;
   IREE::Flow::buildFlowTransformPassPipeline(passManager, flowOptions);

   passManager.addPass(std::make_unique<VerifyOutlinedPass>());
"""),
    )


def test_a_field_name_that_is_taken():
    check_refusal(
        session_sample(),
        f"promote-flag {CLONING} --field fuse",
        snapshot("conflict: iree_compiler::DispatchCreationOptions has a fuse already; give another --field\n"),
    )


def test_a_type_that_only_the_source_knew_goes_to_the_header():
    check_patch(
        sample_project(),
        "promote-flag iree-global-opt-precision",
        snapshot("""\
=== GlobalOptimization/Passes.h

 namespace mlir::iree_compiler::GlobalOptimization {

+enum class Precision { Exact, Mixed, Low };
+
 struct TransformOptions : PassPipelineOptions<TransformOptions> {
   Option<bool> swapMatmuls{*this, "swap-matmuls",
                            llvm::cl::desc("Swaps the operands of matmuls."),
                            llvm::cl::init(false)};
+  Option<Precision> precision{
+      *this,
+      "precision",
+      llvm::cl::desc("How much accuracy matmuls may trade for speed."),
+      llvm::cl::values(
+          clEnumValN(Precision::Exact, "exact", "None."),
+          clEnumValN(Precision::Mixed, "mixed", "Inputs stay narrow."),
+          clEnumValN(Precision::Low, "low", "Inputs are narrowed.")),
+      llvm::cl::init(Precision::Exact),
+  };

   /// Lets a tool that embeds the compiler append passes to this stage.
   std::function<void(OpPassManager &)> extendPipeline;
=== Pipelines/Pipelines.cpp

 } // namespace

+static llvm::cl::opt<GlobalOptimization::Precision> clPrecision(
+    "iree-global-opt-precision",
+    llvm::cl::desc("How much accuracy matmuls may trade for speed."),
+    llvm::cl::values(clEnumValN(GlobalOptimization::Precision::Exact, "exact",
+                                "None."),
+                     clEnumValN(GlobalOptimization::Precision::Mixed, "mixed",
+                                "Inputs stay narrow."),
+                     clEnumValN(GlobalOptimization::Precision::Low, "low",
+                                "Inputs are narrowed.")),
+    llvm::cl::init(GlobalOptimization::Precision::Exact));
+
 void buildCompilerPassPipeline(OpPassManager &passManager) {
   if (clOptLevel > 0) {
     GlobalOptimization::TransformOptions globalOptions;
     globalOptions.swapMatmuls = clOptLevel >= 2;
+    globalOptions.precision = clPrecision;
     GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                             globalOptions);
   }
"""),
        r"\.h$|Pipelines",
    )


def test_a_flag_of_the_session():
    with pytest.raises(InputError, match="is an option of the session already"):
        plan_of(session_sample(), "promote-flag iree-swap")
