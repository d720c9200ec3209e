"""The options that a moving call reads follow it."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.session_sample import (
    BY_LEVEL,
    DISPATCH,
    DISPATCH_HEADER,
    DRIVER,
    GLOBAL,
    edited_sample,
    session_sample,
)
from tests.sample_tree import sample_project

MOVE = "move-pass RemoveZeroExtentTensors --to DispatchCreation"
# The sample's own guarded pass needs helpers to move first, so another one takes its place.
GUARDED = (
    (GLOBAL, "      .addPass(createRemoveZeroExtentTensorsPass)\n", ""),
    (GLOBAL, "createSwapMatmulOperandsPass)", "createRemoveZeroExtentTensorsPass)"),
)
CHAIN = r"Passes\.(h|cpp)|Pipelines\.(h|cpp)"
OPTIONS = r"Passes\.h|Pipelines\.(h|cpp)"
FUSION = "  dispatchOptions.aggressiveFusion = dispatch.fuse;\n"


def with_field(name, option):
    field = f'  Option<bool> {name}{{*this, "{option}", llvm::cl::init(false)}};\n'
    return DISPATCH_HEADER, "llvm::cl::init(false)};\n", f"llvm::cl::init(false)}};\n{field}"


def test_the_whole_chain_moves():
    check_patch(
        session_sample(*GUARDED),
        f"{MOVE} --relocate",
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  FunctionLikeNest(passManager)
+      .addPredicatedPass(transformOptions.swapMatmuls,
+                         createRemoveZeroExtentTensorsPass);
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
=== DispatchCreation/Passes.h
   Option<bool> aggressiveFusion{
       *this, "aggressive-fusion",
       llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
+  Option<bool> swapMatmuls{*this, "swap-matmuls",
+                           llvm::cl::desc("Swaps the operands of matmuls."),
+                           llvm::cl::init(false)};
 };

 /// Groups the program's work into dispatch regions.
=== GlobalOptimization/Passes.cpp
     OpPassManager &mainPassManager, const TransformOptions &transformOptions) {
   FunctionLikeNest(mainPassManager)
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
-      .addPredicatedPass(transformOptions.swapMatmuls,
-                         createRemoveZeroExtentTensorsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);

   switch (clPrecision) {
=== GlobalOptimization/Passes.h
 namespace mlir::iree_compiler::GlobalOptimization {

 struct TransformOptions : PassPipelineOptions<TransformOptions> {
-  Option<bool> swapMatmuls{*this, "swap-matmuls",
-                           llvm::cl::desc("Swaps the operands of matmuls."),
-                           llvm::cl::init(false)};
-
   /// Lets a tool that embeds the compiler append passes to this stage.
   std::function<void(OpPassManager &)> extendPipeline;
 };
=== Pipelines/Pipelines.cpp
 void GlobalOptimizationOptions::bindOptions(OptionsBinder &binder) {
   static llvm::cl::OptionCategory category("Global optimization");
   auto initAtOpt = binder.optimizationLevel("iree-global-opt-level", optLevel);
-  binder.opt<bool>("iree-swap", swap, llvm::cl::desc("Swaps matmuls."),
-                   llvm::cl::cat(category));
 }

 void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
   static llvm::cl::OptionCategory heading("Dispatch creation");
   binder.opt<bool>("iree-fuse", fuse, llvm::cl::cat(heading));
+  binder.opt<bool>("iree-swap", swap, llvm::cl::desc("Swaps matmuls."),
+                   llvm::cl::cat(heading));
 }

 static void addEarlyStages(OpPassManager &passManager,
                            GlobalOptimizationOptions global) {
   GlobalOptimization::TransformOptions globalOptions;
-  globalOptions.swapMatmuls = global.swap;
   GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                           globalOptions);
 }
@@

   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = dispatch.fuse;
+  dispatchOptions.swapMatmuls = dispatch.swap;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);
 }
=== Pipelines/Pipelines.h
 struct GlobalOptimizationOptions {
   llvm::OptimizationLevel optLevel = llvm::OptimizationLevel::O0;

-  // Whether matmuls are swapped.
-  bool swap = false;
-
   void bindOptions(OptionsBinder &binder);
   using FromFlags = OptionsFromFlags<GlobalOptimizationOptions>;
 };

 struct DispatchCreationOptions {
   bool fuse = false;
+
+  // Whether matmuls are swapped.
+  bool swap = false;

   void bindOptions(OptionsBinder &binder);
   using FromFlags = OptionsFromFlags<DispatchCreationOptions>;
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        CHAIN,
    )


def test_the_plan_says_that_the_same_flags_decide_the_pass():
    assert plan_of(session_sample(*GUARDED), f"{MOVE} --relocate").effects[-1] == snapshot(
        "In the whole compiler, `iree-dispatch-creation-remove-zero-extent-tensors` still depends on `--iree-swap`."
    )


def test_a_field_with_defaults_by_level_stays_in_its_session_struct():
    check_patch(
        session_sample(*GUARDED, BY_LEVEL),
        f"{MOVE} --relocate",
        snapshot("""\
