"""What goes and what stays in a builder when a call is removed or moved."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.planned import sample_with
from tests.sample_tree import sample_project
from tests.trees import path

GLOBAL = "~/GlobalOptimization/Passes.cpp"
CALL = "  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);\n"
HELPER = "static void addCleanupPatterns"
COUNTER = "static int lastId = 0;\nstatic int takeId() { return ++lastId; }\n"
REMOVE, MOVE = "remove-pass SinkTransposes", "move-pass RemoveZeroExtentTensors --to DispatchCreation --relocate"
BUILDERS = "Passes.cpp"


def builder(code, before=""):
    """The sample with `code` in place of the call, where `pm` is the pass manager and `SINK` makes the pass."""
    code = code.replace("SINK", "createSinkTransposesPass()").replace("pm", "mainPassManager")
    lines = "".join(f"  {line}\n" for line in code.strip().splitlines())
    return sample_with(GLOBAL, (CALL, lines), (HELPER, f"{before}\n{HELPER}" if before else HELPER))


def moving(code, before=""):
    """The same for the pass of `MOVE`, which needs no helper and loses its other call."""
    tree = builder(code.replace("SINK", "createRemoveZeroExtentTensorsPass()"), before)
    text = tree.read(path(GLOBAL)).decode()
    return sample_project({GLOBAL: text.replace("      .addPass(createRemoveZeroExtentTensorsPass)\n", "")})


def test_a_capture_goes_with_its_local():
    code = """
bool sinks = clEnableTransposeFolding;
bool cleans = transformOptions.swapMatmuls;
auto add = [sinks, &cleans](OpPassManager &inner) {
  if (sinks)
    inner.addPass(SINK);
  if (cleans)
    inner.addPass(createCSEPass());
};
add(pm);
"""
    check_patch(
        builder(code),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  bool sinks = clEnableTransposeFolding;
   bool cleans = transformOptions.swapMatmuls;
-  auto add = [sinks, &cleans](OpPassManager &inner) {
-    if (sinks)
-      inner.addPass(createSinkTransposesPass());
-    if (cleans)
+  auto add = [&cleans](OpPassManager &inner) {
+    if (cleans) {
       inner.addPass(createCSEPass());
+    }
   };
   add(mainPassManager);

warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_capture_with_an_initialiser_goes():
    code = """
auto add = [&, sinks = transformOptions.swapMatmuls] {
  if (sinks)
    pm.addPass(SINK);
  pm.addPass(createCSEPass());
};
add();
"""
    check_patch(
        builder(code),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  auto add = [&, sinks = transformOptions.swapMatmuls] {
-    if (sinks)
-      mainPassManager.addPass(createSinkTransposesPass());
-    mainPassManager.addPass(createCSEPass());
-  };
+  auto add = [&] { mainPassManager.addPass(createCSEPass()); };
   add();

   // Sinking brings transposes together, and each pair of them cancels.
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_locals_go_with_their_writers_and_the_locals_that_fed_them():
    code = """
int level = 1, kept = 2;
bool sinks = false;
if (level > 0)
  sinks = true;
auto &nested = pm.nest<func::FuncOp>();
if (sinks)
  nested.addPass(SINK);
if (kept)
  pm.addPass(createCSEPass());
