"""Whole patches in a tree without a profile, whose habits are learned from the neighbours."""

import re

import pytest
from inline_snapshot import snapshot

from tests.library_sample import FILES, library_project
from tests.refactor.patches import check_patch, check_refusal, plan_of


def test_a_new_pass_has_a_factory_written_by_hand_as_its_neighbours_do():
    check_patch(
        library_project(),
        "add-pass CountWires --to lib/Cleanup --summary Counts --after DropNotes",
        snapshot("""\
=== include/wave/Cleanup/Passes.h
 std::unique_ptr<mlir::Pass> createDropNotesPass();
 std::unique_ptr<mlir::Pass> createFoldWiresPass();
 std::unique_ptr<mlir::Pass> createSortPortsPass();
+std::unique_ptr<mlir::Pass> createCountWiresPass();

 #define GEN_PASS_REGISTRATION
 #include "wave/Cleanup/Passes.h.inc"
=== include/wave/Cleanup/Passes.td
 include "mlir/Pass/PassBase.td"
+
+def CountWires : Pass<"count-wires"> {
+  let summary = "Counts";
+  let constructor = "wave::createCountWiresPass()";
+}

 def DropNotes : Pass<"drop-notes", "mlir::ModuleOp"> {
   let summary = "Marks the module";
=== lib/Cleanup/CMakeLists.txt
 add_wave_library(WaveCleanup
+  CountWires.cpp
   DropNotes.cpp
   FoldWires.cpp
   SortPorts.cpp
=== lib/Cleanup/CountWires.cpp (new)
+#include "wave/Cleanup/Passes.h"
+
+namespace wave {
+#define GEN_PASS_DEF_COUNTWIRES
+#include "wave/Cleanup/Passes.h.inc"
+} // namespace wave
+
+namespace {
+
+struct CountWiresPass final : wave::impl::CountWiresBase<CountWiresPass> {
+  void runOnOperation() override {
+    // TODO: Transform getOperation().
+  }
+};
+
+} // namespace
+
+std::unique_ptr<mlir::Pass> wave::createCountWiresPass() {
+  return std::make_unique<CountWiresPass>();
+}
=== lib/Pipelines/Pipelines.cpp

 static void buildCompilePipeline(OpPassManager &pm) {
   pm.addPass(createDropNotesPass());
+  pm.addPass(createCountWiresPass());
   pm.addPass(createSortPortsPass());
   pm.addPass(createLowerClocksPass());
   pm.addPass(createLowerResetsPass());
=== test/Cleanup/count-wires.mlir (new)
+// RUN: wave-opt --count-wires %s | FileCheck %s
+
+// CHECK-LABEL: module @empty
+module @empty {
+}
"""),
    )


