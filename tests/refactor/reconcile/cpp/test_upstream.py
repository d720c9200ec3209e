"""The outside includes of moved code: with upstream's install, with its bare checkout, and with neither."""

import re

import pytest
from inline_snapshot import snapshot

from pipeline_planner._refactor.reconcile.cpp import includes as repair
from pipeline_planner.api import Tree
from tests.build_files import includes
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.sample_tree import sample_project, sample_repository
from tests.trees import planner, write_tree
from tests.upstream_tree import installed_headers, with_upstream, write_checkout, write_install

ORIGIN = "~/Dialect/Flow/Transforms/Extra.h"
MOVE = "move-symbol probe --to Dialect/LinalgExt/Utils/Probe.h --create"
OFFERED = ("mlir/IR/Controls.h", "mlir/IR/Printing.h", "mlir/IR/Shapes.h", "mlir/Dialect/Toy/Utils/Utils.h")


@pytest.fixture(scope="module")
def upstreams(tmp_path_factory):
    overlay = 'cc_library(name = "Knobs", hdrs = ["include/mlir/IR/Controls.h"])'
    checkout = write_checkout(tmp_path_factory.mktemp("checkout"), overlay)
    return {"install": write_install(tmp_path_factory.mktemp("install")), "checkout": checkout, "none": "none"}


def origin(body, headers=OFFERED, above=""):
    code = f"{above}inline void probe() {{ {body} }}\n\nint stays();"
    return {
        ORIGIN: f"#pragma once\n\n{includes(*headers)}\nnamespace mlir::iree_compiler::IREE::Flow {{\n\n{code}\n\n}}\n"
    }


def added(upstream, *fixtures):
    """Each include that the plan adds, with its reason."""
    steps = plan_of(with_upstream(sample_project(*fixtures), upstream), MOVE).steps
    return [f"{step.what.split()[1]}: {step.why}" for step in steps if step.what.startswith("Include ")]


def test_the_header_that_declares_a_name_is_included_and_the_overlay_gives_its_dep(upstreams):
    tree = with_upstream(sample_project(origin("twiddle(2);")), upstreams["checkout"])
    check_patch(
        tree,
        MOVE,
        snapshot("""\
=== Dialect/Flow/Transforms/Extra.h

 namespace mlir::iree_compiler::IREE::Flow {

-inline void probe() { twiddle(2); }
-
 int stays();
-
 }
=== Dialect/LinalgExt/Utils/BUILD.bazel
         "Utils.cpp",
     ],
     hdrs = [
+        "Probe.h",
         "Utils.h",
     ],
     deps = [
         "//compiler/src/iree/compiler/Dialect/Flow/IR",
         "@llvm-project//mlir:IR",
+        "@llvm-project//mlir:Knobs",
     ],
 )
=== Dialect/LinalgExt/Utils/CMakeLists.txt
   NAME
     Utils
   HDRS
+    "Probe.h"
     "Utils.h"
   SRCS
     "Utils.cpp"
   DEPS
     MLIRIR
+    MLIRKnobs
     iree::compiler::Dialect::Flow::IR
   PUBLIC
 )
=== Dialect/LinalgExt/Utils/Probe.h (new)
+#ifndef IREE_COMPILER_DIALECT_LINALGEXT_UTILS_PROBE_H_
+#define IREE_COMPILER_DIALECT_LINALGEXT_UTILS_PROBE_H_
+
+#include "mlir/IR/Controls.h"
+
+namespace mlir::iree_compiler::IREE::LinalgExt {
+
+inline void probe() { twiddle(2); }
+
+} // namespace mlir::iree_compiler::IREE::LinalgExt
+
+#endif // IREE_COMPILER_DIALECT_LINALGEXT_UTILS_PROBE_H_
"""),
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Knob knob; MLIR_TURN(knob);", snapshot(["mlir/IR/Controls.h: it declares Knob and MLIR_TURN"])),
        ("toy::SpinOp op;", snapshot(["mlir/Dialect/Toy/Utils/Utils.h: it includes what declares toy::SpinOp"])),
        ("toy::Top top;", snapshot(["mlir/Dialect/Toy/Utils/Utils.h: it declares toy::Top"])),
        (
            "isSpinning(Node());",
            snapshot(["mlir/Dialect/Toy/Utils/Utils.h: it declares isSpinning"]),
        ),
        (
            "shapeOf(Node())->rank();",
            snapshot(
                [
                    "mlir/IR/Controls.h: it includes what declares shapeOf and Node",
                    "mlir/IR/Shapes.h: it may define the result of shapeOf",
                ]
            ),
        ),
        (
            "auto print = [](auto &stream) { stream << Node(); };",
            snapshot(["mlir/IR/Printing.h: it declares operator<< for Node"]),
        ),
    ],
)
def test_with_an_install(upstreams, body, expected):
    assert added(upstreams["install"], origin(body)) == expected


