import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.session_sample import BY_LEVEL, FLOW, edited_sample, session_sample
from tests.sample_tree import sample_project

SCRIPT = {"run.sh": "iree-opt --iree-flow-zero-fill --iree-flow-zero-fill-more --iree-swap in.mlir\n"}


def test_an_option_is_renamed_as_a_whole_word():
    check_patch(
        sample_project(SCRIPT),
        "rename-flag iree-flow-zero-fill iree-flow-fill",
        snapshot("""\
=== Dialect/Flow/Transforms/Passes.cpp
 #include "mlir/Transforms/Passes.h"

 static llvm::cl::opt<bool>
-    clZeroFill("iree-flow-zero-fill",
+    clZeroFill("iree-flow-fill",
                llvm::cl::desc("Fills empty matrices with zeros."),
                llvm::cl::init(false));

=== run.sh
-iree-opt --iree-flow-zero-fill --iree-flow-zero-fill-more --iree-swap in.mlir
+iree-opt --iree-flow-fill --iree-flow-zero-fill-more --iree-swap in.mlir
"""),
    )


def test_a_name_that_is_written_in_pieces():
    tree = edited_sample((FLOW, '"iree-flow-zero-fill"', '"iree-flow-" "zero-fill"'))
    check_patch(
        tree,
        "rename-flag iree-flow-zero-fill iree-flow-fill --deprecate",
        snapshot("""\
=== Dialect/Flow/Transforms/Passes.cpp
 #include "mlir/Transforms/Passes.h"

 static llvm::cl::opt<bool>
-    clZeroFill("iree-flow-" "zero-fill",
+    clZeroFill("iree-flow-fill",
                llvm::cl::desc("Fills empty matrices with zeros."),
                llvm::cl::init(false));
+static llvm::cl::alias
+    clZeroFillAlias("iree-flow-zero-fill",
+                    llvm::cl::desc("Deprecated; use --iree-flow-fill instead."),
+                    llvm::cl::aliasopt(clZeroFill));

 namespace mlir::iree_compiler::IREE::Flow {

"""),
        r"\.cpp",
    )


def test_a_bound_flag_keeps_its_old_name_as_the_tree_does():
    request = "rename-flag iree-swap iree-swap-matmuls --deprecate"
    check_patch(
        session_sample(),
        request,
        snapshot("""\
=== Pipelines/Pipelines.cpp
 void GlobalOptimizationOptions::bindOptions(OptionsBinder &binder) {
   static llvm::cl::OptionCategory category("Global optimization");
   auto initAtOpt = binder.optimizationLevel("iree-global-opt-level", optLevel);
-  binder.opt<bool>("iree-swap", swap, llvm::cl::desc("Swaps matmuls."),
+  binder.opt<bool>("iree-swap-matmuls", swap, llvm::cl::desc("Swaps matmuls."),
                    llvm::cl::cat(category));
+  binder.opt<bool>(
+      "iree-swap", swap, Deprecated("use --iree-swap-matmuls instead"),
+      llvm::cl::desc("Deprecated; use --iree-swap-matmuls instead."),
+      llvm::cl::cat(category), llvm::cl::Hidden);
 }

 void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
"""),
    )
    assert plan_of(session_sample(), request).effects == ("Every pipeline is unchanged.",)


def test_the_old_name_of_a_pass_becomes_a_pipeline_that_runs_it():
    request = "rename-flag iree-global-opt-sink-transposes iree-global-opt-sink --deprecate"
    check_patch(
        sample_project(),
        request,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
 #include "iree/compiler/GlobalOptimization/Passes.h.inc"
 } // namespace

+/// Lets `oldFlag` run the pass or pipeline that is now called `newFlag`.
+static void registerDeprecatedFlag(StringRef oldFlag, StringRef newFlag) {
+  registerPassPipeline(
+      oldFlag, ("Deprecated; use --" + newFlag + " instead.").str(),
+      [=](OpPassManager &passManager, StringRef options,
+          function_ref<LogicalResult(const Twine &)> errorHandler) {
+        llvm::errs() << "warning: --" << oldFlag << " is deprecated; use --"
+                     << newFlag << " instead\\n";
+        const PassRegistryEntry *entry = PassInfo::lookup(newFlag);
+        if (!entry) {
+          entry = PassPipelineInfo::lookup(newFlag);
+        }
+        return entry ? entry->addToPipeline(passManager, options, errorHandler)
+                     : errorHandler(newFlag + " is not registered");
+      },
+      [](auto) {});
+}
+
 void registerGlobalOptimizationPipeline() {
   registerPasses();
+  registerDeprecatedFlag("iree-global-opt-sink-transposes",
+                         "iree-global-opt-sink");

   PassPipelineRegistration<TransformOptions> pipeline(
       "iree-global-optimization-transformation-pipeline",
=== GlobalOptimization/Passes.td
 }

 def SinkTransposesPass :
-    InterfacePass<"iree-global-opt-sink-transposes", "mlir::FunctionOpInterface"> {
+    InterfacePass<"iree-global-opt-sink", "mlir::FunctionOpInterface"> {
   let summary = "Moves transposes below converts, where they may cancel.";
 }

"""),
        r"Passes\.",
    )


def test_a_move_keeps_the_old_names_of_the_pass_and_its_option():
    plan = plan_of(sample_project(), "move-pass FoldTransposes --to DispatchCreation --relocate --deprecate")
    tree = sample_project().with_changes(plan.changes)
    for old in ("iree-global-opt-fold-transposes", "iree-global-opt-enable-transpose-folding"):
        expected = f"conflict: {old} is still a deprecated name of another flag; delete that alias first\n"
        check_refusal(tree, f"rename-flag iree-flow-zero-fill {old}", expected)


def test_an_alias_would_not_override_the_optimisation_level():
    check_refusal(
        session_sample(BY_LEVEL),
        "rename-flag iree-swap iree-swap-matmuls --deprecate",
        snapshot("""\
unsupported: --iree-swap-matmuls takes part in optimisation levels, which would override what an alias sets; decide whether to rename it without --deprecate
Pipelines/Pipelines.cpp:37
"""),
    )


def test_a_name_that_is_taken():
    check_refusal(
        sample_project(),
        "rename-flag iree-flow-zero-fill iree-opt-level",
        snapshot("conflict: iree-opt-level is already the flag of an option or a pipeline\n"),
    )


def test_an_unknown_flag():
    with pytest.raises(InputError, match="no flag is named 'iree-flow-zero-fil'; did you mean iree-flow-zero-fill"):
        plan_of(sample_project(), "rename-flag iree-flow-zero-fil iree-flow-fill")