def test_a_new_component_is_made_like_a_neighbour_and_the_flag_keeps_its_verb():
    check_patch(
        library_project(),
        "move-pass LowerResets --to lib/Resets --create",
        snapshot("""\
=== include/wave/CMakeLists.txt
 add_subdirectory(Cleanup)
 add_subdirectory(Lowering)
+add_subdirectory(Resets)
=== include/wave/InitAllPasses.h
 #include "wave/Cleanup/Passes.h"
 #include "wave/Lowering/Passes.h"
 #include "wave/Pipelines/Pipelines.h"
+#include "wave/Resets/Passes.h"

 namespace wave {

 inline void registerAllPasses() {
   registerCleanupPasses();
   registerLoweringPasses();
+  registerResetsPasses();
   registerPipelines();
 }

=== include/wave/Lowering/Passes.h
 namespace wave {

 std::unique_ptr<mlir::Pass> createLowerClocksPass();
-std::unique_ptr<mlir::Pass> createLowerResetsPass();

 #define GEN_PASS_REGISTRATION
 #include "wave/Lowering/Passes.h.inc"
=== include/wave/Lowering/Passes.td
   let summary = "Marks the module";
   let constructor = "wave::createLowerClocksPass()";
 }
-
-def LowerResets : Pass<"lower-resets", "mlir::ModuleOp"> {
-  let summary = "Marks the module";
-  let constructor = "wave::createLowerResetsPass()";
-}
=== include/wave/Resets/CMakeLists.txt (new)
+set(LLVM_TARGET_DEFINITIONS Passes.td)
+mlir_tablegen(Passes.h.inc -gen-pass-decls -name Resets)
+add_public_tablegen_target(WaveResetsIncGen)
=== include/wave/Resets/Passes.h (new)
+#ifndef WAVE_RESETS_PASSES_H
+#define WAVE_RESETS_PASSES_H
+
+#include "mlir/Pass/Pass.h"
+
+namespace wave {
+
+std::unique_ptr<mlir::Pass> createLowerResetsPass();
+
+#define GEN_PASS_DECL
+#include "wave/Resets/Passes.h.inc"
+
+#define GEN_PASS_REGISTRATION
+#include "wave/Resets/Passes.h.inc"
+
+} // namespace wave
+
+#endif // WAVE_RESETS_PASSES_H
=== include/wave/Resets/Passes.td (new)
+#ifndef WAVE_RESETS_PASSES_TD_
+#define WAVE_RESETS_PASSES_TD_
+
+include "mlir/Pass/PassBase.td"
+
+def LowerResets : Pass<"lower-resets", "mlir::ModuleOp"> {
+  let summary = "Marks the module";
+  let constructor = "wave::createLowerResetsPass()";
+}
+
+#endif // WAVE_RESETS_PASSES_TD_
=== lib/CMakeLists.txt
 add_subdirectory(Cleanup)
 add_subdirectory(Lowering)
 add_subdirectory(Pipelines)
+add_subdirectory(Resets)
 add_subdirectory(Support)
=== lib/Lowering/CMakeLists.txt
 add_wave_library(WaveLowering
   LowerClocks.cpp
-  LowerResets.cpp

   DEPENDS
   WaveLoweringIncGen
=== lib/Pipelines/CMakeLists.txt
   MLIRPass
   WaveCleanup
   WaveLowering
+  WaveResets
 )
=== lib/Pipelines/Pipelines.cpp
 #include "mlir/Pass/PassRegistry.h"
 #include "wave/Cleanup/Passes.h"
 #include "wave/Lowering/Passes.h"
+#include "wave/Resets/Passes.h"

 using namespace mlir;
 using namespace wave;
=== lib/Resets/CMakeLists.txt (new)
+add_wave_library(WaveResets
+  LowerResets.cpp
+  DEPENDS
+  WaveResetsIncGen
+
+  LINK_LIBS PUBLIC
+  MLIRIR
+  MLIRPass
+  WaveSupport
+)
=== lib/Lowering/LowerResets.cpp -> lib/Resets/LowerResets.cpp
-#include "wave/Lowering/Passes.h"
+#include "mlir/IR/BuiltinOps.h"
+#include "wave/Resets/Passes.h"
 #include "wave/Support/Marks.h"

 namespace wave {
 #define GEN_PASS_DEF_LOWERRESETS
-#include "wave/Lowering/Passes.h.inc"
+#include "wave/Resets/Passes.h.inc"
 } // namespace wave

 using namespace mlir;
=== test/Lowering/lower-resets.mlir -> test/Resets/lower-resets.mlir
=== tools/wave-opt/CMakeLists.txt
   WaveCleanup
   WaveLowering
   WavePipelines
+  WaveResets
 )
"""),
    )