@pytest.mark.parametrize("body", ["toy::SpinOp op;", "toy::SpinOp::getOperationName();"])
def test_in_a_checkout_each_header_that_may_generate_a_name_is_reached(upstreams, body):
    assert added(upstreams["checkout"], origin(body)) == snapshot(
        ["mlir/Dialect/Toy/Utils/Utils.h: it includes what may declare toy::SpinOp"]
    )


def test_headers_that_were_read_are_ruled_out_for_a_name_that_they_lack(upstreams):
    assert added(upstreams["install"], origin("zip_open();", (*OFFERED, "zip/archive.h"))) == snapshot(
        ["zip/archive.h: the code had it before, and it is not known which header declares zip_open"]
    )


def test_without_the_headers_code_keeps_all_that_may_declare_a_name():
    reason = "the code had it before, and it is not known which header declares toy::isSpinning"
    assert added("none", origin("toy::isSpinning({});", (*OFFERED, "vector"))) == [
        f"{h}: {reason}" for h in sorted(OFFERED)
    ]


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("Knob knob;", 1),
        ("toy::spin();", 1),
        ("spin();", 2),
        ("llvm::Rope r;", 2),
        ("using namespace llvm; Rope r;", 2),
    ],
)
def test_llvms_headers_are_kept_only_for_a_name_that_may_be_llvms(body, kept):
    assert len(added("none", origin(body, ["llvm/ADT/Ropes.h", "mlir/IR/Controls.h"]))) == kept


def test_another_source_shows_which_includes_are_enough():
    other = includes("mlir/IR/Controls.h") + "int n = mlir::twiddle(1);\n"
    assert added("none", origin("mlir::twiddle(2);"), {"~/Utils/Other.cpp": other}) == snapshot(
        ["mlir/IR/Controls.h: the code had it before, and it is not known which header declares mlir::twiddle"]
    )


def test_a_source_with_its_own_function_of_that_name_shows_nothing():
    other = {"~/Utils/Other.cpp": "static int twiddle(int);\nint n = twiddle(1);\n"}
    assert len(added("none", origin("twiddle(2);"), other)) == len(OFFERED)


@pytest.mark.parametrize("has_headers", [False, True])
def test_a_name_of_the_standard_library_is_not_put_down_to_mlir(has_headers):
    code = origin("int a[2]; std::rotate(a, a + 1, a + 2); a[0] = INT32_MAX;", ["mlir/IR/PatternMatch.h"])
    assert added(installed_headers() if has_headers else "none", code) == snapshot(
        ["algorithm: it declares std::rotate", "cstdint: it declares INT32_MAX"]
    )


def test_with_mlirs_own_headers():
    code = origin(
        "DominanceInfo info; llvm::SmallVector<scf::ForOp> loops;", ["mlir/Dialect/Linalg/Transforms/Transforms.h"]
    )
    assert added(installed_headers(), code) == snapshot(
        ["mlir/Dialect/Linalg/Transforms/Transforms.h: it includes what declares scf::ForOp"]
    )


@pytest.mark.parametrize(
    ("upstream", "body", "expected"),
    [
        (
            "install",
            "twiddle(2);",
            snapshot("""\
binding: Dialect/LinalgExt/Utils/Probe.h could no longer see the declaration of twiddle
Dialect/Flow/Transforms/Extra.h:10: mlir/IR/Controls.h declares twiddle, and Dialect/LinalgExt/Utils/Probe.h would not include it
"""),
        ),
        (
            "checkout",
            "toy::SpinOp op;",
            snapshot("""\
binding: Dialect/LinalgExt/Utils/Probe.h could no longer see the declaration of toy::SpinOp
Dialect/Flow/Transforms/Extra.h:10: mlir/Dialect/Toy/IR/Toy.h may declare toy::SpinOp, and Dialect/LinalgExt/Utils/Probe.h would not include it
"""),
        ),
        (
            "none",
            "twiddle(2);",
            snapshot("""\
binding: Dialect/LinalgExt/Utils/Probe.h could no longer see the declaration of twiddle
Dialect/Flow/Transforms/Extra.h:10: it is not known which header declares twiddle, and Dialect/LinalgExt/Utils/Probe.h would not include mlir/Dialect/Toy/Utils/Utils.h
"""),
        ),
        (
            "none",
            "std::vector<int> sizes;",
            snapshot("""\
binding: Dialect/LinalgExt/Utils/Probe.h could no longer see the declaration of std::vector
Dialect/Flow/Transforms/Extra.h:10: vector declares std::vector, and Dialect/LinalgExt/Utils/Probe.h would not include it
"""),
        ),
    ],
)
def test_the_gate_refuses_without_the_repair(upstreams, monkeypatch, upstream, body, expected):
    monkeypatch.setattr(repair, "upstream_additions", lambda *_: {})
    check_refusal(with_upstream(sample_project(origin(body)), upstreams[upstream]), MOVE, expected)


