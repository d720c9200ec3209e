"""The whole patch of each refactoring on the sample as it ships."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.planned import sample_with
from tests.sample_tree import sample_project
from tests.trees import ROOT


def test_move_pass():
    check_patch(
        sample_project(),
        "move-pass RemoveZeroExtentTensors --to DispatchCreation",
        snapshot("""\
=== README.md

 To run one pass:

-    build/tools/iree-opt --pass-pipeline='builtin.module(func.func(iree-global-opt-remove-zero-extent-tensors))' input.mlir
+    build/tools/iree-opt --pass-pipeline='builtin.module(func.func(iree-dispatch-creation-remove-zero-extent-tensors))' input.mlir

 The BUILD.bazel files are there for `planner` to read and edit. Only the CMake build runs.
=== DispatchCreation/BUILD.bazel
         "FormDispatchRegions.cpp",
         "FusionUtils.cpp",
         "Passes.cpp",
+        "RemoveZeroExtentTensors.cpp",
     ],
     hdrs = [
         "FusionUtils.h",
=== DispatchCreation/CMakeLists.txt
     "FormDispatchRegions.cpp"
     "FusionUtils.cpp"
     "Passes.cpp"
+    "RemoveZeroExtentTensors.cpp"
   DEPS
     ::PassHeaders
     ::PassesIncGen
=== DispatchCreation/Passes.td
   ];
 }

+def RemoveZeroExtentTensorsPass :
+    InterfacePass<"iree-dispatch-creation-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
+  let summary = "Replaces operands that hold no elements with empty matrices.";
+  let dependentDialects = [
+    "IREE::LinalgExt::LinalgExtDialect",
+  ];
+}
+
 #endif // IREE_COMPILER_DISPATCHCREATION_PASSES_TD_
=== GlobalOptimization/RemoveZeroExtentTensors.cpp -> DispatchCreation/RemoveZeroExtentTensors.cpp
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
-#include "iree/compiler/GlobalOptimization/Passes.h"
+#include "iree/compiler/DispatchCreation/Passes.h"
 #include "mlir/IR/Builders.h"

-namespace mlir::iree_compiler::GlobalOptimization {
+namespace mlir::iree_compiler::DispatchCreation {

 #define GEN_PASS_DEF_REMOVEZEROEXTENTTENSORSPASS
-#include "iree/compiler/GlobalOptimization/Passes.h.inc"
+#include "iree/compiler/DispatchCreation/Passes.h.inc"

 static bool holdsNoElements(Value value) {
   auto type = dyn_cast<RankedTensorType>(value.getType());
@@

 } // namespace

-} // namespace mlir::iree_compiler::GlobalOptimization
+} // namespace mlir::iree_compiler::DispatchCreation
=== DispatchCreation/test/BUILD.bazel
             "fold_unit_dims.mlir",
             "form_dispatch_regions.mlir",
             "pipeline_tests.mlir",
+            "remove_zero_extent_tensors.mlir",
         ],
         include = ["*.mlir"],
     ),
=== DispatchCreation/test/CMakeLists.txt
     "fold_unit_dims.mlir"
     "form_dispatch_regions.mlir"
     "pipeline_tests.mlir"
+    "remove_zero_extent_tensors.mlir"
   TOOLS
     FileCheck
     iree-opt
=== GlobalOptimization/test/remove_zero_extent_tensors.mlir -> DispatchCreation/test/remove_zero_extent_tensors.mlir
-// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-global-opt-remove-zero-extent-tensors))" %s | FileCheck %s
+// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-dispatch-creation-remove-zero-extent-tensors))" %s | FileCheck %s

 // CHECK: %[[EMPTY:.+]] = iree_linalg_ext.empty : tensor<0x2xf32>
 // CHECK: return %[[EMPTY]], %arg1
=== GlobalOptimization/BUILD.bazel
         "DemoteMatmulInputs.cpp",
         "FoldTransposes.cpp",
         "Passes.cpp",
-        "RemoveZeroExtentTensors.cpp",
         "SinkTransposes.cpp",
         "SwapMatmulOperands.cpp",
         "Utils.cpp",
=== GlobalOptimization/CMakeLists.txt
     "DemoteMatmulInputs.cpp"
     "FoldTransposes.cpp"
     "Passes.cpp"
-    "RemoveZeroExtentTensors.cpp"
     "SinkTransposes.cpp"
     "SwapMatmulOperands.cpp"
     "Utils.cpp"
=== GlobalOptimization/Passes.cpp
 void buildGlobalOptimizationPassPipeline(
     OpPassManager &mainPassManager, const TransformOptions &transformOptions) {
   FunctionLikeNest(mainPassManager)
-      .addPass(createRemoveZeroExtentTensorsPass)
+      .addPass(DispatchCreation::createRemoveZeroExtentTensorsPass)
       .addPass([] { return createDecomposeConcatPass(/*fromRight=*/true); })
       .addPredicatedPass(transformOptions.swapMatmuls,
                          createSwapMatmulOperandsPass)
=== GlobalOptimization/Passes.td
   let summary = "Removes pairs of transposes that cancel.";
 }

-def RemoveZeroExtentTensorsPass :
-    InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
-  let summary = "Replaces operands that hold no elements with empty matrices.";
-  let dependentDialects = [
-    "IREE::LinalgExt::LinalgExtDialect",
-  ];
-}
-
 def SinkTransposesPass :
     InterfacePass<"iree-global-opt-sink-transposes", "mlir::FunctionOpInterface"> {
   let summary = "Moves transposes below converts, where they may cancel.";
=== GlobalOptimization/test/BUILD.bazel
             "decompose_concat.mlir",
             "demote_matmul_inputs.mlir",
             "fold_transposes.mlir",
-            "remove_zero_extent_tensors.mlir",
             "sink_transposes.mlir",
             "swap_matmul_operands.mlir",
         ],
=== GlobalOptimization/test/CMakeLists.txt
     "decompose_concat.mlir"
     "demote_matmul_inputs.mlir"
     "fold_transposes.mlir"