def test_a_split_names_mlir_s_types_from_outside_its_namespace():
    check_patch(
        library_project(),
        "split compile --through SortPorts --into lib/Early",
        snapshot("""\
=== include/wave/Early/CMakeLists.txt (new)
+set(LLVM_TARGET_DEFINITIONS Passes.td)
+mlir_tablegen(Passes.h.inc -gen-pass-decls -name Early)
+add_public_tablegen_target(WaveEarlyIncGen)
=== include/wave/Early/Passes.h (new)
+#ifndef WAVE_EARLY_PASSES_H
+#define WAVE_EARLY_PASSES_H
+
+#include "mlir/Pass/Pass.h"
+#include "mlir/Pass/PassManager.h"
+
+namespace wave {
+
+#define GEN_PASS_DECL
+#include "wave/Early/Passes.h.inc"
+
+// Adds the passes of this stage, in their order.
+void buildEarlyPassPipeline(mlir::OpPassManager &pm);
+
+void registerAllEarlyPasses();
+
+} // namespace wave
+
+#endif // WAVE_EARLY_PASSES_H
=== include/wave/Early/Passes.td (new)
+#ifndef WAVE_EARLY_PASSES_TD_
+#define WAVE_EARLY_PASSES_TD_
+
+include "mlir/Pass/PassBase.td"
+
+#endif // WAVE_EARLY_PASSES_TD_
=== lib/Early/CMakeLists.txt (new)
+add_wave_library(WaveEarly
+  Passes.cpp
+  DEPENDS
+  WaveEarlyIncGen
+
+  LINK_LIBS PUBLIC
+  MLIRPass
+  WaveCleanup
+)
=== lib/Early/Passes.cpp (new)
+#include "wave/Early/Passes.h"
+
+#include "wave/Cleanup/Passes.h"
+
+using namespace mlir;
+
+namespace wave {
+
+void buildEarlyPassPipeline(OpPassManager &pm) {
+  pm.addPass(createDropNotesPass());
+  pm.addPass(createSortPortsPass());
+}
+
+namespace {
+#define GEN_PASS_REGISTRATION
+#include "wave/Early/Passes.h.inc"
+} // namespace
+
+void registerAllEarlyPasses() {
+  registerEarlyPasses();
+
+  PassPipelineRegistration<> pipeline(
+      "early-pipeline", "Runs the passes of lib/Early",
+      [](OpPassManager &passManager) { buildEarlyPassPipeline(passManager); });
+}
+
+} // namespace wave
=== test/Early/pipeline-tests.mlir (new)
+// RUN: wave-opt --early-pipeline %s | FileCheck %s
+
+// CHECK-LABEL: module @empty
+module @empty {
+}
=== test/Pipelines/compile.mlir
-// RUN: wave-opt --compile %s | FileCheck %s
+// RUN: wave-opt --early-pipeline --compile %s | FileCheck %s

 // CHECK: wave.LowerClocks
 module {}
warning: lib/Early has no pass of its own: it only runs those of other components
warning: left for you: name the new stage in planner.toml, with the layer rules that it should keep to
"""),
        only="Early|test/",
    )


def test_a_move_that_makes_a_cmake_cycle_is_refused():
    source = "lib/Lowering/LowerClocks.cpp"
    user = FILES[source].replace(b'#include "wave/Support', b'#include "wave/Cleanup/Passes.h"\n#include "wave/Support')
    user += b"std::unique_ptr<Pass> prepare() { return createDropNotesPass(); }\n"
    other = FILES["lib/Cleanup/FoldWires.cpp"] + b"std::unique_ptr<Pass> first() { return createSortPortsPass(); }\n"
    links = FILES["lib/Lowering/CMakeLists.txt"].replace(b"  WaveSupport", b"  WaveCleanup\n  WaveSupport")
    tree = library_project({source: user, "lib/Cleanup/FoldWires.cpp": other, "lib/Lowering/CMakeLists.txt": links})
    check_refusal(
        tree,
        "move-pass SortPorts --to lib/Lowering",
        snapshot("""\
cycle: lib/Cleanup would depend on include/wave/Lowering, which makes a cycle: it needs createSortPortsPass
lib/Cleanup/FoldWires.cpp:24: uses createSortPortsPass, so lib/Cleanup/FoldWires.cpp would include include/wave/Lowering/Passes.h
after the move, lib/Cleanup:WaveCleanup would depend on lib/Lowering:WaveLowering
lib/Lowering/CMakeLists.txt:10: lib/Lowering:WaveLowering depends on lib/Cleanup:WaveCleanup
lib/Lowering/LowerClocks.cpp:2: includes wave/Cleanup/Passes.h
$ planner move-pass SortPorts fold-wires --to lib/Lowering
"""),
    )


