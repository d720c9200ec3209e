"""With any one repair of the C++ switched off, the gate refuses what it would otherwise plan."""

import pytest
from inline_snapshot import snapshot

from pipeline_planner._refactor.engine import finish
from pipeline_planner._refactor.reconcile.cpp.includes import FileIncludes
from pipeline_planner._refactor.steps.cpp import declaration_moves, symbol_moves
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.planned import sample_with
from tests.refactor.small_tree import small_tree
from tests.sample_tree import sample_project

MOVE = "move-symbol one --to New/New.h"
ONE = {"old_h": "int one();\nint stay();", "user_cpp": '#include "Old/Old.h"\nint use() { return Old::one(); }'}


@pytest.fixture
def check_without(monkeypatch):
    def check(repair, tree, request, expected, owner=finish, instead=lambda *_, **__: []):
        plan_of(tree, request)
        monkeypatch.setattr(owner, repair, instead)
        check_refusal(tree, request, expected)

    return check


def test_without_names(check_without):
    request = "move-symbol isBitExtendOp --to Dialect/LinalgExt/Utils/Utils.h"
    check_without(
        "reconcile_names",
        sample_project(),
        request,
        snapshot("""\
binding: mlir::iree_compiler::IREE::LinalgExt::isBitExtendOp could not be named from Dialect/LinalgExt/Transforms/FoldExtendsIntoMatmul.cpp:19
Dialect/LinalgExt/Transforms/FoldExtendsIntoMatmul.cpp:19: uses Flow::isBitExtendOp
DispatchCreation/FusionUtils.cpp:14: uses IREE::Flow::isBitExtendOp
Dialect/Flow/Transforms/RegionOpUtils.h:10: declares what it must mean
"""),
    )


def test_without_includes(check_without):
    check_without(
        "edits",
        small_tree(**ONE),
        MOVE,
        snapshot("""\
binding: mlir::iree_compiler::New::one could not be named from User/User.cpp:5
User/User.cpp:5: uses Old::one
Old/Old.h:6: declares what it must mean
"""),
        FileIncludes,
    )


def test_without_includes_for_what_is_not_named():
    tree = small_tree(
        old_h="struct Tile {};\nint stay();",
        old_Print_h='#include "Old/Old.h"\nint operator*(Tile tile);',
        user_cpp='#include "Old/Old.h"\n#include "Old/Print.h"\nint use() { return *Old::Tile(); }',
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FileIncludes, "_reason_to_drop", lambda _, include: "unused" * ("Print" in include.spelled))
        patch.setattr(FileIncludes, "_additions", lambda *_: {})
        check_refusal(
            tree,
            "drop-include Old/Print.h --from User/User.cpp",
            snapshot("""\
binding: User/User.cpp needs operator*, and would not include Old/Print.h
User/User.cpp:6: needed here or above
"""),
        )


def test_without_following_moved_headers(check_without):
    tree = small_tree(**ONE | {"old_h": "int one();"})
    check_without(
        "follow_moved_headers",
        tree,
        MOVE,
        snapshot("""\
binding: in User/User.cpp, the include of "iree/compiler/Old/Old.h" would no longer find Old/Old.h
User/User.cpp:1
"""),
    )


def test_without_macros(check_without):
    tree = small_tree(**ONE, old_cpp="#define N 1\nint one() { return N; }", new_cpp="#define N 2\nint there();")
    check_without(
        "reconcile_macros",
        tree,
        MOVE,
        snapshot("""\
binding: the macro N would change its meaning in New/New.cpp
Old/Old.cpp:6: used here
Old/Old.cpp:5: what it was
New/New.cpp:5: what it would be
"""),
    )


def test_without_placement(check_without):
    tree = small_tree(old_h="struct one {};\nint stay();", old_Ahead_h="struct one;")
    check_without(
        "reconcile_placement",
        tree,
        MOVE,
        snapshot("""\
binding: one must be in namespace mlir::iree_compiler::New, since the type is defined there
Old/Ahead.h:6
"""),
    )


def test_without_friends(check_without):
    tree = small_tree(old_h="class one {\n  friend class Two;\n};\nclass Two {};")
    check_without(
        "reconcile_friends",
        tree,
        MOVE,
        snapshot("""\
binding: mlir::iree_compiler::Old::Two could not be named from Old/Old.h:7
Old/Old.h:7: uses Two
Old/Old.h:9: declares what it must mean
"""),
    )


def test_without_operators(check_without):
    tree = small_tree(
        old_h='int one();\nint operator""_kb(unsigned long long n);', old_cpp="int one() { return 4_kb; }"
    )
    check_without(
        "reconcile_operators",
        tree,
        MOVE,
        snapshot("""\
binding: one may use mlir::iree_compiler::Old::operator""_kb, and would not find it
Old/Old.cpp:5: may use it
Old/Old.h:7: declared here
"""),
    )