"""
    check_patch(
        builder(code),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  int level = 1, kept = 2;
-  bool sinks = false;
-  if (level > 0)
-    sinks = true;
-  auto &nested = mainPassManager.nest<func::FuncOp>();
-  if (sinks)
-    nested.addPass(createSinkTransposesPass());
-  if (kept)
+  int kept = 2;
+  if (kept) {
     mainPassManager.addPass(createCSEPass());
+  }

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_local_that_was_unused_before_stays():
    check_patch(
        builder("int spare = 1;\npm.addPass(SINK);"),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   }

   int spare = 1;
-  mainPassManager.addPass(createSinkTransposesPass());

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_local_whose_initialiser_has_an_effect_is_marked():
    check_patch(
        builder("int id = takeId();\nif (id)\n  pm.addPass(SINK);", COUNTER),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  int id = takeId();
-  if (id)
-    mainPassManager.addPass(createSinkTransposesPass());
+  [[maybe_unused]] int id = takeId();

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: GlobalOptimization/Passes.cpp:61: nothing reads id any more; it stays, since `takeId()` may have another effect
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_local_that_only_some_builds_read_is_marked():
    code = "bool sinks = clEnableTransposeFolding;\nassert(sinks);\nif (sinks)\n  pm.addPass(SINK);"
    check_patch(
        builder(code),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  bool sinks = clEnableTransposeFolding;
+  [[maybe_unused]] bool sinks = clEnableTransposeFolding;
   assert(sinks);
-  if (sinks)
-    mainPassManager.addPass(createSinkTransposesPass());

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_local_that_a_macro_names_stays():
    code = "bool sinks = clEnableTransposeFolding;\nif (sinks)\n  pm.addPass(SINK);\nCHECK_IT();"
    check_patch(
        builder(code, "#define CHECK_IT() (void)sinks\n"),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   }

   bool sinks = clEnableTransposeFolding;
-  if (sinks)
-    mainPassManager.addPass(createSinkTransposesPass());
   CHECK_IT();

   // Sinking brings transposes together, and each pair of them cancels.
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_guard_with_an_effect_stays():
    check_patch(
        builder("if (takeId() > 1)\n  pm.addPass(SINK);", COUNTER),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     break;
   }

-  if (takeId() > 1)
-    mainPassManager.addPass(createSinkTransposesPass());
+  if (takeId() > 1) {
+  }

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: GlobalOptimization/Passes.cpp:61: an empty block stays, since `takeId()` may have another effect
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_helper_that_only_the_guard_called_goes():
    helper = "static bool wantsSinking() { return clEnableTransposeFolding; }\n"
    check_patch(
        builder("if (wantsSinking())\n  pm.addPass(SINK);", helper),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     llvm::cl::desc("Removes pairs of transposes that cancel."),
     llvm::cl::init(true));

-static bool wantsSinking() { return clEnableTransposeFolding; }
-
 static void addCleanupPatterns(OpPassManager &passManager) {
   FunctionLikeNest(passManager)
       .addPass(mlir::createCanonicalizerPass)
@@
         DemoteMatmulInputsPassOptions{NarrowType::BF16}));
     break;
   }
-
-  if (wantsSinking())
-    mainPassManager.addPass(createSinkTransposesPass());

   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_an_effect_inside_the_call_is_refused():
    code = "FunctionLikeNest(pm).addPredicatedPass(takeId() > 1, createSinkTransposesPass);"
    check_refusal(
        builder(code, COUNTER),
        REMOVE,
        snapshot("""\
call: `takeId()` in the call has another effect; make it a statement of its own first
GlobalOptimization/Passes.cpp:61
"""),
    )


def test_an_inner_if_keeps_the_outer_else_where_it_was():
    code = """
if (clEnableTransposeFolding)
  if (transformOptions.swapMatmuls)
    pm.addPass(createCSEPass());
  else
    pm.addPass(SINK);
else
  pm.addPass(createCanonicalizerPass());
"""
    check_patch(
        builder(code),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   if (clEnableTransposeFolding)
     if (transformOptions.swapMatmuls)
       mainPassManager.addPass(createCSEPass());
-    else
-      mainPassManager.addPass(createSinkTransposesPass());
+    else {
+    }
   else
     mainPassManager.addPass(createCanonicalizerPass());

warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_the_last_label_of_a_switch_keeps_a_statement():
    code = "switch (clPrecision) {\ncase Precision::Low:\n  pm.addPass(createCSEPass());\n  break;\ndefault:\n"
    check_patch(
        builder(code + "  pm.addPass(SINK);\n}"),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
     mainPassManager.addPass(createCSEPass());
     break;
   default:
-    mainPassManager.addPass(createSinkTransposesPass());
+    break;
   }

   // Sinking brings transposes together, and each pair of them cancels.
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_cleanup_stays_if_it_also_ran_without_the_pass():
    code = """