=== Pipelines/Pipelines.cpp
 static void addEarlyStages(OpPassManager &passManager,
                            GlobalOptimizationOptions global) {
   GlobalOptimization::TransformOptions globalOptions;
-  globalOptions.swapMatmuls = global.swap;
   GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                           globalOptions);
 }
@@

   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = dispatch.fuse;
+  dispatchOptions.swapMatmuls = early.swap;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);
 }
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        r"Pipelines\.",
    )


def test_an_option_that_another_call_reads_is_copied_with_the_conditions_that_set_it():
    tree = session_sample(
        *GUARDED,
        (GLOBAL, "if (clEnableTransposeFolding)", "if (clEnableTransposeFolding && transformOptions.swapMatmuls)"),
        (
            DRIVER,
            "global.swap;\n",
            "global.swap;\n  // Too slow.\n  if (global.optLevel == llvm::OptimizationLevel::O0)\n",
        ),
        (DRIVER, "Level::O0)\n", "Level::O0)\n    globalOptions.swapMatmuls = false;\n"),
    )
    check_patch(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
=== DispatchCreation/Passes.h
   Option<bool> aggressiveFusion{
       *this, "aggressive-fusion",
       llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
+  Option<bool> swapMatmuls{*this, "swap-matmuls",
+                           llvm::cl::desc("Swaps the operands of matmuls."),
+                           llvm::cl::init(false)};
 };

 /// Groups the program's work into dispatch regions.
=== Pipelines/Pipelines.cpp

   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = dispatch.fuse;
+  dispatchOptions.swapMatmuls = early.swap;
+  // Too slow.
+  if (early.optLevel == llvm::OptimizationLevel::O0) {
+    dispatchOptions.swapMatmuls = false;
+  }
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);
 }
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        OPTIONS,
    )


def test_a_field_that_the_same_flag_feeds_is_reused():
    tree = session_sample(
        *GUARDED, with_field("swaps", "swaps"), (DRIVER, FUSION, f"{FUSION}  dispatchOptions.swaps = early.swap;\n")
    )
    check_patch(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  FunctionLikeNest(passManager)
+      .addPredicatedPass(transformOptions.swaps,
+                         createRemoveZeroExtentTensorsPass);
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
=== Pipelines/Pipelines.cpp
 static void addEarlyStages(OpPassManager &passManager,
                            GlobalOptimizationOptions global) {
   GlobalOptimization::TransformOptions globalOptions;
-  globalOptions.swapMatmuls = global.swap;
   GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                           globalOptions);
 }
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        r"DispatchCreation/Passes\.(h|cpp)|Pipelines\.",
    )


