"""A plan leaves no empty frame behind, takes no neighbour's comment, and copies only what is short."""

import re

from inline_snapshot import snapshot

from pipeline_planner._render.text.plan import plan_text
from pipeline_planner._render.text.terminal import unstyled
from tests.refactor.patches import check_patch, diff_of, plan_of
from tests.refactor.planned import sample_with
from tests.refactor.small_tree import CPP, small_tree
from tests.sample_tree import sample_project
from tests.trees import path, write_tree
from tests.upstream_tree import with_upstream


def test_a_banner_goes_with_its_section_and_an_emptied_namespace_is_deleted():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_cpp="""
            //===----------===//
            // Helpers
            //===----------===//

            namespace {
            int unit() { return 1; }
            } // namespace

            //===----------===//
            // Staying
            //===----------===//

            int stay() { return 0; }

            //===----------===//
            // Later
            //===----------===//

            //$
            namespace mlir::iree_compiler::Old {
            int one() { return unit(); }
            }""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+//===----------===//
+// Helpers
+//===----------===//
+
+namespace {
+
+int unit() { return 1; }
+
+} // namespace
+
+int one() { return unit(); }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"

 namespace mlir::iree_compiler::Old {
-
-//===----------===//
-// Helpers
-//===----------===//
-
-namespace {
-int unit() { return 1; }
-} // namespace

 //===----------===//
 // Staying
@@
 //===----------===//

 } // namespace mlir::iree_compiler::Old
-
-namespace mlir::iree_compiler::Old {
-int one() { return unit(); }
-}
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_the_comment_of_a_list_stays_with_the_list():
    tree = small_tree(
        old_h="""
            // Small numbers.
            int one();
            int two();""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h
 namespace mlir::iree_compiler::Old {

 // Small numbers.
-int one();
 int two();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_long_helper_is_shared_where_the_staying_code_may_use_the_header():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_cpp="""
            #include "New/New.h"
            static int helper() {
              step(0);
              step(1);
              step(2);
              step(3);
              step(4);
              return 0;
            }

            int one() { return helper(); }

            int stay() { return helper(); }""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int helper() {
+  step(0);
+  step(1);
+  step(2);
+  step(3);
+  step(4);
+  return 0;
+}
+
+int one() { return helper(); }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int helper();
+
+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-static int helper() {
-  step(0);
-  step(1);
-  step(2);
-  step(3);
-  step(4);
-  return 0;
-}
-
-int one() { return helper(); }
-
-int stay() { return helper(); }
+int stay() { return New::helper(); }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_private_function_is_made_public_in_its_own_header_where_it_stands():
    tree = small_tree(
        old_cpp="""
            /// One.
            static int unit() { return 1; }

            int stay() { return unit(); }""",
    )
    check_patch(
        tree,
        "move-symbol unit --to Old/Old.h",
        snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-/// One.
-static int unit() { return 1; }
+int unit() { return 1; }

 int stay() { return unit(); }

=== Old/Old.h

 int stay();

+/// One.
+int unit();
+
 } // namespace mlir::iree_compiler::Old

 #endif // IREE_COMPILER_OLD_OLD_H_
"""),
        CPP,
    )


