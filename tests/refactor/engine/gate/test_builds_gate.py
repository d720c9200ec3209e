"""With each repair of build files disabled in turn, the gate refuses what the repair would have mended."""

import pytest
from inline_snapshot import snapshot

from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.gate.builds import check_builds
from pipeline_planner._refactor.reconcile.build import deps, listing, unlisting
from pipeline_planner._refactor.reconcile.build import targets as reconcile_builds
from pipeline_planner._refactor.reconcile.build.cmake_editor import CMakeEditor
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.scaffold import Scaffold
from tests.build_files import build, call, generated, includes, rule
from tests.refactor.patches import outcome_of, plan_of
from tests.refactor.reconcile.build.small_tree import BAZEL, CMAKE, MOVE, USES_LIB, drafted, library
from tests.sample_tree import sample_project

GENERATED = {
    "~/A/CMakeLists.txt": generated(call("A", SRCS="a.cpp m.cpp", DEPS="iree::compiler::Lib")),
    "~/B/CMakeLists.txt": generated(call("B", SRCS="b.cpp", DEPS="")),
}
HAND_WRITTEN = {name: text.partition("\n")[2] for name, text in GENERATED.items()}
NEW_USE = USES_LIB.replace("twice", "doubled")
SOURCES_OF_A = 'srcs = ["a.cpp", "m.cpp"]'


@pytest.fixture
def without(monkeypatch):
    """What comes of a plan without one repair. With it, the plan must be made."""

    def outcome(owner, repair, make_plan, result=None):
        make_plan()
        monkeypatch.setattr(owner, repair, lambda *_, **__: result)
        return outcome_of(make_plan)

    return outcome


def change(*fixtures, moves=MOVE, write=()):
    return lambda: finish(drafted(*fixtures, moves=moves, write=write), "Change")


def request(line):
    return lambda: plan_of(sample_project(), line)


def test_a_moved_file_is_in_no_target(without):
    plan = request("move-pass RemoveZeroExtentTensors --to DispatchCreation")
    assert without(reconcile_builds, "list_files", plan) == snapshot("""\
new-error: the build files would be wrong: no target would have DispatchCreation/RemoveZeroExtentTensors.cpp
DispatchCreation/BUILD.bazel:1: no target would have DispatchCreation/RemoveZeroExtentTensors.cpp
DispatchCreation/test/BUILD.bazel:1: no target would have DispatchCreation/test/remove_zero_extent_tensors.mlir
""")


def test_a_new_file_is_in_no_target(without):
    assert without(reconcile_builds, "list_files", request("add-pass Tidy --to DispatchCreation")) == snapshot("""\
new-error: the build files would be wrong: no target would have DispatchCreation/Tidy.cpp
DispatchCreation/BUILD.bazel:1: no target would have DispatchCreation/Tidy.cpp
DispatchCreation/test/BUILD.bazel:1: no target would have DispatchCreation/test/tidy.mlir
""")


def test_a_source_may_be_in_a_list_from_another_file():
    loaded = library("A", 'srcs = ["a.cpp"] + MORE', before='load(":lists.bzl", "MORE")\n\n')
    assert outcome_of(change(BAZEL, loaded, moves={"~/A/m.cpp": None})) == snapshot("""\
new-error: the build files would be wrong: A may have m.cpp in a list that is not known
A/BUILD.bazel:5: A may have m.cpp in a list that is not known
""")


def test_a_source_that_was_kept_out_falls_under_a_glob(without):
    plan = change(BAZEL, library("A", 'srcs = ["a.cpp"]') | library("B", 'srcs = glob(["*.cpp"])'))
    assert without(listing._Lister, "_keep_out", plan) == snapshot("""\
new-error: the build files would be wrong: B would compile m.cpp, which no target had
B/BUILD.bazel:3: B would compile m.cpp, which no target had
""")


def test_a_listed_file_is_gone(without):
    assert without(reconcile_builds, "unlist_files", request("remove-pass RemoveZeroExtentTensors")) == snapshot("""\
new-error: the build files would be wrong: GlobalOptimization would still list RemoveZeroExtentTensors.cpp, which is gone
GlobalOptimization/BUILD.bazel:44: GlobalOptimization would still list RemoveZeroExtentTensors.cpp, which is gone
GlobalOptimization/CMakeLists.txt:40: GlobalOptimization would still list RemoveZeroExtentTensors.cpp, which is gone
GlobalOptimization/test/BUILD.bazel:16: GlobalOptimization/test:lit would still list remove_zero_extent_tensors.mlir, which is gone
GlobalOptimization/test/CMakeLists.txt:13: GlobalOptimization/test:lit would still list remove_zero_extent_tensors.mlir, which is gone
""")


