import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.session_sample import BY_LEVEL, DRIVER, session_sample
from tests.refactor.small_tree import small_tree
from tests.sample_tree import sample_project

FOLDING = "iree-global-opt-enable-transpose-folding"
OPTION = 'static llvm::cl::opt<{}> clFast("iree-fast", llvm::cl::init({}));\n'


def with_flag(code, held="bool", default="true"):
    return small_tree(old_cpp=OPTION.format(held, default) + code)


def test_a_guard_that_always_holds_is_dropped_and_the_tests_of_the_other_value_are_named():
    scripts = {
        "on.mlir": f"// RUN: iree-opt --{FOLDING} --cse %s\n",
        "off.mlir": f"// RUN: iree-opt --{FOLDING}=false --cse %s\n",
    }
    check_patch(
        sample_project(scripts),
        f"remove-flag {FOLDING}",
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

   // Sinking brings transposes together, and each pair of them cancels.
-  if (clEnableTransposeFolding) {
-    FunctionLikeNest(mainPassManager)
-        .addPass(createFoldTransposesPass)
-        .addPass(mlir::createCanonicalizerPass);
-  }
+  FunctionLikeNest(mainPassManager)
+      .addPass(createFoldTransposesPass)
+      .addPass(mlir::createCanonicalizerPass);

   addCleanupPatterns(mainPassManager);

=== off.mlir
-// RUN: iree-opt --iree-global-opt-enable-transpose-folding=false --cse %s
+// RUN: iree-opt --cse %s
=== on.mlir
-// RUN: iree-opt --iree-global-opt-enable-transpose-folding --cse %s
+// RUN: iree-opt --cse %s
warning: these set --iree-global-opt-enable-transpose-folding to another value than true, so update or delete them: off.mlir:1
"""),
    )


def test_a_block_that_cannot_run_is_deleted():
    check_patch(
        sample_project(),
        f"remove-flag {FOLDING} --value false",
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
warning: New note: GlobalOptimization/Passes.td: No pipeline holds iree-global-opt-fold-transposes: it runs only when someone names it. [unscheduled-pass]
"""),
        r"\.cpp",
    )


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (
            "true",
            snapshot("""\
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
         options.fuseTransposes = fuseTransposes;
         return DispatchCreation::createFormDispatchRegionsPass(options);
       })
-      .addPredicatedPass(
-          clCloneProducers,
-          DispatchCreation::createCloneProducersIntoDispatchRegionsPass);
+      .addPass(DispatchCreation::createCloneProducersIntoDispatchRegionsPass);

   // CSE would undo the cloning.
   addCleanupPatterns(passManager, /*mergeDuplicates=*/false);
"""),
        ),
        (
            "false",
            snapshot("""\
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

 static void addDispatchRegionCreationPasses(OpPassManager &passManager,
                                             bool fuseTransposes) {
-  FunctionLikeNest(passManager)
-      .addPass([&] {
-        FormDispatchRegionsPassOptions options;
-        options.fuseTransposes = fuseTransposes;
-        return DispatchCreation::createFormDispatchRegionsPass(options);
-      })
-      .addPredicatedPass(
-          clCloneProducers,
-          DispatchCreation::createCloneProducersIntoDispatchRegionsPass);
+  FunctionLikeNest(passManager).addPass([&] {
+    FormDispatchRegionsPassOptions options;
+    options.fuseTransposes = fuseTransposes;
+    return DispatchCreation::createFormDispatchRegionsPass(options);
+  });

   // CSE would undo the cloning.
   addCleanupPatterns(passManager, /*mergeDuplicates=*/false);
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: New note: DispatchCreation/Passes.td: No pipeline holds iree-dispatch-creation-clone-producers-into-dispatch-regions: it runs only when someone names it. [unscheduled-pass]
"""),
        ),
    ],
)
def test_a_predicated_call(value, expected):
    request = f"remove-flag iree-dispatch-creation-enable-cloning --value {value}"
    check_patch(sample_project(), request, expected, r"\.cpp")


