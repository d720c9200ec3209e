from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.build.header_labels import header_labels
from pipeline_planner._model.build.labels import cmake_names
from pipeline_planner._model.build.targets import build_graph, tablegen_outputs
from tests.build_files import build, call, includes, label, rule
from tests.trees import path, project

CHAIN = {
    "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp", hdrs="a.h", deps=":Headers ~/B"), rule("Headers", hdrs="a.h")),
    "~/B/BUILD": build(rule("B", deps="@iree_core//compiler/plugins:C mlir:IR")),
    "compiler/plugins/BUILD.bazel": build(rule("C")),
}


def deps(graph, name):
    return [dep.label for dep in graph.targets[label(name)].deps]


def test_labels_are_spelled_in_full():
    graph = build_graph(project(CHAIN))
    assert deps(graph, "~/A:A") == [label("~/A:Headers"), label("~/B:B")]
    assert deps(graph, "~/B:B") == ["//compiler/plugins:C", label("mlir:IR")]


def test_a_file_can_have_two_owners():
    assert [target.name for target in build_graph(project(CHAIN)).owners(path("~/A/a.h"))] == ["A", "Headers"]


def test_the_path_between_two_targets_has_each_dep_with_its_line():
    graph = build_graph(project(CHAIN))
    chain = graph.path_between(label("~/A:A"), "//compiler/plugins:C")
    assert [(target.name, dep.line) for target, dep in chain] == [("A", 9), ("B", 6)]
    assert graph.path_between(label("~/B:B"), label("~/A:A")) is None


def test_an_overlay_reads_only_the_build_files_that_it_changes():
    base = project(CHAIN)
    changed = FileChange(path("~/B/BUILD"), path("~/B/BUILD"), b"", build(rule("B")).encode())
    graph = build_graph(base.with_changes(ChangeSet([changed])))
    assert deps(graph, "~/B:B") == []
    assert graph.targets[label("~/A:A")] is build_graph(base).targets[label("~/A:A")]


def test_globs_list_the_files_that_match():
    suite = 'iree_lit_test_suite(name = "lit", srcs = glob(["*.mlir"], exclude = ["no.mlir"]))'
    tree = project({"~/t/BUILD": suite, "~/t/a.mlir": "", "~/t/no.mlir": "", "~/t/sub/b.mlir": ""})
    assert build_graph(tree).targets[label("~/t:lit")].files == (path("~/t/a.mlir"),)
    deep = project({"~/t/BUILD": suite.replace("*.mlir", "**/b.*"), "~/t/a.mlir": "", "~/t/sub/b.mlir": ""})
    assert build_graph(deep).targets[label("~/t:lit")].files == (path("~/t/sub/b.mlir"),)


def test_a_directory_with_only_cmake_joins_the_graph():
    plugin = call("P", SRCS="p.cpp", DEPS="::Q MLIRIR iree::compiler::A iree::compiler::A::Headers") + call("Q")
    graph = build_graph(project(CHAIN, {"compiler/plugins/P/CMakeLists.txt": plugin}))
    expected = ["//compiler/plugins/P:Q", "MLIRIR", label("~/A:A"), label("~/A:Headers")]
    assert deps(graph, "//compiler/plugins/P:P") == expected


LLVM_LAYOUT = """
    //- include/toy/Dialect/CMakeLists.txt
    add_mlir_dialect(Ops toy)
    set(LLVM_TARGET_DEFINITIONS Passes.td)
    mlir_tablegen(Passes.h.inc -gen-pass-decls ${FLAGS})
    add_public_tablegen_target(ToyPassIncGen)
    //- lib/Dialect/CMakeLists.txt
    add_mlir_dialect_library(ToyDialect Ops.cpp DEPENDS MLIROpsIncGen LINK_LIBS PUBLIC MLIRIR)
    //- lib/CMakeLists.txt
    set(LIBS ToyDialect)
    add_mlir_library(ToyInit Init.cpp)
    target_link_libraries(ToyInit PRIVATE ${LIBS})
    """


def test_llvm_style_cmake():
    tree = project(LLVM_LAYOUT, profile="generic")
    graph = build_graph(tree)
    assert deps(graph, "//lib/Dialect:ToyDialect") == ["//include/toy/Dialect:MLIROpsIncGen", "MLIRIR"]
    assert deps(graph, "//lib:ToyInit") == ["//lib/Dialect:ToyDialect"]
    assert [target.name for target in graph.owners("include/toy/Dialect/Ops.h")] == ["ToyDialect"]
    outputs = tablegen_outputs(tree)
    assert outputs["include/toy/Dialect/Passes.h.inc"][:2] == ("include/toy/Dialect/Passes.td", ("-gen-pass-decls",))
    assert outputs["include/toy/Dialect/OpsDialect.h.inc"].options == ("-gen-dialect-decls", "-dialect=toy")


def test_the_macros_of_a_bazel_tree_are_expanded():
    tree = project(
        """
        //- MODULE.bazel
        module(name = "toy")
        //- lib/passes.bzl
        def add_passes(title):
            gentbl_cc_library(name = "inc", td_file = title + ".td", tbl_outs = {title + ".h.inc": ["-gen-pass-decls"]})
        //- lib/Fold/BUILD
        load("@toy//lib:passes.bzl", "add_passes")
        add_passes(title = "Fold")
        """,
        profile="generic",
    )
    assert tablegen_outputs(tree) == {
        "lib/Fold/Fold.h.inc": ("lib/Fold/Fold.td", ("-gen-pass-decls",), "//lib/Fold:inc")
    }
    assert build_graph(tree).targets["//lib/Fold:inc"].line == 2


def test_cmake_names_come_from_the_revision_then_from_the_profile():
    names = cmake_names(project({".bazel_to_cmake.cfg.py": 'M = {"@llvm-project//mlir:DialectUtils": [""]}'}))
    written = ["mlir:DialectUtils", "mlir:IR", ":Own", "~/A/B:C", "//tools:opt", "@unknown//:x"]
    expected = [(), ("MLIRIR",), ("::Own",), ("iree::compiler::A::B::C",), ("opt",), None]
    assert [names.of(label(text)) for text in written] == expected


def test_the_label_of_an_upstream_header_is_learned():
    tree = project(
        {
            "~/A/BUILD": build(
                rule("One", srcs="1.cpp", deps="mlir:IR mlir:LinalgDialect mlir:LinalgUtils @zip//:archive"),
                rule("Two", srcs="2.cpp", deps="mlir:IR mlir:Pass"),
            ),
            "~/A/1.cpp": includes("mlir/Dialect/Linalg/Utils/Utils.h", "zip/archive.h", "odd/thing.h", "vector"),
            "~/A/2.cpp": includes("mlir/IR/Builders.h"),
        }
    )
    headers = ["mlir/Dialect/Linalg/Utils/Utils.h", "zip/archive.h", "mlir/Pass/Pass.h", "odd/thing.h", "vector"]
    expected = [label("mlir:LinalgUtils"), "@zip//:archive", label("mlir:Pass"), None, None]
    assert [header_labels(tree).of(header) for header in headers] == expected