def test_without_deleting_a_local_redeclaration(check_without):
    tree = small_tree(old_h=ONE["old_h"], old_cpp="int stay() {\n  int one();\n  return one();\n}")
    check_without(
        "delete_stale_declarations",
        tree,
        MOVE,
        snapshot("""\
binding: mlir::iree_compiler::New::one could not be named from Old/Old.cpp:6
Old/Old.cpp:6: uses one
Old/Old.cpp:7: uses one
Old/Old.h:6: declares what it must mean
"""),
    )


def test_without_carrying_conditions(check_without):
    tree = small_tree(old_h="#ifdef FAST\nint one();\n#endif\nint stay();")
    check_without(
        "under_conditions",
        tree,
        MOVE,
        snapshot("""\
binding: one would be compiled under other conditions in New/New.h
Old/Old.h:7: defined here
"""),
        declaration_moves,
        lambda texts, *_, **__: [text for _, _, text in texts],
    )


def test_without_a_free_guard(check_without):
    tree = small_tree(**ONE, new_h="#define TAKEN")
    request = "move-symbol one --to New/One.h --create"
    check_without(
        "free_guard",
        tree,
        request,
        snapshot("""\
conflict: New/One.h would have the guard TAKEN, which is taken
New/New.h:6
"""),
        declaration_moves,
        lambda *_: "TAKEN",
    )


def test_without_giving_a_variable_one_definition(check_without):
    tree = small_tree(old_cpp="static auto one = 1;\nint stay() { return ++one; }")
    check_without(
        "header_edits",
        tree,
        MOVE,
        snapshot("""\
conflict: each source that includes New/New.h would define its own one
Old/Old.cpp:5: defined here
"""),
        symbol_moves,
    )


def test_a_local_that_would_capture_a_renamed_factory_is_avoided():
    call = "  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);"
    tree = sample_with("~/GlobalOptimization/Passes.cpp", (call, f"  int createTidyPass = 0;\n{call}"))
    check_patch(
        tree,
        "rename-pass SinkTransposesPass TidyPass",
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   }

   int createTidyPass = 0;
-  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);
+  FunctionLikeNest(mainPassManager).addPass(GlobalOptimization::createTidyPass);

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
"""),
        "Passes.cpp",
    )


def test_a_rename_reaches_a_call_through_a_using_declaration():
    using = "using DispatchCreation::createFoldUnitExtentDimsForFuncPass;\nenum class Precision"
    changes = ("addPass(DispatchCreation::createFold", "addPass(createFold"), ("enum class Precision", using)
    tree = sample_with("~/GlobalOptimization/Passes.cpp", *changes)
    check_patch(
        tree,
        "rename-pass FoldUnitExtentDimsForFuncPass FoldUnitsPass",
        snapshot("""\
=== GlobalOptimization/Passes.cpp

 using FunctionLikeNest = MultiOpNest<func::FuncOp>;

-using DispatchCreation::createFoldUnitExtentDimsForFuncPass;
+using DispatchCreation::createFoldUnitsPass;
 enum class Precision { Exact, Mixed, Low };

 static llvm::cl::opt<Precision> clPrecision(
@@
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
       .addPredicatedPass(transformOptions.swapMatmuls,
                          createSwapMatmulOperandsPass)
-      .addPass(createFoldUnitExtentDimsForFuncPass);
+      .addPass(createFoldUnitsPass);

   switch (clPrecision) {
   case Precision::Exact:
"""),
        "GlobalOpt.*cpp",
    )


def test_the_relative_include_of_a_moved_source_is_respelled():
    relative = ('"iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"', '"../Dialect/LinalgExt/IR/LinalgExtOps.h"')
    tree = sample_with("~/GlobalOptimization/RemoveZeroExtentTensors.cpp", relative)
    check_patch(
        tree,
        "move-pass RemoveZeroExtentTensorsPass --to Flow",
        snapshot("""\
=== GlobalOptimization/RemoveZeroExtentTensors.cpp -> Dialect/Flow/Transforms/RemoveZeroExtentTensors.cpp
-#include "../Dialect/LinalgExt/IR/LinalgExtOps.h"
-#include "iree/compiler/GlobalOptimization/Passes.h"
+#include "iree/compiler/Dialect/Flow/Transforms/Passes.h"
+#include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
 #include "mlir/IR/Builders.h"

-namespace mlir::iree_compiler::GlobalOptimization {
+namespace mlir::iree_compiler::IREE::Flow {

 #define GEN_PASS_DEF_REMOVEZEROEXTENTTENSORSPASS
-#include "iree/compiler/GlobalOptimization/Passes.h.inc"
+#include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"

 static bool holdsNoElements(Value value) {
   auto type = dyn_cast<RankedTensorType>(value.getType());
@@

 } // namespace

-} // namespace mlir::iree_compiler::GlobalOptimization
+} // namespace mlir::iree_compiler::IREE::Flow
warning: New note: Dialect/Flow/Transforms/Passes.td: iree-flow-remove-zero-extent-tensors is in Dialect/Flow/Transforms, but names no op, type or attribute of Flow, even by a helper. A better home is GlobalOptimization, which alone schedules it. [placement]
"""),
        "Tensors.cpp",
    )