if (clEnableTransposeFolding) {
  if (transformOptions.swapMatmuls) {
    pm.addPass(SINK);
    pm.addPass(createCanonicalizerPass());
  }
  pm.addPass(createCSEPass());
}
if (clPrecision == Precision::Low) {
  FunctionLikeNest(pm)
      .addPredicatedPass(clEnableTransposeFolding, createSinkTransposesPass)
      .addPass(createCSEPass);
}
"""
    check_patch(
        builder(code),
        REMOVE,
        snapshot("""\
=== GlobalOptimization/Passes.cpp
   }

   if (clEnableTransposeFolding) {
-    if (transformOptions.swapMatmuls) {
-      mainPassManager.addPass(createSinkTransposesPass());
-      mainPassManager.addPass(createCanonicalizerPass());
-    }
     mainPassManager.addPass(createCSEPass());
   }
   if (clPrecision == Precision::Low) {
-    FunctionLikeNest(mainPassManager)
-        .addPredicatedPass(clEnableTransposeFolding, createSinkTransposesPass)
-        .addPass(createCSEPass);
+    FunctionLikeNest(mainPassManager).addPass(createCSEPass);
   }

   // Sinking brings transposes together, and each pair of them cancels.
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_moved_call_takes_its_local_and_leaves_no_manager():
    code = "bool sinks = 2 > 1;\nauto &nested = pm.nest<func::FuncOp>();\nif (sinks)\n  nested.addPass(SINK);"
    check_patch(
        moving(code),
        MOVE,
        snapshot("""\
=== DispatchCreation/Passes.cpp

 void buildDispatchCreationPassPipeline(
     OpPassManager &passManager, const TransformOptions &transformOptions) {
+  {
+    bool sinks = 2 > 1;
+    if (sinks) {
+      passManager.nest<func::FuncOp>().addPass(
+          createRemoveZeroExtentTensorsPass());
+    }
+  }
+
   passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());

   OpPassManager &functionPassManager = passManager.nest<func::FuncOp>();
=== GlobalOptimization/Passes.cpp
     break;
   }

-  bool sinks = 2 > 1;
-  auto &nested = mainPassManager.nest<func::FuncOp>();
-  if (sinks)
-    nested.addPass(createRemoveZeroExtentTensorsPass());
-
   // Sinking brings transposes together, and each pair of them cancels.
   if (clEnableTransposeFolding) {
     FunctionLikeNest(mainPassManager)
warning: these tests run a pipeline that changes, so what they expect may change too: DispatchCreation/test/pipeline_tests.mlir and Pipelines/test/end_to_end.mlir
"""),
        BUILDERS,
    )


def test_a_guard_with_an_effect_does_not_move():
    check_refusal(
        moving("if (takeId() > 1)\n  pm.addPass(SINK);", COUNTER),
        MOVE,
        snapshot("""\
call: the call of iree-global-opt-remove-zero-extent-tensors needs `takeId()`, whose other effect cannot move with it
GlobalOptimization/Passes.cpp:60
$ planner move-pass RemoveZeroExtentTensors --to DispatchCreation
"""),
    )


def test_a_call_that_reads_a_capture_does_not_move():
    code = "bool sinks = 2 > 1;\nauto add = [sinks](OpPassManager &inner) {\n  if (sinks)\n    inner.addPass(SINK);\n};"
    check_refusal(
        moving(code + "\nadd(pm);"),
        MOVE,
        snapshot("""\
call: the call of iree-global-opt-remove-zero-extent-tensors reads sinks, a local from outside its lambda
GlobalOptimization/Passes.cpp:59
$ planner move-pass RemoveZeroExtentTensors --to DispatchCreation
"""),
    )
