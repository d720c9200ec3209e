import pytest
from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, plan_of
from tests.refactor.planned import Planned
from tests.refactor.session_sample import DISPATCH, DISPATCH_HEADER, DRIVER, edited_sample

TEST = "~/DispatchCreation/test/pipeline_tests.mlir"
REQUEST = "split iree-dispatch-creation-pipeline --through FormDispatchRegions --into Fusion"
FEED = "  dispatchOptions.aggressiveFusion = clOptLevel >= 2;\n"
READ = "transformOptions.aggressiveFusion);\n"
LATE_OPTION = (
    (DISPATCH_HEADER, "llvm::cl::init(false)};\n", 'llvm::cl::init(false)};\n  Option<bool> prune{*this, "prune"};\n'),
    (
        DISPATCH,
        READ,
        f"{READ}  if (transformOptions.prune) {{\n    passManager.addPass(createSymbolDCEPass());\n  }}\n",
    ),
    (DRIVER, FEED, f"{FEED}  dispatchOptions.prune = true;\n"),
)


def after_split(*replacements):
    base = edited_sample(*replacements)
    return Planned(base, plan_of(base, REQUEST))


def test_each_stage_has_the_fields_that_it_reads_and_the_driver_fills_both():
    check_patch(
        edited_sample(*LATE_OPTION),
        REQUEST,
        snapshot("""\
=== DispatchCreation/Passes.h
 namespace mlir::iree_compiler::DispatchCreation {

 struct TransformOptions : PassPipelineOptions<TransformOptions> {
-  Option<bool> aggressiveFusion{
-      *this, "aggressive-fusion",
-      llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
   Option<bool> prune{*this, "prune"};
 };

=== Fusion/Passes.h (new)
+#ifndef IREE_COMPILER_FUSION_PASSES_H_
+#define IREE_COMPILER_FUSION_PASSES_H_
+
+#include "mlir/Pass/Pass.h"
+#include "mlir/Pass/PassManager.h"
+
+namespace mlir::iree_compiler::Fusion {
+
+#define GEN_PASS_DECL
+#include "iree/compiler/Fusion/Passes.h.inc"
+
+struct TransformOptions : PassPipelineOptions<TransformOptions> {
+  Option<bool> aggressiveFusion{
+      *this, "aggressive-fusion",
+      llvm::cl::desc("Makes fewer, larger dispatches."), llvm::cl::init(false)};
+};
+
+// Adds the passes of this stage, in their order.
+void buildFusionPassPipeline(OpPassManager &passManager,
+                             const TransformOptions &transformOptions);
+
+void registerFusionPasses();
+
+} // namespace mlir::iree_compiler::Fusion
+
+#endif // IREE_COMPILER_FUSION_PASSES_H_
=== Pipelines/Pipelines.cpp
 #include "iree/compiler/Dialect/Flow/IR/FlowOps.h"
 #include "iree/compiler/Dialect/Flow/Transforms/Passes.h"
 #include "iree/compiler/DispatchCreation/Passes.h"
+#include "iree/compiler/Fusion/Passes.h"
 #include "iree/compiler/GlobalOptimization/Passes.h"
 #include "llvm/Support/CommandLine.h"
 #include "mlir/Pass/Pass.h"
@@
                                                             globalOptions);
   }

+  Fusion::TransformOptions fusionOptions;
+  fusionOptions.aggressiveFusion = clOptLevel >= 2;
+
+  Fusion::buildFusionPassPipeline(passManager, fusionOptions);
+
   DispatchCreation::TransformOptions dispatchOptions;
-  dispatchOptions.aggressiveFusion = clOptLevel >= 2;
   dispatchOptions.prune = true;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                       dispatchOptions);
warning: foldUnitTransposes and isOneByOne: copied, since code that stays in DispatchCreation/FoldUnitExtentDims.cpp needs the same private code
warning: left for you: add the new directory to .github/CODEOWNERS
warning: left for you: add its passes to the website's reference pages (docs/website/mkdocs.yml and generate_extra_files.sh)
warning: left for you: name the new stage in planner.toml, with the layer rules that it should keep to
"""),
        only=r"Passes\.h|Pipelines\.cpp",
    )


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("--OLD='aggressive-fusion=true prune'", "--NEW='aggressive-fusion=true' --OLD='prune'"),
        ("--OLD=aggressive-fusion", "--NEW=aggressive-fusion --OLD"),
        ("--pass-pipeline='builtin.module(OLD{prune=1})'", "--pass-pipeline='builtin.module(NEW,OLD{prune=1})'"),
    ],
)
def test_a_test_passes_each_option_to_the_pipeline_that_has_it(given, expected):
    def spelled(text):
        return text.replace("OLD", "iree-dispatch-creation-pipeline").replace("NEW", "iree-fusion-pipeline")

    after = after_split(*LATE_OPTION, (TEST, spelled("--OLD"), spelled(given)))
    assert f" {spelled(expected)} " in after[TEST]


def test_a_field_that_both_stages_read_is_in_both_structs():
    after = after_split(*LATE_OPTION, (DISPATCH, "transformOptions.prune", "transformOptions.aggressiveFusion"))
    assert all("Option<bool> aggressiveFusion" in after[name] for name in (DISPATCH_HEADER, "~/Fusion/Passes.h"))
    assert after[DRIVER].count("Options.aggressiveFusion = clOptLevel >= 2;") == 2


def test_a_field_that_is_set_in_an_unknown_way_is_copied_from_the_old_struct():
    after = after_split((DRIVER, FEED, f"  for (int i = 0; i < clOptLevel; ++i)\n  {FEED}"))
    assert "fusionOptions.aggressiveFusion = dispatchOptions.aggressiveFusion; Fusion::build" in after[DRIVER]
    assert "Fusion::TransformOptions is filled from DispatchCreation::TransformOptions" in after.said


@pytest.mark.parametrize(
    ("replacement", "cause"),
    [
        ((DISPATCH, READ, "(&transformOptions)->aggressiveFusion);\n"), "uses it as a whole"),
        (
            (DISPATCH_HEADER, "  Option<bool> aggressive", "  TransformOptions() {}\n  Option<bool> aggressive"),
            "more than plain",
        ),
    ],
)
def test_a_struct_that_cannot_be_split_is_shared(replacement, cause):
    after = after_split(replacement)
    assert "const DispatchCreation::TransformOptions &transformOptions" in after["~/Fusion/Passes.h"]
    assert any("options of its own" in warning and cause in warning for warning in after.plan.warnings)