-    "remove_zero_extent_tensors.mlir"
     "sink_transposes.mlir"
     "swap_matmul_operands.mlir"
   TOOLS
"""),
    )


def test_move_pass_with_its_call():
    check_patch(
        sample_project(),
        "move-pass FoldTransposes --to DispatchCreation --relocate",
        snapshot("""\
=== DispatchCreation/BUILD.bazel
     srcs = [
         "CloneProducersIntoDispatchRegions.cpp",
         "DropIdentityConverts.cpp",
+        "FoldTransposes.cpp",
         "FoldUnitExtentDims.cpp",
         "FormDispatchRegions.cpp",
         "FusionUtils.cpp",
=== DispatchCreation/CMakeLists.txt
   SRCS
     "CloneProducersIntoDispatchRegions.cpp"
     "DropIdentityConverts.cpp"
+    "FoldTransposes.cpp"
     "FoldUnitExtentDims.cpp"
     "FormDispatchRegions.cpp"
     "FusionUtils.cpp"
=== GlobalOptimization/FoldTransposes.cpp -> DispatchCreation/FoldTransposes.cpp
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
-#include "iree/compiler/GlobalOptimization/Passes.h"
+#include "iree/compiler/DispatchCreation/Passes.h"
 #include "llvm/Support/Debug.h"

-#define DEBUG_TYPE "iree-global-opt-fold-transposes"
+#define DEBUG_TYPE "iree-dispatch-creation-fold-transposes"

-namespace mlir::iree_compiler::GlobalOptimization {
+namespace mlir::iree_compiler::DispatchCreation {

 #define GEN_PASS_DEF_FOLDTRANSPOSESPASS
-#include "iree/compiler/GlobalOptimization/Passes.h.inc"
+#include "iree/compiler/DispatchCreation/Passes.h.inc"

 namespace {

@@

 } // namespace

-} // namespace mlir::iree_compiler::GlobalOptimization
+} // namespace mlir::iree_compiler::DispatchCreation
=== DispatchCreation/Passes.cpp
   addCleanupPatterns(passManager, /*mergeDuplicates=*/false);
 }

+static llvm::cl::opt<bool> clEnableTransposeFolding(
+    "iree-dispatch-creation-enable-transpose-folding",
+    llvm::cl::desc("Removes pairs of transposes that cancel."),
+    llvm::cl::init(true));
+
 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  // Sinking brings transposes together, and each pair of them cancels.
+  if (clEnableTransposeFolding) {
+    FunctionLikeNest(passManager)
+        .addPass(createFoldTransposesPass)
+        .addPass(mlir::createCanonicalizerPass);
+  }
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
=== DispatchCreation/Passes.td
 def DropIdentityConvertsPass :
     InterfacePass<"iree-dispatch-creation-drop-identity-converts", "mlir::FunctionOpInterface"> {
   let summary = "Removes converts to the type that the input already has.";
+}
+
+def FoldTransposesPass :
+    InterfacePass<"iree-dispatch-creation-fold-transposes", "mlir::FunctionOpInterface"> {
+  let summary = "Removes pairs of transposes that cancel.";
 }

 def FoldUnitExtentDimsForFuncPass :
=== DispatchCreation/test/BUILD.bazel
         [
             "clone_producers_into_dispatch_regions.mlir",
             "drop_identity_converts.mlir",
+            "fold_transposes.mlir",
             "fold_unit_dims.mlir",
             "form_dispatch_regions.mlir",
             "pipeline_tests.mlir",
=== DispatchCreation/test/CMakeLists.txt
   SRCS
     "clone_producers_into_dispatch_regions.mlir"
     "drop_identity_converts.mlir"
+    "fold_transposes.mlir"
     "fold_unit_dims.mlir"
     "form_dispatch_regions.mlir"
     "pipeline_tests.mlir"
=== GlobalOptimization/test/fold_transposes.mlir -> DispatchCreation/test/fold_transposes.mlir
-// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-global-opt-fold-transposes,canonicalize))" %s | FileCheck %s
+// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-dispatch-creation-fold-transposes,canonicalize))" %s | FileCheck %s

 // CHECK-LABEL: @pair
 // CHECK-NEXT:  return %arg0
=== GlobalOptimization/BUILD.bazel
     srcs = [
         "DecomposeConcat.cpp",
         "DemoteMatmulInputs.cpp",
-        "FoldTransposes.cpp",
         "Passes.cpp",
         "RemoveZeroExtentTensors.cpp",
         "SinkTransposes.cpp",
=== GlobalOptimization/CMakeLists.txt
   SRCS
     "DecomposeConcat.cpp"
     "DemoteMatmulInputs.cpp"
-    "FoldTransposes.cpp"
     "Passes.cpp"
     "RemoveZeroExtentTensors.cpp"
     "SinkTransposes.cpp"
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
=== GlobalOptimization/Passes.td
   ];
 }

-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
-
 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
   let summary = "Replaces operands that hold no elements with empty matrices.";