def test_a_name_that_came_through_a_using_directive_stays_in_scope(upstreams):
    tree = sample_project(origin("Top top;", above="using namespace mlir::toy;\n\n"))
    check_patch(
        with_upstream(tree, upstreams["install"]),
        MOVE,
        snapshot("""\
=== Dialect/LinalgExt/Utils/Probe.h (new)
+#ifndef IREE_COMPILER_DIALECT_LINALGEXT_UTILS_PROBE_H_
+#define IREE_COMPILER_DIALECT_LINALGEXT_UTILS_PROBE_H_
+
+#include "mlir/Dialect/Toy/Utils/Utils.h"
+
+using namespace mlir::toy;
+
+namespace mlir::iree_compiler::IREE::LinalgExt {
+
+inline void probe() { Top top; }
+
+} // namespace mlir::iree_compiler::IREE::LinalgExt
+
+#endif // IREE_COMPILER_DIALECT_LINALGEXT_UTILS_PROBE_H_
warning: The tree does not tell which target has mlir/Dialect/Toy/Utils/Utils.h. Dialect/LinalgExt/Utils may need a dep for it.
"""),
        only="Probe.h",
    )


def test_the_gate_refuses_a_name_that_is_out_of_scope(upstreams):
    code = {ORIGIN: origin("Top top;")[ORIGIN].replace("mlir::iree_compiler::IREE::Flow", "mlir::toy")}
    check_refusal(
        with_upstream(sample_project(code), upstreams["install"]),
        f"{MOVE} --namespace IREE::LinalgExt",
        snapshot("""\
binding: Dialect/LinalgExt/Utils/Probe.h could no longer see the declaration of Top
Dialect/Flow/Transforms/Extra.h:10: Top meant mlir::toy::Top, which is not in scope in Dialect/LinalgExt/Utils/Probe.h
"""),
    )


def test_a_header_whose_label_is_not_known_gets_a_warning():
    check_patch(
        sample_project(origin("twiddle(2);", ["mlir/Odd/Knobs.h"])),
        MOVE,
        snapshot(
            "warning: The tree does not tell which target has mlir/Odd/Knobs.h. Dialect/LinalgExt/Utils may need a dep for it.\n"
        ),
        only="^$",
    )


def test_an_include_under_a_condition_is_warned_of():
    code = origin("wobble();", ["vector"])[ORIGIN].replace("\n\n", "\n#ifndef _WIN32\n#include <unistd.h>\n#endif\n", 1)
    check_patch(
        sample_project({ORIGIN: code}),
        MOVE,
        snapshot(
            "warning: Dialect/Flow/Transforms/Extra.h includes unistd.h under a condition. Dialect/LinalgExt/Utils/Probe.h does not, and may need to for wobble.\n"
        ),
        only="^$",
    )


def test_the_command_line_the_environment_and_the_api_name_the_headers(upstreams, tmp_path, monkeypatch):
    root, install = write_tree(sample_repository(tmp_path / "tree"), origin("twiddle(2);")), upstreams["install"]
    reason = "it declares twiddle"
    assert reason not in planner(*MOVE.split(), cwd=root).out
    assert reason in planner(*MOVE.split(), "--upstream", install, cwd=root).out
    change = Tree(root, upstream=install).move_symbol("probe", to="Dialect/LinalgExt/Utils/Probe.h", create=True)
    assert re.findall(rb'\+#include "(.*)"', change.patch()) == [b"mlir/IR/Controls.h"]
    monkeypatch.setenv("PLANNER_UPSTREAM", str(install))
    assert reason in planner(*MOVE.split(), cwd=root).out
    assert reason not in planner(*MOVE.split(), "--upstream", "none", cwd=root).out
