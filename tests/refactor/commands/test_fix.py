"""`check --fix` ends in the same repair and gate as a refactoring."""

from inline_snapshot import snapshot

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._refactor.commands.fix import FIXABLE, fix
from pipeline_planner._refactor.engine import finish
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._rules.run import check
from tests.build_files import call, generated, includes
from tests.refactor.patches import outcome_of
from tests.refactor.reconcile.build.small_tree import BAZEL, SOURCES, USES_LIB, library
from tests.trees import project

NEEDS_DEP = {"~/B/b.cpp": USES_LIB}


def fixed(*fixtures):
    tree = project(SOURCES, BAZEL, *fixtures)
    return outcome_of(lambda: fix(tree, check(tree, FIXABLE)))


def test_whatever_finish_refuses_is_not_fixed(monkeypatch):
    def refuse(_):
        raise Refusal(RefusalKind.BINDING, "a name would change its meaning")

    monkeypatch.setattr(finish, "check_code", refuse)
    assert fixed(NEEDS_DEP) == snapshot(
        "warning: B/b.cpp:1: missing-dep is not fixed. The fix is refused: a name would change its meaning\n"
    )


def test_the_gate_stops_a_fix_that_leaves_cmake_behind(monkeypatch):
    monkeypatch.setattr(BuildEditor, "add_to_mirror", lambda *_: None)
    assert fixed(NEEDS_DEP, {"~/B/CMakeLists.txt": generated(call("B", SRCS="b.cpp", DEPS=""))}) == snapshot(
        "warning: B/b.cpp:1: missing-dep is not fixed. The fix is refused: the build files would be wrong: B would have iree::compiler::Lib in Bazel only\n"
    )


def test_a_fix_that_makes_a_cycle_is_left_and_the_others_are_made():
    unlisted = {"~/Lib/extra.cpp": includes("~/A/a.h"), "~/A/a.h": "", "~/B/more.cpp": ""}
    user = library("A", 'srcs = ["a.cpp", "m.cpp"]', 'hdrs = ["a.h"]', 'deps = ["~/Lib"]')
    assert fixed(NEEDS_DEP, unlisted, user) == snapshot("""\
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "more.cpp",
+    ],
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
warning: Lib/extra.cpp:1: unlisted-file is not fixed. The fix is refused: it would add a dep, which makes a cycle: Lib -> A -> Lib
""")


def test_a_dep_stays_if_a_newly_listed_file_needs_it():
    assert fixed(library("A", 'srcs = ["a.cpp"]', 'deps = ["~/Lib"]')) == snapshot("""\
=== A/BUILD.bazel

 iree_compiler_cc_library(
     name = "A",
-    srcs = ["a.cpp"],
+    srcs = [
+        "a.cpp",
+        "m.cpp",
+    ],
     deps = ["//compiler/src/iree/compiler/Lib"],
 )
warning: A/BUILD.bazel:6: unused-dep is not fixed. The fix is refused: the build files would be wrong: A would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
""")


def lost(code, header=""):
    tree = project({"~/A/Passes.cpp": includes("~/A/Passes.h") + code, "~/A/Passes.h": header})
    return outcome_of(lambda: fix(tree, check(tree, ["lost-passes"])))


def test_a_copy_of_a_pass_manager_becomes_a_reference():
    code = "void build(OpPassManager &pm) {\n  auto inner = pm.nest<FuncOp>();\n  inner.addPass(createCSEPass());\n}\n"
    assert lost(code) == snapshot("""\
=== A/Passes.cpp
 #include "iree/compiler/A/Passes.h"
 void build(OpPassManager &pm) {
-  auto inner = pm.nest<FuncOp>();
+  auto &inner = pm.nest<FuncOp>();
   inner.addPass(createCSEPass());
 }
warning: The passes that are added to inner now run for the first time, and may change the output.
""")


def test_a_parameter_becomes_a_reference_in_every_declaration():
    code = "void add(int n, OpPassManager pm) { pm.addPass(createCSEPass()); }\n"
    code += "void build(OpPassManager &pm) { add(1, pm); }\n"
    assert lost(code, "void add(int n, OpPassManager manager);\n") == snapshot("""\
=== A/Passes.cpp
 #include "iree/compiler/A/Passes.h"
-void add(int n, OpPassManager pm) { pm.addPass(createCSEPass()); }
+void add(int n, OpPassManager &pm) { pm.addPass(createCSEPass()); }
 void build(OpPassManager &pm) { add(1, pm); }
=== A/Passes.h
-void add(int n, OpPassManager manager);
+void add(int n, OpPassManager &manager);
warning: The passes that are added to pm now run for the first time, and may change the output.
""")


def test_a_copy_of_a_const_pass_manager_is_left():
    code = "void build(const OpPassManager &pm) {\n  OpPassManager own = pm;\n  own.addPass(createCSEPass());\n}\n"
    assert lost(code) == snapshot(
        "warning: A/Passes.cpp:3: lost-passes is not fixed. `own` is a copy of a pass manager that is const.\n"
    )