=== GlobalOptimization/test/BUILD.bazel
         [
             "decompose_concat.mlir",
             "demote_matmul_inputs.mlir",
-            "fold_transposes.mlir",
             "remove_zero_extent_tensors.mlir",
             "sink_transposes.mlir",
             "swap_matmul_operands.mlir",
=== GlobalOptimization/test/CMakeLists.txt
   SRCS
     "decompose_concat.mlir"
     "demote_matmul_inputs.mlir"
-    "fold_transposes.mlir"
     "remove_zero_extent_tensors.mlir"
     "sink_transposes.mlir"
     "swap_matmul_operands.mlir"
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
warning: iree-global-opt-fold-transposes now visits func.func, util.initializer; it visited func.func
"""),
    )


def test_move_pass_that_would_make_a_cycle():
    check_refusal(
        sample_project(),
        "move-pass SinkTransposes --to DispatchCreation",
        snapshot("""\
cycle: DispatchCreation would depend on GlobalOptimization, which makes a cycle: it needs getTransposedType and createTranspose
GlobalOptimization/SinkTransposes.cpp:24: uses createTranspose, so DispatchCreation/SinkTransposes.cpp would include GlobalOptimization/Utils.h
GlobalOptimization/SinkTransposes.cpp:22: uses getTransposedType, so DispatchCreation/SinkTransposes.cpp would include GlobalOptimization/Utils.h
after the move, DispatchCreation would depend on GlobalOptimization
GlobalOptimization/BUILD.bazel:59: GlobalOptimization depends on DispatchCreation
GlobalOptimization/Passes.cpp:4: includes iree/compiler/DispatchCreation/Passes.h
$ planner move-symbol getTransposedType createTranspose --to DispatchCreation/TransposeUtils.h --create --apply
$ planner move-pass SinkTransposes --to DispatchCreation
"""),
    )


def test_move_symbol():
    check_patch(
        sample_project(),
        "move-symbol isBitExtendOp --to Dialect/LinalgExt/Utils/Utils.h",
        snapshot("""\
=== Dialect/Flow/Transforms/RegionOpUtils.cpp
 #include "mlir/IR/TypeUtilities.h"

 namespace mlir::iree_compiler::IREE::Flow {
-
-static unsigned getElementBitWidth(Value value) {
-  return getElementTypeOrSelf(value).getIntOrFloatBitWidth();
-}
-
-bool isBitExtendOp(Operation *op) {
-  return op->getNumOperands() == 1 && op->getNumResults() == 1 &&
-         getElementBitWidth(op->getOperand(0)) <
-             getElementBitWidth(op->getResult(0));
-}

 DispatchRegionOp wrapOpInDispatchRegion(Operation *op) {
   OpBuilder builder(op);
=== Dialect/Flow/Transforms/RegionOpUtils.h

 namespace mlir::iree_compiler::IREE::Flow {

-/// Returns true if `op` only widens the elements of its one input.
-bool isBitExtendOp(Operation *op);
-
 /// Moves `op` into a new dispatch region, which takes its place.
 DispatchRegionOp wrapOpInDispatchRegion(Operation *op);

=== Dialect/LinalgExt/Transforms/BUILD.bazel
     ],
     deps = [
         ":PassesIncGen",
-        "//compiler/src/iree/compiler/Dialect/Flow/Transforms",
         "//compiler/src/iree/compiler/Dialect/LinalgExt/IR",
+        "//compiler/src/iree/compiler/Dialect/LinalgExt/Utils",
         "@llvm-project//mlir:FunctionInterfaces",
         "@llvm-project//mlir:Pass",
     ],
=== Dialect/LinalgExt/Transforms/CMakeLists.txt
     ::PassesIncGen
     MLIRFunctionInterfaces
     MLIRPass
-    iree::compiler::Dialect::Flow::Transforms
     iree::compiler::Dialect::LinalgExt::IR
+    iree::compiler::Dialect::LinalgExt::Utils
   PUBLIC
 )

=== Dialect/LinalgExt/Transforms/FoldExtendsIntoMatmul.cpp
-#include "iree/compiler/Dialect/Flow/Transforms/RegionOpUtils.h"
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
 #include "iree/compiler/Dialect/LinalgExt/Transforms/Passes.h"
+#include "iree/compiler/Dialect/LinalgExt/Utils/Utils.h"

 namespace mlir::iree_compiler::IREE::LinalgExt {

@@
       for (OpOperand &input : matmul->getOpOperands()) {
         Operation *producer = input.get().getDefiningOp();
         // Planted fault: this helper has nothing to do with Flow.
-        if (producer && Flow::isBitExtendOp(producer)) {
+        if (producer && isBitExtendOp(producer)) {
           input.set(producer->getOperand(0));
         }
       }
=== Dialect/LinalgExt/Utils/Utils.cpp

 #include "iree/compiler/Dialect/Flow/IR/FlowOps.h"
 #include "mlir/IR/BuiltinTypes.h"
+#include "mlir/IR/TypeUtilities.h"

 namespace mlir::iree_compiler::IREE::LinalgExt {

@@
          op->getParentOfType<Flow::ExecutableOp>();
 }

+static unsigned getElementBitWidth(Value value) {
+  return getElementTypeOrSelf(value).getIntOrFloatBitWidth();
+}
+
+bool isBitExtendOp(Operation *op) {
+  return op->getNumOperands() == 1 && op->getNumResults() == 1 &&
+         getElementBitWidth(op->getOperand(0)) <
+             getElementBitWidth(op->getResult(0));
+}
+
 } // namespace mlir::iree_compiler::IREE::LinalgExt
=== Dialect/LinalgExt/Utils/Utils.h
 /// Returns true if `op` already belongs to a dispatch.
 bool isInsideDispatch(Operation *op);

+/// Returns true if `op` only widens the elements of its one input.
+bool isBitExtendOp(Operation *op);
+
 } // namespace mlir::iree_compiler::IREE::LinalgExt

 #endif // IREE_COMPILER_DIALECT_LINALGEXT_UTILS_UTILS_H_
=== DispatchCreation/FusionUtils.cpp
 #include "iree/compiler/DispatchCreation/FusionUtils.h"

-#include "iree/compiler/Dialect/Flow/Transforms/RegionOpUtils.h"
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
+#include "iree/compiler/Dialect/LinalgExt/Utils/Utils.h"

 namespace mlir::iree_compiler::DispatchCreation {

@@
 }

 bool isCheapToClone(Operation *op) {
-  return isa<IREE::LinalgExt::ConvertOp>(op) && IREE::Flow::isBitExtendOp(op);
+  return isa<IREE::LinalgExt::ConvertOp>(op) &&
+         IREE::LinalgExt::isBitExtendOp(op);
 }

 } // namespace mlir::iree_compiler::DispatchCreation
"""),
    )


def test_move_symbol_to_a_new_header():
    check_patch(
        sample_project(),
        "move-symbol getRowCount --to Utils/Shape.h --create",
        snapshot("""\
=== Dialect/LinalgExt/IR/BUILD.bazel
     deps = [
         ":LinalgExtOpsGen",
         "//compiler/src/iree/compiler/Dialect/LinalgExt/Utils",
+        "//compiler/src/iree/compiler/Utils",
         "@llvm-project//mlir:IR",
         "@llvm-project//mlir:SideEffectInterfaces",
     ],
=== Dialect/LinalgExt/IR/CMakeLists.txt
     MLIRIR
     MLIRSideEffectInterfaces
     iree::compiler::Dialect::LinalgExt::Utils
+    iree::compiler::Utils
   PUBLIC
 )