def test_the_halves_of_a_split_source_share_a_long_helper_and_keep_their_debug_types():
    source = "~/DispatchCreation/FoldUnitExtentDims.cpp"
    helper = "static void trace() {\n" + "  LLVM_DEBUG(llvm::dbgs() << 1);\n" * 6 + "}\n\nnamespace {\n"
    text = sample_project().read(path(source)).decode().replace("namespace {\n", helper, 1)
    text = text.replace("runOnOperation() override {", "runOnOperation() override {\n    trace();")
    text = text.replace(
        "\nnamespace mlir", '\n#define DEBUG_TYPE "fold-unit-extent-dims-for-func"\n\nnamespace mlir', 1
    )
    check_patch(
        sample_project({source: text}),
        "move-pass FoldUnitExtentDimsForFunc --to Flow",
        snapshot("""\
=== Dialect/Flow/Transforms/FoldUnitExtentDimsForFunc.cpp (new)
+#include "iree/compiler/Dialect/Flow/Transforms/FoldUnitExtentDimsUtils.h"
+#include "iree/compiler/Dialect/Flow/Transforms/Passes.h"
+
+#define DEBUG_TYPE "fold-unit-extent-dims-for-func"
+
+namespace mlir::iree_compiler::IREE::Flow {
+
+#define GEN_PASS_DEF_FOLDUNITEXTENTDIMSFORFUNCPASS
+#include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"
+
+namespace {
+
+struct FoldUnitExtentDimsForFuncPass
+    : impl::FoldUnitExtentDimsForFuncPassBase<FoldUnitExtentDimsForFuncPass> {
+  void runOnOperation() override {
+    trace();
+    foldUnitTransposes(getOperation());
+  }
+};
+
+} // namespace
+
+} // namespace mlir::iree_compiler::IREE::Flow
=== Dialect/Flow/Transforms/FoldUnitExtentDimsUtils.cpp (new)
+#include "iree/compiler/Dialect/Flow/Transforms/FoldUnitExtentDimsUtils.h"
+
+#include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
+#include "llvm/Support/Debug.h"
+
+#define DEBUG_TYPE "fold-unit-extent-dims-for-func"
+
+namespace mlir::iree_compiler::IREE::Flow {
+
+static bool isOneByOne(Type type) {
+  return llvm::all_of(cast<ShapedType>(type).getShape(),
+                      [](int64_t extent) { return extent == 1; });
+}
+
+void foldUnitTransposes(Operation *root) {
+  root->walk([](IREE::LinalgExt::TransposeOp transpose) {
+    if (isOneByOne(transpose.getType())) {
+      transpose.getResult().replaceAllUsesWith(transpose.getInput());
+      transpose.erase();
+    }
+  });
+}
+
+void trace() {
+  LLVM_DEBUG(llvm::dbgs() << 1);
+  LLVM_DEBUG(llvm::dbgs() << 1);
+  LLVM_DEBUG(llvm::dbgs() << 1);
+  LLVM_DEBUG(llvm::dbgs() << 1);
+  LLVM_DEBUG(llvm::dbgs() << 1);
+  LLVM_DEBUG(llvm::dbgs() << 1);
+}
+
+} // namespace mlir::iree_compiler::IREE::Flow
=== Dialect/Flow/Transforms/FoldUnitExtentDimsUtils.h (new)
+#ifndef IREE_COMPILER_DIALECT_FLOW_TRANSFORMS_FOLDUNITEXTENTDIMSUTILS_H_
+#define IREE_COMPILER_DIALECT_FLOW_TRANSFORMS_FOLDUNITEXTENTDIMSUTILS_H_
+
+#include "mlir/IR/Operation.h"
+
+namespace mlir::iree_compiler::IREE::Flow {
+
+void foldUnitTransposes(Operation *root);
+
+void trace();
+
+} // namespace mlir::iree_compiler::IREE::Flow
+
+#endif // IREE_COMPILER_DIALECT_FLOW_TRANSFORMS_FOLDUNITEXTENTDIMSUTILS_H_
=== DispatchCreation/FoldUnitExtentDims.cpp
-#include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
+#include "iree/compiler/Dialect/Flow/Transforms/FoldUnitExtentDimsUtils.h"
 #include "iree/compiler/DispatchCreation/Passes.h"

-#define DEBUG_TYPE "fold-unit-extent-dims-for-func"
+#define DEBUG_TYPE "iree-dispatch-creation-fold-unit-extent-dims"

 namespace mlir::iree_compiler::DispatchCreation {

 #define GEN_PASS_DEF_FOLDUNITEXTENTDIMSPASS
-#define GEN_PASS_DEF_FOLDUNITEXTENTDIMSFORFUNCPASS
 #include "iree/compiler/DispatchCreation/Passes.h.inc"
-
-static bool isOneByOne(Type type) {
-  return llvm::all_of(cast<ShapedType>(type).getShape(),
-                      [](int64_t extent) { return extent == 1; });
-}
-
-static void foldUnitTransposes(Operation *root) {
-  root->walk([](IREE::LinalgExt::TransposeOp transpose) {
-    if (isOneByOne(transpose.getType())) {
-      transpose.getResult().replaceAllUsesWith(transpose.getInput());
-      transpose.erase();
-    }
-  });
-}
-
-static void trace() {
-  LLVM_DEBUG(llvm::dbgs() << 1);
-  LLVM_DEBUG(llvm::dbgs() << 1);
-  LLVM_DEBUG(llvm::dbgs() << 1);
-  LLVM_DEBUG(llvm::dbgs() << 1);
-  LLVM_DEBUG(llvm::dbgs() << 1);
-  LLVM_DEBUG(llvm::dbgs() << 1);
-}

 namespace {

 struct FoldUnitExtentDimsPass
     : impl::FoldUnitExtentDimsPassBase<FoldUnitExtentDimsPass> {
   void runOnOperation() override {
-    trace(); foldUnitTransposes(getOperation()); }
-};
-
-struct FoldUnitExtentDimsForFuncPass
-    : impl::FoldUnitExtentDimsForFuncPassBase<FoldUnitExtentDimsForFuncPass> {
-  void runOnOperation() override {
-    trace(); foldUnitTransposes(getOperation()); }
+    IREE::Flow::trace();
+    IREE::Flow::foldUnitTransposes(getOperation());
+  }
 };

 } // namespace
warning: New note: Dialect/Flow/Transforms/Passes.td: iree-flow-fold-unit-extent-dims-for-func is in Dialect/Flow/Transforms, but names no op, type or attribute of Flow, even by a helper. A better home is GlobalOptimization, which alone schedules it. [placement]
"""),
        "FoldUnit.*(h|cpp)$",
    )