def test_a_switch_keeps_its_one_case():
    check_patch(
        sample_project(),
        "remove-flag iree-global-opt-precision --value low",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
 #include "iree/compiler/GlobalOptimization/Passes.h"

-#include "iree/compiler/Dialect/LinalgExt/Transforms/Passes.h"
 #include "iree/compiler/DispatchCreation/Passes.h"
 #include "iree/compiler/Utils/PassUtils.h"
 #include "llvm/Support/CommandLine.h"
@@
 namespace mlir::iree_compiler::GlobalOptimization {

 using FunctionLikeNest = MultiOpNest<func::FuncOp>;
-
-enum class Precision { Exact, Mixed, Low };
-
-static llvm::cl::opt<Precision> clPrecision(
-    "iree-global-opt-precision",
-    llvm::cl::desc("How much accuracy matmuls may trade for speed."),
-    llvm::cl::values(clEnumValN(Precision::Exact, "exact", "None."),
-                     clEnumValN(Precision::Mixed, "mixed",
-                                "Inputs stay narrow."),
-                     clEnumValN(Precision::Low, "low", "Inputs are narrowed.")),
-    llvm::cl::init(Precision::Exact));

 static llvm::cl::opt<bool> clEnableTransposeFolding(
     "iree-global-opt-enable-transpose-folding",
@@
                          createSwapMatmulOperandsPass)
       .addPass(DispatchCreation::createFoldUnitExtentDimsForFuncPass);

-  switch (clPrecision) {
-  case Precision::Exact:
-    break;
-  case Precision::Mixed:
-    mainPassManager.addNestedPass<func::FuncOp>(
-        IREE::LinalgExt::createFoldExtendsIntoMatmulPass());
-    break;
-  case Precision::Low:
-    mainPassManager.addNestedPass<func::FuncOp>(createDemoteMatmulInputsPass(
-        DemoteMatmulInputsPassOptions{NarrowType::BF16}));
-    break;
-  }
+  mainPassManager.addNestedPass<func::FuncOp>(createDemoteMatmulInputsPass(
+      DemoteMatmulInputsPassOptions{NarrowType::BF16}));

   FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);

warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: New note: Dialect/LinalgExt/Transforms/Passes.td: No pipeline holds iree-linalg-ext-fold-extends-into-matmul: it runs only when someone names it. [unscheduled-pass]
"""),
        r"\.cpp",
    )


def test_expressions_locals_and_early_returns_are_folded():
    code = """
static llvm::cl::opt<int> clLimit("iree-limit");

static int slow(int n) { return n + clLimit; }

int count = 0;

int stay(int n, int *p) {
  bool isSlow = !clFast.getValue();
  auto hasP = clFast && p;
  if (isSlow || n > 3)
    n = clFast ? 1 : slow(2);
  else if (!clFast)
    n = 2;
  if (++count && !clFast)
    n = 0;
  if (true && hasP)
    ++n;
  if (clFast) {
    // Nothing to add.
    return n;
  }
  int more = slow(n);
  return n + more;
}
"""
    check_patch(
        with_flag(code),
        "remove-flag iree-fast",
        snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-static llvm::cl::opt<bool> clFast("iree-fast", llvm::cl::init(true));
-
-static llvm::cl::opt<int> clLimit("iree-limit");
-
-static int slow(int n) { return n + clLimit; }
-
 int count = 0;

 int stay(int n, int *p) {
-  bool isSlow = !clFast.getValue();
-  auto hasP = clFast && p;
-  if (isSlow || n > 3)
-    n = clFast ? 1 : slow(2);
-  else if (!clFast)
-    n = 2;
-  if (++count && !clFast)
+  auto hasP = static_cast<bool>(p);
+  if (n > 3)
+    n = 1;
+  if (++count && false)
     n = 0;
   if (true && hasP)
     ++n;
-  if (clFast) {
-    // Nothing to add.
-    return n;
-  }
-  int more = slow(n);
-  return n + more;
+  // Nothing to add.
+  return n;
 }

 } // namespace mlir::iree_compiler::Old
warning: only deleted code read --iree-limit, which goes too
"""),
    )


def test_a_number_that_is_still_read_becomes_a_constant():
    code = "int stay(int n) {\n  if (clFast > 8)\n    return 0;\n  return std::min(clFast.getValue(), n);\n}"
    check_patch(
        with_flag(code, "int", "4"),
        "remove-flag iree-fast --value 6",
        snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-static llvm::cl::opt<int> clFast("iree-fast", llvm::cl::init(4));
-int stay(int n) {
-  if (clFast > 8)
-    return 0;
-  return std::min(clFast.getValue(), n);
-}
+static const int clFast = 6;
+int stay(int n) { return std::min(clFast, n); }

 } // namespace mlir::iree_compiler::Old
"""),
    )


def test_a_string_that_is_only_tested():
    code = 'int stay() {\n  if (!clFast.empty())\n    return clFast.size();\n  return clFast == "x";\n}'
    check_patch(
        with_flag(code, "std::string", '""'),
        "remove-flag iree-fast",
        snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-static llvm::cl::opt<std::string> clFast("iree-fast", llvm::cl::init(""));
-int stay() {
-  if (!clFast.empty())
-    return clFast.size();
-  return clFast == "x";
-}
+int stay() { return false; }

 } // namespace mlir::iree_compiler::Old
"""),
    )


def test_code_that_asks_whether_the_flag_was_given():
    tree = with_flag("int stay() { return clFast.getNumOccurrences(); }")
    check_refusal(
        tree,
        "remove-flag iree-fast",
        snapshot("""\
unsupported: `clFast.getNumOccurrences()` needs --iree-fast as a variable, not only its value; decide what it is to do instead
Old/Old.cpp:6
"""),
    )