def test_a_field_of_the_same_name_that_another_flag_feeds_is_not():
    fed = (DRIVER, FUSION, f"{FUSION}  dispatchOptions.swapMatmuls = dispatch.fuse;\n")
    tree = session_sample(*GUARDED, with_field("swapMatmuls", "swap-matmuls"), fed, BY_LEVEL)
    check_patch(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  FunctionLikeNest(passManager)
+      .addPredicatedPass(transformOptions.globalOptimizationSwapMatmuls,
+                         createRemoveZeroExtentTensorsPass);
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
=== DispatchCreation/Passes.h
       *this, "aggressive-fusion",
       llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
   Option<bool> swapMatmuls{*this, "swap-matmuls", llvm::cl::init(false)};
+  Option<bool> globalOptimizationSwapMatmuls{
+      *this, "global-optimization-swap-matmuls",
+      llvm::cl::desc("Swaps the operands of matmuls."), llvm::cl::init(false)};
 };

 /// Groups the program's work into dispatch regions.
=== Pipelines/Pipelines.cpp
 static void addEarlyStages(OpPassManager &passManager,
                            GlobalOptimizationOptions global) {
   GlobalOptimization::TransformOptions globalOptions;
-  globalOptions.swapMatmuls = global.swap;
   GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                           globalOptions);
 }
@@
   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = dispatch.fuse;
   dispatchOptions.swapMatmuls = dispatch.fuse;
+  dispatchOptions.globalOptimizationSwapMatmuls = early.swap;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);
 }
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        r"DispatchCreation/Passes\.(h|cpp)|Pipelines\.",
    )


def test_a_helper_on_the_way_gets_the_struct_and_a_lambda_captures_it():
    call = "  addDispatchRegionCreationPasses(passManager,\n                                  transformOptions.aggressiveFusion);"
    tree = edited_sample(
        *GUARDED,
        (DISPATCH, call, "  [](OpPassManager &pm) { addDispatchRegionCreationPasses(pm, true); }(passManager);"),
    )
    check_patch(
        tree,
        f"{MOVE} --after FormDispatchRegions",
        snapshot("""\
=== DispatchCreation/Passes.cpp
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
         options.fuseTransposes = fuseTransposes;
         return DispatchCreation::createFormDispatchRegionsPass(options);
       })
+      .addPredicatedPass(transformOptions.swapMatmuls,
+                         createRemoveZeroExtentTensorsPass)
       .addPredicatedPass(
           clCloneProducers,
           DispatchCreation::createCloneProducersIntoDispatchRegionsPass);
@@
       DispatchCreation::createDropIdentityConvertsPass());
   addCleanupPatterns(passManager);

-  [](OpPassManager &pm) { addDispatchRegionCreationPasses(pm, true); }(passManager);
+  [&](OpPassManager &pm) {
+    addDispatchRegionCreationPasses(pm, true, transformOptions);
+  }(passManager);
 }

 namespace {
=== Pipelines/Pipelines.cpp
 void buildCompilerPassPipeline(OpPassManager &passManager) {
   if (clOptLevel > 0) {
     GlobalOptimization::TransformOptions globalOptions;
-    globalOptions.swapMatmuls = clOptLevel >= 2;
     GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                             globalOptions);
   }

   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = clOptLevel >= 2;
+  dispatchOptions.swapMatmuls = clOptLevel >= 2;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);

warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        r"DispatchCreation/Passes\.cpp|Pipelines\.",
    )


def test_a_local_that_would_hide_the_struct_is_renamed():
    made = "[&transformOptions] {\n auto options = transformOptions.swapMatmuls ? 1 : 0;\n return createDecomposeConcatPass(options); }"
    tree = edited_sample(
        *GUARDED,
        (GLOBAL, "[] { return createDecomposeConcatPass(/*fromRight=*/true); }", made),
        (DISPATCH, "transformOptions", "options"),
    )
    request = "move-pass DecomposeConcat --to DispatchCreation --relocate"
    check_patch(
        tree,
        request,
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &options) {
+  FunctionLikeNest(passManager).addPass([&options] {
+    auto passOptions = options.swapMatmuls ? 1 : 0;
+    return createDecomposeConcatPass(passOptions);
+  });
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-decompose-concat now visits func.func, util.initializer; it visited func.func
"""),
        r"DispatchCreation/Passes\.cpp",
    )