DIALECT = """
//- include/wave/IR/WaveOps.td
def Wave_Dialect : Dialect { let name = "wv"; let cppNamespace = "::wave::wv"; }
def WireOp : Op<Wave_Dialect, "wire">;
//- include/wave/IR/WaveOps.h
#define GET_OP_CLASSES
#include "wave/IR/WaveOps.h.inc"
//- lib/IR/WaveOps.cpp
#include "wave/IR/WaveOps.h"
//- lib/IR/CMakeLists.txt
add_wave_library(WaveIR WaveOps.cpp)
"""


@pytest.mark.parametrize(
    ("rule", "use", "is_dropped"),
    [
        ("add_wave_dialect(WaveOps wv)", "using namespace wv;\nstatic WireOp last;", False),
        ("add_wave_dialect(WaveOps wv)", "", True),
        ("generate_somehow(WaveOps)", "using namespace wv;\nstatic WireOp last;", False),
    ],
)
def test_the_include_of_generated_ops_is_dropped_only_if_they_are_known_and_unused(rule, use, is_dropped):
    source, include = "lib/Cleanup/FoldWires.cpp", '#include "wave/IR/WaveOps.h"\n'
    files = {source: f"{include}{FILES[source].decode()}{use}\n", "include/wave/IR/CMakeLists.txt": f"{rule}\n"}
    plan = plan_of(library_project(DIALECT, files), "move-pass FoldWires --to lib/Lowering")
    assert (include.encode() not in plan.changes.written["lib/Lowering/FoldWires.cpp"].after) == is_dropped


def test_the_rule_for_a_deleted_file_of_records_is_deleted_whole():
    alone = plan_of(library_project(), "move-pass LowerResets --to lib/LowerResets --create")
    tree = library_project().with_changes(alone.changes)
    changes = plan_of(tree, "move-pass LowerResets --to lib/Lowering").changes
    assert "include/wave/LowerResets/Passes.td" in changes.removed
    lists = tree.with_changes(changes).files("CMakeLists.txt")
    assert [path for path in lists if b"LowerResetsIncGen" in tree.with_changes(changes).read(path)] == []


def test_generated_patterns_keep_what_the_deleted_header_of_their_pass_included():
    source, lists = "lib/Cleanup/FoldWires.cpp", "lib/Cleanup/CMakeLists.txt"
    ops, arith = '#include "wave/IR/WaveOps.h"\n', '#include "mlir/Dialect/Arith/IR/Arith.h"\n'
    passes, declared = "include/wave/Cleanup/Passes.h", "std::unique_ptr<mlir::Pass> createFoldWiresPass();\n"
    own = '#include "wave/Cleanup/FoldWires.h"\n'
    rule = "set(LLVM_TARGET_DEFINITIONS Fold.td)\nmlir_tablegen(Fold.inc -gen-rewriters)\n"
    files = {
        passes: FILES[passes].decode().replace(declared, "").replace("#include", f"{own}#include", 1),
        "include/wave/Cleanup/FoldWires.h": f"#pragma once\n{ops}{arith}\nnamespace wave {{\n{declared}}}\n",
        "lib/Cleanup/Fold.td": "def : Pat<(WireOp $x), (Arith_AddIOp $x, $x)>;\n",
        source: f'{own}{FILES[source].decode()}\nnamespace {{\n#include "Fold.inc"\n}}\n',
        lists: f"{rule}add_public_tablegen_target(FoldIncGen)\n{FILES[lists].decode()}",
        "include/wave/IR/CMakeLists.txt": "add_wave_dialect(WaveOps wv)\n",
    }
    changes = plan_of(library_project(DIALECT, files), "move-pass FoldWires --to lib/Lowering").changes
    moved = changes.written["lib/Lowering/FoldWires.cpp"].after.decode()
    assert "include/wave/Cleanup/FoldWires.h" in changes.removed
    assert ops in moved
    assert arith in moved


def _edited(path, old, new):
    text = FILES[path].decode()
    assert old in text
    return {path: text.replace(old, new, 1)}