=== Dialect/LinalgExt/IR/LinalgExtOps.cpp
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"

 #include "iree/compiler/Dialect/LinalgExt/Utils/Utils.h"
+#include "iree/compiler/Utils/Shape.h"
 #include "mlir/IR/Builders.h"

 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtDialect.cpp.inc"
=== Dialect/LinalgExt/Utils/Utils.cpp
 #include "mlir/IR/BuiltinTypes.h"

 namespace mlir::iree_compiler::IREE::LinalgExt {
-
-int64_t getRowCount(Value matrix) {
-  return cast<ShapedType>(matrix.getType()).getDimSize(0);
-}

 int64_t getColumnCount(Value matrix) {
   return cast<ShapedType>(matrix.getType()).getDimSize(1);
=== Dialect/LinalgExt/Utils/Utils.h
 #include "mlir/IR/Operation.h"

 namespace mlir::iree_compiler::IREE::LinalgExt {
-
-/// Returns the number of rows of `matrix`.
-int64_t getRowCount(Value matrix);

 /// Returns the number of columns of `matrix`.
 int64_t getColumnCount(Value matrix);
=== GlobalOptimization/BUILD.bazel
         ":PassesIncGen",
         "//compiler/src/iree/compiler/Dialect/LinalgExt/IR",
         "//compiler/src/iree/compiler/Dialect/LinalgExt/Transforms",
-        "//compiler/src/iree/compiler/Dialect/LinalgExt/Utils",
         "//compiler/src/iree/compiler/DispatchCreation",
         "//compiler/src/iree/compiler/Utils",
         "@llvm-project//llvm:Support",
=== GlobalOptimization/CMakeLists.txt
     MLIRTransforms
     iree::compiler::Dialect::LinalgExt::IR
     iree::compiler::Dialect::LinalgExt::Transforms
-    iree::compiler::Dialect::LinalgExt::Utils
     iree::compiler::DispatchCreation
     iree::compiler::Utils
   PUBLIC
=== GlobalOptimization/DecomposeConcat.cpp
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
-#include "iree/compiler/Dialect/LinalgExt/Utils/Utils.h"
 #include "iree/compiler/GlobalOptimization/Passes.h"
+#include "iree/compiler/Utils/Shape.h"
 #include "mlir/IR/Builders.h"

 namespace mlir::iree_compiler::GlobalOptimization {
@@
 #define GEN_PASS_DEF_DECOMPOSECONCATPASS
 #include "iree/compiler/GlobalOptimization/Passes.h.inc"

-using IREE::LinalgExt::getRowCount;
+using mlir::iree_compiler::getRowCount;

 static Value createConcat(OpBuilder &builder, Value top, Value bottom) {
   auto type = cast<RankedTensorType>(top.getType());
=== Utils/BUILD.bazel

 iree_compiler_cc_library(
     name = "Utils",
+    srcs = ["Shape.cpp"],
     hdrs = [
         "PassUtils.h",
+        "Shape.h",
     ],
     deps = [
+        "@llvm-project//mlir:IR",
         "@llvm-project//mlir:Pass",
     ],
 )
=== Utils/CMakeLists.txt
     Utils
   HDRS
     "PassUtils.h"
+    "Shape.h"
+  SRCS
+    "Shape.cpp"
   DEPS
+    MLIRIR
     MLIRPass
   PUBLIC
 )
=== Utils/Shape.cpp (new)
+#include "iree/compiler/Utils/Shape.h"
+
+namespace mlir::iree_compiler {
+
+int64_t getRowCount(Value matrix) {
+  return cast<ShapedType>(matrix.getType()).getDimSize(0);
+}
+
+} // namespace mlir::iree_compiler
=== Utils/Shape.h (new)
+#ifndef IREE_COMPILER_UTILS_SHAPE_H_
+#define IREE_COMPILER_UTILS_SHAPE_H_
+
+#include "mlir/IR/Operation.h"
+
+namespace mlir::iree_compiler {
+
+/// Returns the number of rows of `matrix`.
+int64_t getRowCount(Value matrix);
+
+} // namespace mlir::iree_compiler
+
+#endif // IREE_COMPILER_UTILS_SHAPE_H_
"""),
    )


def test_rename_pass():
    check_patch(
        sample_project(),
        "rename-pass SinkTransposes PushDownTransposes",
        snapshot("""\
=== GlobalOptimization/BUILD.bazel
         "DemoteMatmulInputs.cpp",
         "FoldTransposes.cpp",
         "Passes.cpp",
+        "PushDownTransposes.cpp",
         "RemoveZeroExtentTensors.cpp",
-        "SinkTransposes.cpp",
         "SwapMatmulOperands.cpp",
         "Utils.cpp",
     ],
=== GlobalOptimization/CMakeLists.txt
     "DemoteMatmulInputs.cpp"
     "FoldTransposes.cpp"
     "Passes.cpp"
+    "PushDownTransposes.cpp"
     "RemoveZeroExtentTensors.cpp"
-    "SinkTransposes.cpp"
     "SwapMatmulOperands.cpp"
     "Utils.cpp"
   DEPS
=== GlobalOptimization/Passes.cpp
     break;
   }

-  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);
+  FunctionLikeNest(mainPassManager).addPass(createPushDownTransposesPass);

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
=== GlobalOptimization/Passes.td
   ];
 }

-def SinkTransposesPass :
+def PushDownTransposesPass :
     InterfacePass<"iree-global-opt-sink-transposes", "mlir::FunctionOpInterface"> {
   let summary = "Moves transposes below converts, where they may cancel.";
 }