def test_the_parameter_of_a_helper_goes_along_as_a_local():
    request = "move-pass FormDispatchRegions --to GlobalOpt --after SinkTransposes"
    tree = sample_project()
    check_patch(
        tree,
        request,
        snapshot("""\
=== DispatchCreation/Passes.cpp
   }
 }

-static void addDispatchRegionCreationPasses(OpPassManager &passManager,
-                                            bool fuseTransposes) {
+static void addDispatchRegionCreationPasses(OpPassManager &passManager) {
   FunctionLikeNest(passManager)
-      .addPass([&] {
-        FormDispatchRegionsPassOptions options;
-        options.fuseTransposes = fuseTransposes;
-        return DispatchCreation::createFormDispatchRegionsPass(options);
-      })
       .addPredicatedPass(
           clCloneProducers,
           DispatchCreation::createCloneProducersIntoDispatchRegionsPass);
@@
       DispatchCreation::createDropIdentityConvertsPass());
   addCleanupPatterns(passManager);

-  addDispatchRegionCreationPasses(passManager,
-                                  transformOptions.aggressiveFusion);
+  addDispatchRegionCreationPasses(passManager);
 }

 namespace {
=== DispatchCreation/Passes.h

 namespace mlir::iree_compiler::DispatchCreation {

-struct TransformOptions : PassPipelineOptions<TransformOptions> {
-  Option<bool> aggressiveFusion{
-      *this, "aggressive-fusion",
-      llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
-};
+struct TransformOptions : PassPipelineOptions<TransformOptions> {};

 /// Groups the program's work into dispatch regions.
 void buildDispatchCreationPassPipeline(
=== GlobalOptimization/Passes.cpp

   FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);

+  {
+    bool fuseTransposes = transformOptions.aggressiveFusion;
+    FunctionLikeNest(mainPassManager).addPass([&] {
+      FormDispatchRegionsPassOptions options;
+      options.fuseTransposes = fuseTransposes;
+      return createFormDispatchRegionsPass(options);
+    });
+  }
+
   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
     FunctionLikeNest(mainPassManager)
=== GlobalOptimization/Passes.h
   Option<bool> swapMatmuls{*this, "swap-matmuls",
                            llvm::cl::desc("Swaps the operands of matmuls."),
                            llvm::cl::init(false)};
+  Option<bool> aggressiveFusion{
+      *this, "aggressive-fusion",
+      llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};

   /// Lets a tool that embeds the compiler append passes to this stage.
   std::function<void(OpPassManager &)> extendPipeline;
=== Pipelines/Pipelines.cpp
   if (clOptLevel > 0) {
     GlobalOptimization::TransformOptions globalOptions;
     globalOptions.swapMatmuls = clOptLevel >= 2;
+    globalOptions.aggressiveFusion = clOptLevel >= 2;
     GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                             globalOptions);
   }

   DispatchCreation::TransformOptions dispatchOptions;
-  dispatchOptions.aggressiveFusion = clOptLevel >= 2;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);

warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-dispatch-creation-form-dispatch-regions now visits func.func; it visited func.func, util.initializer
warning: New warning: GlobalOptimization/FormDispatchRegions.cpp: GlobalOptimization should not depend on Dialect/Flow/Transforms, but this file includes iree/compiler/Dialect/Flow/Transforms/RegionOpUtils.h. An early stage may schedule a later stage's passes, but a helper that both use belongs in a shared layer. [layering]
"""),
        CHAIN,
    )