def test_a_private_header_that_moves_with_its_source_is_still_named_from_there():
    private = """
    //- lib/Cleanup/Order.h
    #pragma once
    namespace wave {
    int orderOf(int port);
    } // namespace wave
    //- lib/Cleanup/Order.cpp
    #include "Order.h"
    int wave::orderOf(int port) { return port; }
    //- lib/Support/Limits.h
    #pragma once
    constexpr int kMostPorts = 8;
    //- unittests/LimitsTest.cpp
    #include "lib/Support/Limits.h"
    """
    source = _edited(
        "lib/Cleanup/SortPorts.cpp", '#include "wave/Support', '#include "Order.h"\n#include "wave/Support'
    )
    source = {path: text.replace("if (!isMarked", "if (orderOf(1) && !isMarked") for path, text in source.items()}
    listed = _edited("lib/Cleanup/CMakeLists.txt", "  SortPorts.cpp", "  Order.cpp\n  SortPorts.cpp")
    written = plan_of(library_project(private, source, listed), "move-pass SortPorts --to lib/Lowering").changes.written
    assert written["lib/Lowering/Order.h"].old_path == "lib/Cleanup/Order.h"
    for path in ("lib/Lowering/SortPorts.cpp", "lib/Lowering/Order.cpp"):
        assert b'#include "Order.h"\n' in written[path].after


def test_a_factory_that_takes_the_generated_options_is_declared_below_them():
    options = '  let options = [Option<"first", "first", "bool", "false", "Inputs first">];\n'
    constructor = '  let constructor = "wave::createSortPortsPass()";\n'
    section = '#define GEN_PASS_DECL_SORTPORTS\n#include "wave/Cleanup/Passes.h.inc"\n\n'
    factory = "std::unique_ptr<mlir::Pass> createSortPortsPass(%s);"
    tree = library_project(
        _edited("include/wave/Cleanup/Passes.td", constructor, constructor + options),
        _edited("include/wave/Cleanup/Passes.h", factory % "", section + factory % "SortPortsOptions o = {}"),
        _edited("lib/Cleanup/SortPorts.cpp", "createSortPortsPass()", "createSortPortsPass(SortPortsOptions o)"),
    )
    header = plan_of(tree, "move-pass SortPorts --to lib/Lowering").changes.written["include/wave/Lowering/Passes.h"]
    assert header.after.decode().partition("namespace wave {\n")[2] == snapshot("""\

std::unique_ptr<mlir::Pass> createLowerClocksPass();
std::unique_ptr<mlir::Pass> createLowerResetsPass();

#define GEN_PASS_DECL_SORTPORTS
#include "wave/Lowering/Passes.h.inc"

std::unique_ptr<mlir::Pass> createSortPortsPass(SortPortsOptions o = {});

#define GEN_PASS_REGISTRATION
#include "wave/Lowering/Passes.h.inc"

} // namespace wave

#endif // WAVE_LOWERING_PASSES_H
""")


def test_a_factory_below_its_generated_section_may_change_namespace():
    own_header = """
    //- include/wave/Cleanup/SortPorts.h
    #pragma once
    #include "mlir/Pass/Pass.h"
    namespace wave {
    #define GEN_PASS_DECL_SORTPORTS
    #include "wave/Cleanup/Passes.h.inc"

    std::unique_ptr<mlir::Pass> createSortPortsPass();
    } // namespace wave
    """
    shared = _edited("include/wave/Cleanup/Passes.h", "std::unique_ptr<mlir::Pass> createSortPortsPass();\n", "")
    shared = {p: t.replace('#include "mlir/IR', '#include "SortPorts.h"\n#include "mlir/IR') for p, t in shared.items()}
    nested = {
        path: re.sub(r"namespace wave(?!;)|\bwave(?=::)", r"\g<0>::lowering", text.decode())
        for path, text in FILES.items()
        if "/Lowering/" in path
    }
    written = plan_of(
        library_project(own_header, shared, nested), "move-pass SortPorts --to lib/Lowering"
    ).changes.written
    assert b'"wave::lowering::createSortPortsPass()"' in written["include/wave/Lowering/Passes.td"].after
    assert b"createSortPortsPass();" in written["include/wave/Lowering/Passes.h"].after