def test_a_bound_flag_goes_with_its_whole_chain():
    check_patch(
        session_sample(),
        "remove-flag iree-swap --value true",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   FunctionLikeNest(mainPassManager)
       .addPass(createRemoveZeroExtentTensorsPass)
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
-      .addPredicatedPass(transformOptions.swapMatmuls,
-                         createSwapMatmulOperandsPass)
+      .addPass(createSwapMatmulOperandsPass)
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
 } // namespace

 void GlobalOptimizationOptions::bindOptions(OptionsBinder &binder) {
-  static llvm::cl::OptionCategory category("Global optimization");
   auto initAtOpt = binder.optimizationLevel("iree-global-opt-level", optLevel);
-  binder.opt<bool>("iree-swap", swap, llvm::cl::desc("Swaps matmuls."),
-                   llvm::cl::cat(category));
 }

 void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
@@
 static void addEarlyStages(OpPassManager &passManager,
                            GlobalOptimizationOptions global) {
   GlobalOptimization::TransformOptions globalOptions;
-  globalOptions.swapMatmuls = global.swap;
   GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                           globalOptions);
 }
=== Pipelines/Pipelines.h

 struct GlobalOptimizationOptions {
   llvm::OptimizationLevel optLevel = llvm::OptimizationLevel::O0;
-
-  // Whether matmuls are swapped.
-  bool swap = false;

   void bindOptions(OptionsBinder &binder);
   using FromFlags = OptionsFromFlags<GlobalOptimizationOptions>;
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_a_field_that_other_code_sets_stays():
    tree = session_sample(
        (DRIVER, "  addEarlyStages(", "  if (dispatch.fuse)\n    early.swap = false;\n  addEarlyStages(")
    )
    check_patch(
        tree,
        "remove-flag iree-swap --value true",
        snapshot("""\
=== Pipelines/Pipelines.cpp
 } // namespace

 void GlobalOptimizationOptions::bindOptions(OptionsBinder &binder) {
-  static llvm::cl::OptionCategory category("Global optimization");
   auto initAtOpt = binder.optimizationLevel("iree-global-opt-level", optLevel);
-  binder.opt<bool>("iree-swap", swap, llvm::cl::desc("Swaps matmuls."),
-                   llvm::cl::cat(category));
 }

 void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
=== Pipelines/Pipelines.h
   llvm::OptimizationLevel optLevel = llvm::OptimizationLevel::O0;

   // Whether matmuls are swapped.
-  bool swap = false;
+  bool swap = true;

   void bindOptions(OptionsBinder &binder);
   using FromFlags = OptionsFromFlags<GlobalOptimizationOptions>;
warning: Pipelines/Pipelines.cpp:58 may set GlobalOptimizationOptions::swap, so the field stays and what reads it is not folded
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
    )


def test_an_alias_goes_alone_and_its_users_take_the_new_name():
    alias = '  binder.opt<bool>("iree-old-fuse", fuse, Deprecated("use --iree-fuse"));\n'
    tree = session_sample(
        (DRIVER, '  binder.opt<bool>("iree-fuse"', f'{alias}  binder.opt<bool>("iree-fuse"'),
        more={"run.sh": "iree-opt --iree-old-fuse\n"},
    )
    check_patch(
        tree,
        "remove-flag iree-old-fuse",
        snapshot("""\
=== Pipelines/Pipelines.cpp

 void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
   static llvm::cl::OptionCategory heading("Dispatch creation");
-  binder.opt<bool>("iree-old-fuse", fuse, Deprecated("use --iree-fuse"));
   binder.opt<bool>("iree-fuse", fuse, llvm::cl::cat(heading));
 }

=== run.sh
-iree-opt --iree-old-fuse
+iree-opt --iree-fuse
"""),
    )


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        (
            "iree-quick",
            snapshot("""\
=== Old/Old.cpp
 namespace mlir::iree_compiler::Old {

 static llvm::cl::opt<bool> clFast("iree-fast", llvm::cl::init(true));
-static llvm::cl::alias clQuick("iree-quick", llvm::cl::aliasopt(clFast));
 bool stay() { return clFast; }

 } // namespace mlir::iree_compiler::Old
"""),
        ),
        (
            "iree-fast",
            snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-static llvm::cl::opt<bool> clFast("iree-fast", llvm::cl::init(true));
-static llvm::cl::alias clQuick("iree-quick", llvm::cl::aliasopt(clFast));
-bool stay() { return clFast; }
+bool stay() { return true; }

 } // namespace mlir::iree_compiler::Old
"""),
        ),
    ],
)
def test_a_variable_with_an_alias(flag, expected):
    alias = 'static llvm::cl::alias clQuick("iree-quick", llvm::cl::aliasopt(clFast));\n'
    check_patch(with_flag(f"{alias}bool stay() {{ return clFast; }}"), f"remove-flag {flag}", expected)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("iree-swap", "depends on the optimisation level; give --value"),
        ("iree-fuse --value 7", "is true or false"),
        ("iree-global-opt-sink-transposes", "is the flag of the pass SinkTransposesPass"),
    ],
)
def test_bad_requests(words, message):
    with pytest.raises(InputError, match=message):
        plan_of(session_sample(BY_LEVEL), f"remove-flag {words}")