def test_an_option_that_both_stages_read_is_declared_by_the_one_that_the_other_depends_on():
    tree = edited_sample(*GUARDED, (GLOBAL, "(transformOptions.swapMatmuls", "(clEnableTransposeFolding"))
    check_patch(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  FunctionLikeNest(passManager)
+      .addPredicatedPass(clEnableTransposeFolding,
+                         createRemoveZeroExtentTensorsPass);
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
@@
       });
 }

+llvm::cl::opt<bool> clEnableTransposeFolding(
+    "iree-global-opt-enable-transpose-folding",
+    llvm::cl::desc("Removes pairs of transposes that cancel."),
+    llvm::cl::init(true));
+
 } // namespace mlir::iree_compiler::DispatchCreation
=== DispatchCreation/Passes.h

 void registerDispatchCreationPipelines();

+extern llvm::cl::opt<bool> clEnableTransposeFolding;
+
 } // namespace mlir::iree_compiler::DispatchCreation

 #endif // IREE_COMPILER_DISPATCHCREATION_PASSES_H_
=== GlobalOptimization/Passes.cpp
                      clEnumValN(Precision::Low, "low", "Inputs are narrowed.")),
     llvm::cl::init(Precision::Exact));

-static llvm::cl::opt<bool> clEnableTransposeFolding(
-    "iree-global-opt-enable-transpose-folding",
-    llvm::cl::desc("Removes pairs of transposes that cancel."),
-    llvm::cl::init(true));
-
 static void addCleanupPatterns(OpPassManager &passManager) {
   FunctionLikeNest(passManager)
       .addPass(mlir::createCanonicalizerPass)
@@
     OpPassManager &mainPassManager, const TransformOptions &transformOptions) {
   FunctionLikeNest(mainPassManager)
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
-      .addPredicatedPass(clEnableTransposeFolding,
-                         createRemoveZeroExtentTensorsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);

   switch (clPrecision) {
@@
   FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);

   // Sinking brings transposes together, and each pair of them cancels.
-  if (clEnableTransposeFolding) {
+  if (DispatchCreation::clEnableTransposeFolding) {
     FunctionLikeNest(mainPassManager)
         .addPass(createFoldTransposesPass)
         .addPass(mlir::createCanonicalizerPass);
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-remove-zero-extent-tensors now visits func.func, util.initializer; it visited func.func
"""),
        CHAIN,
    )


def test_a_value_that_is_not_known_beside_the_destination_is_refused():
    tree = session_sample(
        *GUARDED,
        (
            DRIVER,
            "  globalOptions.swapMatmuls = global.swap;",
            "  bool on = global.swap;\n  globalOptions.swapMatmuls = on;",
        ),
    )
    check_refusal(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
call: globalOptions.swapMatmuls depends on `on`, which is not known beside dispatchOptions; decide what the option's value is to be at its new place
Pipelines/Pipelines.cpp:50
$ planner move-pass RemoveZeroExtentTensors --to DispatchCreation
"""),
    )


def test_a_session_struct_that_is_not_the_same_object_is_refused():
    tree = session_sample(
        *GUARDED,
        (DRIVER, "addEarlyStages(passManager, early);", "addEarlyStages(passManager, GlobalOptimizationOptions());"),
    )
    check_refusal(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
call: swapMatmuls is decided by no flag, and would be by --iree-swap; decide what is to set it in the new stage
Pipelines/Pipelines.cpp:50
$ planner move-pass RemoveZeroExtentTensors --to DispatchCreation
"""),
    )


def test_a_struct_that_other_code_fills_is_refused():
    tree = session_sample(
        *GUARDED, (DRIVER, "  globalOptions.swapMatmuls = global.swap;", "  configure(globalOptions);")
    )
    check_refusal(
        tree,
        f"{MOVE} --relocate",
        snapshot("""\
call: globalOptions is set as a whole, so it is not known what sets swapMatmuls; decide what the option's value is to be at its new place
Pipelines/Pipelines.cpp:49
$ planner move-pass RemoveZeroExtentTensors --to DispatchCreation
"""),
    )