def test_a_comment_about_nothing_but_a_removed_pass_is_deleted():
    changes = (
        "enum class Precision",
        "// SinkTransposesPass could run twice.\n\n// As SinkTransposesPass wants.\nenum class Precision",
    )
    plan = plan_of(sample_with("~/GlobalOptimization/Passes.cpp", changes), "remove-pass SinkTransposes")
    assert "-// SinkTransposesPass could run twice." in diff_of(plan)
    assert "-// As SinkTransposesPass wants." not in diff_of(plan)
    assert any("still speak of SinkTransposesPass, at GlobalOptimization/Passes.cpp:" in each for each in plan.warnings)


def test_a_name_that_holds_the_old_component_gets_a_hint():
    tree = sample_project()
    tree = tree.with_changes(plan_of(tree, "rename-pass DecomposeConcat GlobalOptimizationConcat").changes)
    warnings = plan_of(tree, "move-pass GlobalOptimizationConcat --to DispatchCreation").warnings
    assert any("--rename GlobalOptimizationConcatPass=ConcatPass" in warning for warning in warnings)


def test_a_dialect_include_is_dropped_with_its_last_use_only_if_its_header_can_be_read(tmp_path):
    header = "mlir/Dialect/Arith/IR/Arith.h"
    write_tree(tmp_path / "include", {header: "namespace mlir::arith { class AddIOp {}; }", "mlir/IR/Core.h": ""})
    code = f'#include "{header}"\nint one() {{ return sizeof(arith::AddIOp); }}\nint stay() {{ return 0; }}'
    tree = small_tree(old_h="int one();\nint stay();", old_cpp=code)
    patches = (
        diff_of(plan_of(with_upstream(tree, each), "move-symbol one --to New/New.h")) for each in (tmp_path, "none")
    )
    assert [f'-#include "{header}"' in patch for patch in patches] == [True, False]


def test_a_long_plan_opens_with_a_summary():
    request = "split iree-dispatch-creation-pipeline --through FormDispatchRegions --into Early"
    title, summary, *_ = unstyled(plan_text(plan_of(sample_project(), request))).split("\n\n")
    assert title.startswith("Split")
    assert re.match(r"Summary\n  - \d+ steps in \d+ files", summary)
    assert "Summary" not in plan_text(plan_of(small_tree(), "move-symbol stay --to New/New.h"))