def test_a_rule_without_its_tablegen_file_stays(without):
    rules = build('iree_gentbl_cc_library(name = "Gen", td_file = "x.td", tbl_outs = [(["--gen"], "x.inc")])\n')
    plan = change(BAZEL, {"~/G/BUILD.bazel": rules, "~/G/x.td": ""}, moves={"~/G/x.td": None})
    assert without(unlisting, "_remove_empty_targets", plan) == snapshot("""\
new-error: the build files would be wrong: G:Gen would still list x.td, which is gone
G/BUILD.bazel:3: G:Gen would still list x.td, which is gone
G/BUILD.bazel:3: G:Gen would still generate x.inc, from no file
""")


def test_a_dep_on_a_removed_target_stays(without):
    plan = change(BAZEL, {"~/A/m.cpp": ""}, moves={"~/Lib/lib.cpp": None, "~/Lib/lib.h": None})
    assert without(BuildEditor, "remove_dep", plan) == snapshot("""\
new-error: the build files would be wrong: A would still depend on //Lib, which is gone
A/BUILD.bazel:9: A would still depend on //Lib, which is gone
""")


def test_a_moved_include_has_no_dep_in_bazel(without):
    assert without(reconcile_builds, "reconcile_deps", change(BAZEL)) == snapshot("""\
new-error: the build files would be wrong: B would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
A/m.cpp:1: B would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
""")


def test_a_moved_include_has_no_dep_in_cmake(without):
    assert without(reconcile_builds, "reconcile_deps", change(CMAKE)) == snapshot("""\
new-error: the build files would be wrong: B would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
A/m.cpp:1: B would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
""")


def test_an_added_include_has_no_dep_whatever_the_rules_are_set_to(without):
    config = {"planner.toml": 'version = 1\n[rules.severity]\nmissing-dep = "off"\n'}
    plan = change(BAZEL, config, moves={}, write={"~/B/b.cpp": NEW_USE})
    assert without(reconcile_builds, "reconcile_deps", plan) == snapshot("""\
new-error: the build files would be wrong: B would lack the dep Lib: b.cpp includes iree/compiler/Lib/lib.h
B/b.cpp:1: B would lack the dep Lib: b.cpp includes iree/compiler/Lib/lib.h
""")


def test_a_header_leaves_the_target_that_an_unchanged_file_has_it_from():
    two = {"~/Lib/BUILD.bazel": build(rule("Lib", srcs="lib.cpp"), rule("Other", hdrs="lib.h"))}
    assert outcome_of(lambda: check_builds(drafted(BAZEL, moves={}, write=two))) == snapshot("""\
new-error: the build files would be wrong: A would lack the dep Lib:Other: m.cpp includes iree/compiler/Lib/lib.h
A/m.cpp:1: A would lack the dep Lib:Other: m.cpp includes iree/compiler/Lib/lib.h
""")


def test_an_upstream_include_has_no_dep(without):
    upstream = {"~/A/m.cpp": includes("mlir/IR/Builders.h")} | library("A", SOURCES_OF_A, 'deps = ["mlir:IR"]')
    assert without(deps._Adder, "_supply_outside", change(BAZEL, upstream)) == snapshot("""\
new-error: the build files would be wrong: B would lack the dep @llvm-project//mlir:IR: m.cpp includes mlir/IR/Builders.h
A/m.cpp:1: B would lack the dep @llvm-project//mlir:IR: m.cpp includes mlir/IR/Builders.h
""")


def test_the_code_behind_a_header_only_target_is_not_linked(without):
    twins = {
        "~/Lib/BUILD.bazel": build(rule("Headers", hdrs="lib.h"), rule("Lib", srcs="lib.cpp", deps=":Headers")),
        "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp m.cpp", deps="~/Lib ~/Lib:Headers")),
        "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp", deps="~/Lib:Headers")),
    }
    assert without(reconcile_builds, "reconcile_deps", change(twins)) == snapshot("""\
new-error: the build files would be wrong: B would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
A/m.cpp:1: B would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
""")