=== GlobalOptimization/SinkTransposes.cpp -> GlobalOptimization/PushDownTransposes.cpp

 namespace mlir::iree_compiler::GlobalOptimization {

-#define GEN_PASS_DEF_SINKTRANSPOSESPASS
+#define GEN_PASS_DEF_PUSHDOWNTRANSPOSESPASS
 #include "iree/compiler/GlobalOptimization/Passes.h.inc"

 namespace {

-struct SinkTransposesPass : impl::SinkTransposesPassBase<SinkTransposesPass> {
+struct PushDownTransposesPass
+    : impl::PushDownTransposesPassBase<PushDownTransposesPass> {
   void runOnOperation() override {
     getOperation()->walk([](IREE::LinalgExt::ConvertOp convert) {
       auto transpose =
=== GlobalOptimization/test/BUILD.bazel
             "decompose_concat.mlir",
             "demote_matmul_inputs.mlir",
             "fold_transposes.mlir",
+            "push_down_transposes.mlir",
             "remove_zero_extent_tensors.mlir",
-            "sink_transposes.mlir",
             "swap_matmul_operands.mlir",
         ],
         include = ["*.mlir"],
=== GlobalOptimization/test/CMakeLists.txt
     "decompose_concat.mlir"
     "demote_matmul_inputs.mlir"
     "fold_transposes.mlir"
+    "push_down_transposes.mlir"
     "remove_zero_extent_tensors.mlir"
-    "sink_transposes.mlir"
     "swap_matmul_operands.mlir"
   TOOLS
     FileCheck
=== GlobalOptimization/test/sink_transposes.mlir -> GlobalOptimization/test/push_down_transposes.mlir
"""),
    )


def test_add_pass():
    check_patch(
        sample_project(),
        "add-pass TidyUp --to GlobalOpt --after SinkTransposes",
        snapshot("""\
=== GlobalOptimization/BUILD.bazel
         "RemoveZeroExtentTensors.cpp",
         "SinkTransposes.cpp",
         "SwapMatmulOperands.cpp",
+        "TidyUp.cpp",
         "Utils.cpp",
     ],
     hdrs = [
=== GlobalOptimization/CMakeLists.txt
     "RemoveZeroExtentTensors.cpp"
     "SinkTransposes.cpp"
     "SwapMatmulOperands.cpp"
+    "TidyUp.cpp"
     "Utils.cpp"
   DEPS
     ::PassHeaders
=== GlobalOptimization/Passes.cpp
     break;
   }

-  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);
+  FunctionLikeNest(mainPassManager)
+      .addPass(createSinkTransposesPass)
+      .addPass(createTidyUpPass);

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
=== GlobalOptimization/Passes.td
   let summary = "Computes A * B as the transpose of B' * A'.";
 }

+def TidyUpPass :
+    Pass<"iree-global-opt-tidy-up", ""> {
+  let summary = "Tidy up.";
+}
+
 #endif // IREE_COMPILER_GLOBALOPTIMIZATION_PASSES_TD_
=== GlobalOptimization/TidyUp.cpp (new)
+#include "iree/compiler/GlobalOptimization/Passes.h"
+
+namespace mlir::iree_compiler::GlobalOptimization {
+
+#define GEN_PASS_DEF_TIDYUPPASS
+#include "iree/compiler/GlobalOptimization/Passes.h.inc"
+
+namespace {
+
+struct TidyUpPass final : impl::TidyUpPassBase<TidyUpPass> {
+  void runOnOperation() override {
+    // TODO: Transform getOperation().
+  }
+};
+
+} // namespace
+
+} // namespace mlir::iree_compiler::GlobalOptimization
=== GlobalOptimization/test/BUILD.bazel
             "remove_zero_extent_tensors.mlir",
             "sink_transposes.mlir",
             "swap_matmul_operands.mlir",
+            "tidy_up.mlir",
         ],
         include = ["*.mlir"],
     ),
=== GlobalOptimization/test/CMakeLists.txt
     "remove_zero_extent_tensors.mlir"
     "sink_transposes.mlir"
     "swap_matmul_operands.mlir"
+    "tidy_up.mlir"
   TOOLS
     FileCheck
     iree-opt
=== GlobalOptimization/test/tidy_up.mlir (new)
+// RUN: iree-opt --iree-global-opt-tidy-up %s | FileCheck %s
+
+// CHECK-LABEL: module @empty
+module @empty {
+}
"""),
    )


def test_remove_pass():
    check_patch(
        sample_project(),
        "remove-pass FoldTransposes",
        snapshot("""\
=== GlobalOptimization/FoldTransposes.cpp (deleted)
=== GlobalOptimization/test/fold_transposes.mlir (deleted)
=== GlobalOptimization/BUILD.bazel
     srcs = [
         "DecomposeConcat.cpp",
         "DemoteMatmulInputs.cpp",
-        "FoldTransposes.cpp",
         "Passes.cpp",
         "RemoveZeroExtentTensors.cpp",
         "SinkTransposes.cpp",
=== GlobalOptimization/CMakeLists.txt
   SRCS
     "DecomposeConcat.cpp"
     "DemoteMatmulInputs.cpp"
-    "FoldTransposes.cpp"
     "Passes.cpp"
     "RemoveZeroExtentTensors.cpp"
     "SinkTransposes.cpp"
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
=== GlobalOptimization/Passes.td
   ];
 }

-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
-
 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
   let summary = "Replaces operands that hold no elements with empty matrices.";