def test_a_new_call_behind_a_header_only_target_is_not_linked(without):
    twins = {
        "~/Lib/BUILD.bazel": build(rule("Headers", hdrs="lib.h"), rule("Lib", srcs="lib.cpp", deps=":Headers")),
        "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp", deps="~/Lib:Headers")),
        "~/B/b.cpp": includes("~/Lib/lib.h"),
    }
    plan = change(BAZEL, twins, moves={}, write={"~/B/b.cpp": NEW_USE, "~/Lib/lib.cpp": "int rank() { return 1; }\n"})
    assert without(deps._Adder, "add_link_deps", plan) == snapshot("""\
new-error: the build files would be wrong: B would lack the dep Lib: b.cpp includes iree/compiler/Lib/lib.h
B/b.cpp:1: B would lack the dep Lib: b.cpp includes iree/compiler/Lib/lib.h
""")


def test_an_included_header_stays_private(without):
    private = library("Lib", 'srcs = ["lib.cpp", "lib.h"]')
    assert without(deps._Adder, "_export", change(BAZEL, private)) == snapshot("""\
new-error: the build files would be wrong: iree/compiler/Lib/lib.h would be only in srcs of Lib, where B cannot include it
A/m.cpp:1: iree/compiler/Lib/lib.h would be only in srcs of Lib, where B cannot include it
""")


def test_cmake_does_not_enter_a_new_directory(without):
    plan = change(CMAKE, {"~/CMakeLists.txt": "add_subdirectory(A)\n"}, moves={"~/A/m.cpp": "~/C/m.cpp"})
    assert without(Scaffold, "_add_subdirectory", plan) == snapshot("""\
new-error: the build files would be wrong: CMake would not enter the new directory C
CMakeLists.txt:1: CMake would not enter the new directory C
""")


def test_cmake_still_enters_a_directory_that_is_gone():
    draft = drafted(
        CMAKE, {"~/CMakeLists.txt": "add_subdirectory(B)\n"}, moves={"~/B/b.cpp": None, "~/B/CMakeLists.txt": None}
    )
    assert outcome_of(lambda: check_builds(draft)) == snapshot("""\
new-error: the build files would be wrong: CMake would still enter B, which is gone
CMakeLists.txt:1: CMake would still enter B, which is gone
""")


def test_a_tablegen_include_has_no_dep(without):
    tree = {
        "~/G/BUILD.bazel": build(rule("Gen", "iree_gentbl_cc_library").replace(")", '    td_file = "x.td",\n)')),
        "~/G/x.td": "",
        "~/T/BUILD.bazel": build(rule("td_files", "iree_td_library", srcs="base.td")),
        "~/T/base.td": "",
    }
    plan = change(BAZEL, tree, moves={}, write={"~/G/x.td": 'include "iree/compiler/T/base.td"\n'})
    assert without(deps._Adder, "add_tablegen_deps", plan) == snapshot("""\
new-error: the build files would be wrong: G:Gen would lack the dep T:td_files: x.td includes iree/compiler/T/base.td
G/BUILD.bazel:3: G:Gen would lack the dep T:td_files: x.td includes iree/compiler/T/base.td
""")


@pytest.mark.parametrize("comment", ["keep", "planner: allow(unused-dep) It registers hooks."])
def test_a_marked_dep_is_dropped(without, comment):
    marked = library("A", SOURCES_OF_A, f'deps = [\n        "~/Lib",  # {comment}\n    ]')
    assert without(deps, "why_it_stays", change(BAZEL, marked), "") == snapshot("""\
new-error: the build files would be wrong: A would lose Lib, which is marked to stay
A/BUILD.bazel:7: A would lose Lib, which is marked to stay
""")


def test_an_alwayslink_dep_is_dropped(without):
    linked = library("Lib", 'srcs = ["lib.cpp"]', 'hdrs = ["lib.h"]', "alwayslink = True")
    assert without(deps, "why_it_stays", change(BAZEL, linked), "") == snapshot("""\
new-error: the build files would be wrong: A would lose Lib, and nothing else links the alwayslink Lib
A/BUILD.bazel:9: A would lose Lib, and nothing else links the alwayslink Lib
""")


def test_a_dep_that_is_still_used_is_dropped():
    tree = {"~/A/a.cpp": includes("mlir/IR/Builders.h")} | library("A", SOURCES_OF_A, 'deps = ["~/Lib", "mlir:IR"]')
    draft = drafted(BAZEL, tree, moves={}, write=library("A", SOURCES_OF_A))
    assert outcome_of(lambda: check_builds(draft)) == snapshot("""\
new-error: the build files would be wrong: A would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
A/m.cpp:1: A would lack the dep Lib: m.cpp includes iree/compiler/Lib/lib.h
A/a.cpp:1: A would lack the dep @llvm-project//mlir:IR: a.cpp includes mlir/IR/Builders.h
""")