=== GlobalOptimization/test/BUILD.bazel
         [
             "decompose_concat.mlir",
             "demote_matmul_inputs.mlir",
-            "fold_transposes.mlir",
             "remove_zero_extent_tensors.mlir",
             "sink_transposes.mlir",
             "swap_matmul_operands.mlir",
=== GlobalOptimization/test/CMakeLists.txt
   SRCS
     "decompose_concat.mlir"
     "demote_matmul_inputs.mlir"
-    "fold_transposes.mlir"
     "remove_zero_extent_tensors.mlir"
     "sink_transposes.mlir"
     "swap_matmul_operands.mlir"
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
"""),
    )


def test_split():
    request = "split iree-dispatch-creation-pipeline --through DropIdentityConverts --into Preparation"
    check_patch(
        sample_project(),
        request,
        snapshot("""\
=== DispatchCreation/BUILD.bazel
     name = "DispatchCreation",
     srcs = [
         "CloneProducersIntoDispatchRegions.cpp",
-        "DropIdentityConverts.cpp",
         "FoldUnitExtentDims.cpp",
         "FormDispatchRegions.cpp",
         "FusionUtils.cpp",
=== DispatchCreation/CMakeLists.txt
     "Passes.h"
   SRCS
     "CloneProducersIntoDispatchRegions.cpp"
-    "DropIdentityConverts.cpp"
     "FoldUnitExtentDims.cpp"
     "FormDispatchRegions.cpp"
     "FusionUtils.cpp"
=== DispatchCreation/FoldUnitExtentDims.cpp

 namespace mlir::iree_compiler::DispatchCreation {

-#define GEN_PASS_DEF_FOLDUNITEXTENTDIMSPASS
 #define GEN_PASS_DEF_FOLDUNITEXTENTDIMSFORFUNCPASS
 #include "iree/compiler/DispatchCreation/Passes.h.inc"

@@

 namespace {

-struct FoldUnitExtentDimsPass
-    : impl::FoldUnitExtentDimsPassBase<FoldUnitExtentDimsPass> {
-  void runOnOperation() override { foldUnitTransposes(getOperation()); }
-};
-
 struct FoldUnitExtentDimsForFuncPass
     : impl::FoldUnitExtentDimsForFuncPassBase<FoldUnitExtentDimsForFuncPass> {
   void runOnOperation() override { foldUnitTransposes(getOperation()); }
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
-  passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());
-
-  OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
-  functionPassManager.addPass(
-      DispatchCreation::createDropIdentityConvertsPass());
   addCleanupPatterns(passManager);

   addDispatchRegionCreationPasses(passManager,
=== DispatchCreation/Passes.td
   let summary = "Repeats cheap ops inside each dispatch region that uses them.";
 }

-def DropIdentityConvertsPass :
-    InterfacePass<"iree-dispatch-creation-drop-identity-converts", "mlir::FunctionOpInterface"> {
-  let summary = "Removes converts to the type that the input already has.";
-}
-
 def FoldUnitExtentDimsForFuncPass :
     InterfacePass<"iree-dispatch-creation-fold-unit-extent-dims-for-func", "mlir::FunctionOpInterface"> {
   let summary = "Removes transposes of 1x1 matrices from a function.";
-}
-
-def FoldUnitExtentDimsPass :
-    Pass<"iree-dispatch-creation-fold-unit-extent-dims", "mlir::ModuleOp"> {
-  let summary = "Removes transposes of 1x1 matrices from a module.";
 }

 def FormDispatchRegionsPass :
=== DispatchCreation/test/BUILD.bazel
         # keep sorted
         [
             "clone_producers_into_dispatch_regions.mlir",
-            "drop_identity_converts.mlir",
             "fold_unit_dims.mlir",
             "form_dispatch_regions.mlir",
             "pipeline_tests.mlir",
=== DispatchCreation/test/CMakeLists.txt
     lit
   SRCS
     "clone_producers_into_dispatch_regions.mlir"
-    "drop_identity_converts.mlir"
     "fold_unit_dims.mlir"
     "form_dispatch_regions.mlir"
     "pipeline_tests.mlir"
=== DispatchCreation/test/fold_unit_dims.mlir
-// RUN: iree-opt --iree-dispatch-creation-fold-unit-extent-dims %s | FileCheck %s
+// RUN: iree-opt --iree-preparation-fold-unit-extent-dims %s | FileCheck %s
 // RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-dispatch-creation-fold-unit-extent-dims-for-func))" %s | FileCheck %s

 // CHECK-LABEL: @scalar
=== DispatchCreation/test/pipeline_tests.mlir
-// RUN: iree-opt --iree-dispatch-creation-pipeline %s | FileCheck %s
+// RUN: iree-opt --iree-preparation-pipeline --iree-dispatch-creation-pipeline %s | FileCheck %s

 // CHECK-LABEL: @widened_square
 // CHECK-NEXT:  flow.dispatch.region
=== Pipelines/BUILD.bazel
         "//compiler/src/iree/compiler/Dialect/Flow/Transforms",
         "//compiler/src/iree/compiler/DispatchCreation",
         "//compiler/src/iree/compiler/GlobalOptimization",
+        "//compiler/src/iree/compiler/Preparation",
         "@llvm-project//llvm:Support",
         "@llvm-project//mlir:Pass",
     ],
=== Pipelines/CMakeLists.txt
     iree::compiler::Dialect::Flow::Transforms
     iree::compiler::DispatchCreation
     iree::compiler::GlobalOptimization
+    iree::compiler::Preparation
   PUBLIC
 )

=== Pipelines/Pipelines.cpp
 #include "iree/compiler/Dialect/Flow/Transforms/Passes.h"
 #include "iree/compiler/DispatchCreation/Passes.h"
 #include "iree/compiler/GlobalOptimization/Passes.h"
+#include "iree/compiler/Preparation/Passes.h"
 #include "llvm/Support/CommandLine.h"
 #include "mlir/Pass/Pass.h"

@@
                                                             globalOptions);
   }

+  Preparation::buildPreparationPassPipeline(passManager);
+
   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = clOptLevel >= 2;
   DispatchCreation::buildDispatchCreationPassPipeline(passManager,
=== Preparation/BUILD.bazel (new)
+load("//build_tools/bazel:build_defs.oss.bzl", "iree_compiler_cc_library", "iree_gentbl_cc_library")
+
+package(
+    default_visibility = ["//visibility:public"],
+    features = ["layering_check"],
+)
+
+iree_gentbl_cc_library(
+    name = "PassesIncGen",
+    tbl_outs = [
+        (
+            ["--gen-pass-decls"],
+            "Passes.h.inc",
+        ),
+    ],
+    tblgen = "@llvm-project//mlir:mlir-tblgen",
+    td_file = "Passes.td",
+    deps = [
+        "@llvm-project//mlir:PassBaseTdFiles",
+    ],
+)
+
+iree_compiler_cc_library(
+    name = "Preparation",
+    srcs = [
+        "DropIdentityConverts.cpp",
+        "FoldUnitExtentDims.cpp",
+        "Passes.cpp",
+    ],
+    hdrs = [
+        "Passes.h",
+        "Passes.h.inc",
+    ],
+    deps = [
+        ":PassesIncGen",
+        "//compiler/src/iree/compiler/Dialect/LinalgExt/IR",
+        "@llvm-project//mlir:FuncDialect",
+        "@llvm-project//mlir:FunctionInterfaces",
+        "@llvm-project//mlir:IR",
+        "@llvm-project//mlir:Pass",
+    ],
+)
=== Preparation/CMakeLists.txt (new)
+# Autogenerated by build_tools/bazel_to_cmake/bazel_to_cmake.py from
+# compiler/src/iree/compiler/Preparation/BUILD.bazel
+
+iree_add_all_subdirs()
+
+iree_tablegen_library(
+  NAME
+    PassesIncGen
+  TD_FILE
+    "Passes.td"
+  OUTS
+    --gen-pass-decls Passes.h.inc
+)
+
+iree_cc_library(
+  NAME
+    Preparation
+  HDRS
+    "Passes.h"
+    "Passes.h.inc"
+  SRCS
+    "DropIdentityConverts.cpp"
+    "FoldUnitExtentDims.cpp"
+    "Passes.cpp"
+  DEPS
+    ::PassesIncGen
+    MLIRFuncDialect
+    MLIRFunctionInterfaces
+    MLIRIR
+    MLIRPass
+    iree::compiler::Dialect::LinalgExt::IR
+  PUBLIC
+)
+
+### BAZEL_TO_CMAKE_PRESERVES_ALL_CONTENT_BELOW_THIS_LINE ###
=== DispatchCreation/DropIdentityConverts.cpp -> Preparation/DropIdentityConverts.cpp
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
-#include "iree/compiler/DispatchCreation/FusionUtils.h"
-#include "iree/compiler/DispatchCreation/Passes.h"
+#include "iree/compiler/Preparation/Passes.h"
+#include "mlir/Interfaces/FunctionInterfaces.h"

-namespace mlir::iree_compiler::DispatchCreation {
+namespace mlir::iree_compiler::Preparation {

 #define GEN_PASS_DEF_DROPIDENTITYCONVERTSPASS
-#include "iree/compiler/DispatchCreation/Passes.h.inc"
+#include "iree/compiler/Preparation/Passes.h.inc"

 namespace {

 struct DropIdentityConvertsPass
-    : DispatchCreation::impl::DropIdentityConvertsPassBase<
-          DropIdentityConvertsPass> {
+    : impl::DropIdentityConvertsPassBase<DropIdentityConvertsPass> {
   void runOnOperation() override {
     getOperation()->walk([](IREE::LinalgExt::ConvertOp convert) {
       if (convert.getInput().getType() == convert.getType()) {
@@

 } // namespace

-} // namespace mlir::iree_compiler::DispatchCreation
+} // namespace mlir::iree_compiler::Preparation
=== Preparation/FoldUnitExtentDims.cpp (new)
+#include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
+#include "iree/compiler/Preparation/Passes.h"
+#include "mlir/IR/BuiltinOps.h"
+
+namespace mlir::iree_compiler::Preparation {
+
+#define GEN_PASS_DEF_FOLDUNITEXTENTDIMSPASS
+#include "iree/compiler/Preparation/Passes.h.inc"
+
+static bool isOneByOne(Type type) {
+  return llvm::all_of(cast<ShapedType>(type).getShape(),
+                      [](int64_t extent) { return extent == 1; });
+}
+
+static void foldUnitTransposes(Operation *root) {
+  root->walk([](IREE::LinalgExt::TransposeOp transpose) {
+    if (isOneByOne(transpose.getType())) {
+      transpose.getResult().replaceAllUsesWith(transpose.getInput());
+      transpose.erase();
+    }
+  });
+}
+
+namespace {
+
+struct FoldUnitExtentDimsPass
+    : impl::FoldUnitExtentDimsPassBase<FoldUnitExtentDimsPass> {
+  void runOnOperation() override { foldUnitTransposes(getOperation()); }
+};
+
+} // namespace
+
+} // namespace mlir::iree_compiler::Preparation
=== Preparation/Passes.cpp (new)
+#include "iree/compiler/Preparation/Passes.h"
+
+#include "mlir/Dialect/Func/IR/FuncOps.h"
+
+namespace mlir::iree_compiler::Preparation {
+
+void buildPreparationPassPipeline(OpPassManager &passManager) {
+  passManager.addPass(createFoldUnitExtentDimsPass());
+
+  OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
+  functionPassManager.addPass(createDropIdentityConvertsPass());
+}
+
+namespace {
+#define GEN_PASS_REGISTRATION
+#include "iree/compiler/Preparation/Passes.h.inc"
+} // namespace
+
+void registerPreparationPasses() {
+  registerPasses();
+
+  PassPipelineRegistration<> pipeline(
+      "iree-preparation-pipeline", "Runs the passes of Preparation",
+      [](OpPassManager &passManager) {
+        buildPreparationPassPipeline(passManager);
+      });
+}
+
+} // namespace mlir::iree_compiler::Preparation
=== Preparation/Passes.h (new)
+#ifndef IREE_COMPILER_PREPARATION_PASSES_H_
+#define IREE_COMPILER_PREPARATION_PASSES_H_
+
+#include "mlir/Pass/Pass.h"
+#include "mlir/Pass/PassManager.h"
+
+namespace mlir::iree_compiler::Preparation {
+
+#define GEN_PASS_DECL
+#include "iree/compiler/Preparation/Passes.h.inc"
+
+// Adds the passes of this stage, in their order.
+void buildPreparationPassPipeline(OpPassManager &passManager);
+
+void registerPreparationPasses();
+
+} // namespace mlir::iree_compiler::Preparation
+
+#endif // IREE_COMPILER_PREPARATION_PASSES_H_
=== Preparation/Passes.td (new)
+#ifndef IREE_COMPILER_PREPARATION_PASSES_TD_
+#define IREE_COMPILER_PREPARATION_PASSES_TD_
+
+include "mlir/Pass/PassBase.td"
+
+def DropIdentityConvertsPass :
+    InterfacePass<"iree-preparation-drop-identity-converts", "mlir::FunctionOpInterface"> {
+  let summary = "Removes converts to the type that the input already has.";
+}
+
+def FoldUnitExtentDimsPass :
+    Pass<"iree-preparation-fold-unit-extent-dims", "mlir::ModuleOp"> {
+  let summary = "Removes transposes of 1x1 matrices from a module.";
+}
+
+#endif // IREE_COMPILER_PREPARATION_PASSES_TD_
=== Preparation/test/BUILD.bazel (new)
+load("//build_tools/bazel:enforce_glob.bzl", "enforce_glob")
+load("//build_tools/bazel:iree_lit_test.bzl", "iree_lit_test_suite")
+
+package(
+    features = ["layering_check"],
+)
+
+iree_lit_test_suite(
+    name = "lit",
+    srcs = enforce_glob(
+        # keep sorted
+        ["drop_identity_converts.mlir"],
+        include = ["*.mlir"],
+    ),
+    cfg = "//compiler:lit.cfg.py",
+    tools = [
+        "//tools:iree-opt",
+        "@llvm-project//llvm:FileCheck",
+    ],
+)
=== Preparation/test/CMakeLists.txt (new)
+# Autogenerated by build_tools/bazel_to_cmake/bazel_to_cmake.py from
+# compiler/src/iree/compiler/Preparation/test/BUILD.bazel
+
+iree_add_all_subdirs()
+
+iree_lit_test_suite(
+  NAME
+    lit
+  SRCS
+    "drop_identity_converts.mlir"
+  TOOLS
+    FileCheck
+    iree-opt
+)
+
+### BAZEL_TO_CMAKE_PRESERVES_ALL_CONTENT_BELOW_THIS_LINE ###
=== DispatchCreation/test/drop_identity_converts.mlir -> Preparation/test/drop_identity_converts.mlir
-// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-dispatch-creation-drop-identity-converts))" %s | FileCheck %s
+// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-preparation-drop-identity-converts))" %s | FileCheck %s

 // CHECK-LABEL: @identity
 // CHECK-NEXT:  return %arg0
=== Tools/BUILD.bazel
         "//compiler/src/iree/compiler/DispatchCreation",
         "//compiler/src/iree/compiler/GlobalOptimization",
         "//compiler/src/iree/compiler/Pipelines",
+        "//compiler/src/iree/compiler/Preparation",
     ],
 )
=== Tools/CMakeLists.txt
     iree::compiler::DispatchCreation
     iree::compiler::GlobalOptimization
     iree::compiler::Pipelines
+    iree::compiler::Preparation
   PUBLIC
 )

=== Tools/init_iree_passes.h
 #include "iree/compiler/DispatchCreation/Passes.h"
 #include "iree/compiler/GlobalOptimization/Passes.h"
 #include "iree/compiler/Pipelines/Pipelines.h"
+#include "iree/compiler/Preparation/Passes.h"

 namespace mlir::iree_compiler {

@@
   GlobalOptimization::registerGlobalOptimizationPipeline();
   DispatchCreation::registerDispatchCreationPasses();
   DispatchCreation::registerDispatchCreationPipelines();
+  Preparation::registerPreparationPasses();
   IREE::Flow::registerFlowPasses();
   IREE::LinalgExt::registerLinalgExtPasses();
   IREE::Util::registerUtilPasses();
warning: foldUnitTransposes and isOneByOne: copied, since code that stays in DispatchCreation/FoldUnitExtentDims.cpp needs the same private code
warning: left for you: add the new directory to .github/CODEOWNERS
warning: left for you: add its passes to the website's reference pages (docs/website/mkdocs.yml and generate_extra_files.sh)
warning: left for you: name the new stage in planner.toml, with the layer rules that it should keep to
"""),
    )


def test_drop_include():
    request = "drop-include DispatchCreation/FusionUtils.h --from DispatchCreation/DropIdentityConverts.cpp"
    check_patch(
        sample_project(),
        request,
        snapshot("""\
=== DispatchCreation/DropIdentityConverts.cpp
 #include "iree/compiler/Dialect/LinalgExt/IR/LinalgExtOps.h"
-#include "iree/compiler/DispatchCreation/FusionUtils.h"
 #include "iree/compiler/DispatchCreation/Passes.h"

 namespace mlir::iree_compiler::DispatchCreation {
"""),
    )


def test_drop_dep():
    build = "~/GlobalOptimization/BUILD.bazel"
    tree = sample_with(
        build,
        (
            '        "@llvm-project//llvm:Support",',
            f'        "//{ROOT}/Dialect/Util/Transforms",\n        "@llvm-project//llvm:Support",',
        ),
    )
    check_patch(
        tree,
        "drop-dep Dialect/Util/Transforms --from GlobalOptimization",
        snapshot("""\
=== GlobalOptimization/BUILD.bazel
         "//compiler/src/iree/compiler/Dialect/LinalgExt/Utils",
         "//compiler/src/iree/compiler/DispatchCreation",
         "//compiler/src/iree/compiler/Utils",
-        "//compiler/src/iree/compiler/Dialect/Util/Transforms",
         "@llvm-project//llvm:Support",
         "@llvm-project//mlir:FuncDialect",
         "@llvm-project//mlir:FunctionInterfaces",
"""),
    )