def test_the_only_way_to_a_header_that_is_reached_is_dropped():
    tree = {"~/A/m.cpp": includes("~/B/b.h"), "~/B/b.h": includes("~/Lib/lib.h")}
    tree |= library("A", SOURCES_OF_A, 'deps = ["~/B", "~/Lib"]') | library("B", 'hdrs = ["b.h"]')
    draft = drafted(BAZEL, tree, moves={}, write=library("A", SOURCES_OF_A, 'deps = ["~/B"]'))
    assert outcome_of(lambda: check_builds(draft)) == snapshot("""\
new-error: the build files would be wrong: A would lose Lib, and its files still reach iree/compiler/Lib/lib.h
A/BUILD.bazel:6: A would lose Lib, and its files still reach iree/compiler/Lib/lib.h
""")


def test_a_generated_cmake_file_is_left_behind(without):
    assert without(BuildEditor, "_is_mirrored", change(BAZEL, GENERATED), False) == snapshot("""\
new-error: the build files would be wrong: Bazel would have B/m.cpp, and CMake would not
B/CMakeLists.txt:5: Bazel would have B/m.cpp, and CMake would not
B/CMakeLists.txt:5: B would have iree::compiler::Lib in Bazel only
A/CMakeLists.txt:11: A would have iree::compiler::Lib in CMake only
B/CMakeLists.txt:9: B would have m.cpp in Bazel only
B/CMakeLists.txt:10: B would have iree::compiler::Lib in Bazel only
""")


def test_a_hand_written_cmake_file_is_left_behind_a_glob(without):
    plan = change(BAZEL, HAND_WRITTEN, library("B", 'srcs = glob(["*.cpp"])'))
    assert without(CMakeEditor, "add_word", plan) == snapshot("""\
new-error: the build files would be wrong: Bazel would have B/m.cpp, and CMake would not
B/CMakeLists.txt:4: Bazel would have B/m.cpp, and CMake would not
B/CMakeLists.txt:4: B would have iree::compiler::Lib in Bazel only
""")


def test_a_suite_lacks_a_tool(without):
    suites = {
        "~/A/test/BUILD.bazel": build(rule("lit", "iree_lit_test_suite", srcs="a.mlir m.mlir", tools="//tools:run")),
        "~/B/test/BUILD.bazel": build(rule("lit", "iree_lit_test_suite", srcs="b.mlir")),
        "~/A/test/a.mlir": "// RUN: true\n",
        "~/A/test/m.mlir": "// RUN: run %s\n",
        "~/B/test/b.mlir": "// RUN: true\n",
    }
    plan = change(BAZEL, suites, moves={"~/A/test/m.mlir": "~/B/test/m.mlir"})
    assert without(reconcile_builds, "reconcile_suites", plan) == snapshot("""\
new-error: the build files would be wrong: B/test:lit would lack the tool run, which m.mlir runs
B/test/BUILD.bazel:3: B/test:lit would lack the tool run, which m.mlir runs
""")


def test_moved_code_loses_a_macro(without):
    strict = {"~/A/m.cpp": "#if STRICT\n#endif\n"} | library("A", SOURCES_OF_A, 'local_defines = ["STRICT=1"]')
    assert without(reconcile_builds, "reconcile_compile_options", change(BAZEL, strict)) == snapshot("""\
new-error: the build files would be wrong: m.cpp would lose STRICT=1, which it reads
A/BUILD.bazel:6: m.cpp would lose STRICT=1, which it reads
""")


def test_a_new_dep_is_not_visible(without):
    hidden = library("Lib", 'srcs = ["lib.cpp"]', 'hdrs = ["lib.h"]', 'visibility = ["~/A:__pkg__"]')
    assert without(reconcile_builds, "reconcile_visibility", change(BAZEL, hidden)) == snapshot("""\
new-error: the build files would be wrong: Lib would not be visible to B
B/BUILD.bazel:9: Lib would not be visible to B
""")


def test_the_faults_of_the_base_are_not_held_against_a_change():
    """A lacks a dep and lists a file that does not exist, and CMake has neither of its sources."""
    faulty = library("A", 'srcs = ["a.cpp", "gone.cpp", "m.cpp"]') | {"~/A/CMakeLists.txt": generated(call("A"))}
    assert outcome_of(change(BAZEL, faulty, moves={"~/A/a.cpp": "~/B/a.cpp"}), only="B/BUILD") == snapshot("""\
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "a.cpp",
+        "b.cpp",
+    ],
 )
""")
