import pytest

from pipeline_planner._base.errors import Refusal
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.targets import reconcile_builds
from pipeline_planner._rules.run import check
from tests.build_files import MARKER, assert_formatted, build, call, generated, includes, label, rule
from tests.sample_tree import sample_project
from tests.trees import files, path, project

LINALG = "mlir/Dialect/Linalg/IR/Linalg.h"
TREE = {
    "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp m.cpp", deps="~/Idle ~/Lib mlir:IR mlir:LinalgDialect")),
    "~/A/CMakeLists.txt": generated(
        call("A", SRCS="a.cpp m.cpp", DEPS="MLIRIR MLIRLinalgDialect iree::compiler::Idle iree::compiler::Lib")
    ),
    "~/A/a.cpp": includes("mlir/IR/Builders.h"),
    "~/A/m.cpp": includes("~/Lib/lib.h", LINALG),
    "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp")),
    "~/B/CMakeLists.txt": generated(call("B", SRCS="b.cpp", DEPS="")),
    "~/B/b.cpp": "",
    "~/Lib/BUILD.bazel": build(rule("Lib", srcs="lib.cpp", hdrs="lib.h")),
    "~/Lib/lib.cpp": "",
    "~/Lib/lib.h": "",
    "~/Idle/BUILD.bazel": build(rule("Idle", hdrs="idle.h")),
    "~/Idle/idle.h": "",
    "~/CMakeLists.txt": "iree_add_all_subdirs()\n",
}
MOVE = {"~/A/m.cpp": "~/B/m.cpp"}


def reconciled(tree, moves=(), write=(), delete=()):
    draft = Draft(tree)
    for old, new in dict(moves).items():
        draft.move(path(old), path(new))
    for name, data in files(dict(write)).items():
        if name in draft:
            draft.edit(name, [Edit(0, len(draft.text(name)), data)])
        else:
            draft.create(name, data)
    for name in delete:
        draft.delete(path(name))
    reconcile_builds(draft)
    for change in draft.changes():
        if change.path.endswith("BUILD.bazel") and b"\r" not in change.after:
            assert_formatted(change.after)
    return draft


def text(draft, name):
    return draft.text(path(name)).decode()


def deps(draft, name):
    return " ".join(dep.written for dep in build_graph(draft.project).targets[label(name)].deps)


def test_a_source_takes_its_deps_along_and_leaves_the_idle_ones():
    draft = reconciled(project(TREE), MOVE)
    assert text(draft, "~/A/CMakeLists.txt") == generated(call("A", SRCS="a.cpp", DEPS="MLIRIR iree::compiler::Idle"))
    assert deps(draft, "~/A:A") == label("~/Idle mlir:IR")
    assert text(draft, "~/B/BUILD.bazel") == build(rule("B", srcs="b.cpp m.cpp", deps="~/Lib mlir:LinalgDialect"))
    expected = generated(call("B", SRCS="b.cpp m.cpp", DEPS="MLIRLinalgDialect iree::compiler::Lib"))
    assert text(draft, "~/B/CMakeLists.txt") == expected
    assert ("Add the dep Lib to B", "m.cpp includes iree/compiler/Lib/lib.h") in [(s.what, s.why) for s in draft.steps]


def test_moving_back_restores_the_cmake_files():
    there = reconciled(project(TREE), MOVE)
    back = reconciled(there.project, {"~/B/m.cpp": "~/A/m.cpp"})
    for name in ("~/A/CMakeLists.txt", "~/B/CMakeLists.txt", "~/A/BUILD.bazel"):
        assert text(back, name) == TREE[name]


def test_a_dep_stays_while_another_file_includes_its_header():
    draft = reconciled(project(TREE, {"~/A/a.cpp": TREE["~/A/m.cpp"]}), MOVE)
    assert deps(draft, "~/A:A") == label("~/Idle ~/Lib mlir:IR mlir:LinalgDialect")


def test_a_dep_that_served_only_what_the_moved_file_reached_goes_too():
    reaching = {"~/Lib/lib.h": includes("~/Idle/idle.h")}
    reaching["~/Lib/BUILD.bazel"] = build(rule("Lib", srcs="lib.cpp", hdrs="lib.h", deps="~/Idle"))
    assert deps(reconciled(project(TREE, reaching), MOVE), "~/A:A") == label("mlir:IR")


def test_an_upstream_dep_stays_if_a_header_brings_it_in_and_nothing_else_links_it():
    through_header = {"~/A/a.cpp": includes("~/Idle/idle.h"), "~/Idle/idle.h": includes(LINALG)}
    assert "LinalgDialect" in deps(reconciled(project(TREE, through_header), MOVE), "~/A:A")
    linked = {"~/Idle/BUILD.bazel": build(rule("Idle", hdrs="idle.h", deps="mlir:LinalgDialect"))}
    assert "LinalgDialect" not in deps(reconciled(project(TREE, through_header, linked), MOVE), "~/A:A")


def test_a_header_that_only_generated_code_uses_keeps_its_dep():
    draft = reconciled(project(TREE, {"~/A/a.cpp": includes("~/Lib/lib.h", "~/A/Passes.h.inc")}), MOVE)
    assert label("~/Lib") in deps(draft, "~/A:A")


def test_removing_one_of_two_labels_for_one_cmake_target_keeps_it():
    mapping = 'M = {"@llvm-project//mlir:LinalgDialect": ["MLIRAll"], "@llvm-project//mlir:IR": ["MLIRAll"]}'
    cmake = generated(call("A", SRCS="a.cpp m.cpp", DEPS="MLIRAll iree::compiler::Idle iree::compiler::Lib"))
    draft = reconciled(project(TREE, {".bazel_to_cmake.cfg.py": mapping, "~/A/CMakeLists.txt": cmake}), MOVE)
    assert text(draft, "~/A/CMakeLists.txt") == generated(call("A", SRCS="a.cpp", DEPS="MLIRAll iree::compiler::Idle"))


def test_a_dep_in_two_select_branches_leaves_both():
    branches = f'select({{\n        ":x": ["{label("~/Lib")}"],\n        ":y": ["{label("~/Lib")}"],\n    }})'
    bazel = build(rule("A", srcs="a.cpp m.cpp", deps="DEPS").replace('["DEPS"]', branches))
    assert "Lib" not in text(reconciled(project(TREE, {"~/A/BUILD.bazel": bazel}), MOVE), "~/A/BUILD.bazel")


def test_an_entry_travels_with_its_comment():
    commented = TREE["~/A/BUILD.bazel"].replace('"m.cpp",', '"m.cpp",  # slow')
    assert '"m.cpp",  # slow\n' in text(
        reconciled(project(TREE, {"~/A/BUILD.bazel": commented}), MOVE), "~/B/BUILD.bazel"
    )


def test_line_ends_are_kept():
    crlf = {name: data.replace("\n", "\r\n").rstrip() for name, data in TREE.items()}
    draft, plain = reconciled(project(crlf), MOVE), reconciled(project(TREE), MOVE)
    for name in ("~/A/BUILD.bazel", "~/B/BUILD.bazel", "~/A/CMakeLists.txt", "~/B/CMakeLists.txt"):
        assert text(draft, name) == text(plain, name).replace("\n", "\r\n").rstrip()


def test_a_computed_list_is_refused():
    bazel = build('iree_compiler_cc_library(name = "A", srcs = [n + ".cpp" for n in ["a", "m"]])\n')
    with pytest.raises(Refusal, match=r"m\.cpp is computed"):
        reconciled(project(TREE, {"~/A/BUILD.bazel": bazel}), MOVE)


@pytest.mark.parametrize("name", ["~/A/BUILD.bazel", "~/A/CMakeLists.txt", "~/B/BUILD.bazel", "~/B/CMakeLists.txt"])
def test_a_half_written_build_file_is_refused(name):
    with pytest.raises(Refusal, match="part of it was not understood") as refusal:
        reconciled(project(TREE, {name: TREE[name].rpartition(")")[0]}), MOVE)
    assert refusal.value.evidence[0].startswith(f"{path(name)}:")


def test_hand_written_and_lone_cmake_files_follow():
    lone = {"~/C/CMakeLists.txt": call("C", SRCS="c.cpp", DEPS="MLIRIR"), "~/C/c.cpp": ""}
    by_hand = {"~/A/CMakeLists.txt": call("A", SRCS="m.cpp a.cpp", DEPS="iree::compiler::Lib::Lib Extra")}
    draft = reconciled(project(TREE, lone, by_hand), {"~/A/m.cpp": "~/C/m.cpp"})
    assert text(draft, "~/A/CMakeLists.txt") == call("A", SRCS="a.cpp", DEPS="Extra")
    expected = call("C", SRCS="c.cpp m.cpp", DEPS="MLIRIR MLIRLinalgDialect iree::compiler::Lib")
    assert text(draft, "~/C/CMakeLists.txt") == expected


TWINS = {
    "~/B/BUILD.bazel": build(
        rule("Headers", hdrs="Passes.h"), rule("B", srcs="b.cpp", hdrs="Passes.h", deps=":Headers")
    ),
    "~/B/CMakeLists.txt": "",
    "~/B/Passes.h": "",
}


def test_both_targets_of_a_header_get_its_dep():
    draft = reconciled(project(TREE, TWINS), write={"~/B/Passes.h": includes("~/Lib/lib.h")})
    assert (deps(draft, "~/B:Headers"), deps(draft, "~/B:B")) == (label("~/Lib"), label(":Headers ~/Lib"))


def test_a_new_user_depends_on_the_library_and_not_on_its_header_only_twin():
    assert deps(
        reconciled(project(TREE, TWINS), write={"~/Lib/lib.cpp": includes("~/B/Passes.h")}), "~/Lib:Lib"
    ) == label("~/B")


def test_a_user_of_the_twin_links_the_library_once_it_calls_into_it():
    user = {"~/C/BUILD.bazel": build(rule("C", srcs="c.cpp", deps="~/B:Headers"))}
    user["~/C/c.cpp"] = includes("~/B/Passes.h") + "void f() { g(); }"
    draft = reconciled(project(TREE, TWINS, user), write={"~/B/Passes.h": "void g();", "~/B/g.cpp": "void g() {}"})
    assert deps(draft, "~/C:C") == label("~/B ~/B:Headers")


def test_a_private_header_that_is_needed_elsewhere_is_exported():
    private = {"~/Lib/BUILD.bazel": build(rule("Lib", srcs="lib.cpp lib.h"))}
    draft = reconciled(project(TREE, private), write={"~/B/b.cpp": includes("~/Lib/lib.h")})
    assert '    hdrs = ["lib.h"],\n' in text(draft, "~/Lib/BUILD.bazel")


def test_a_new_directory_gets_build_files_like_its_neighbours():
    parent = {"~/CMakeLists.txt": "add_subdirectory(A)\nadd_subdirectory(Z)\n"}
    parent["compiler/plugins/P/CMakeLists.txt"] = call("P", SRCS="p.cpp")
    draft = reconciled(project(TREE, parent), {"~/A/m.cpp": "~/New/Deep/m.cpp"})
    assert text(draft, "~/New/Deep/BUILD.bazel") == build(rule("Deep", srcs="m.cpp", deps="~/Lib mlir:LinalgDialect"))
    expected = generated(call("Deep", SRCS="m.cpp", DEPS="MLIRLinalgDialect iree::compiler::Lib"))
    assert text(draft, "~/New/Deep/CMakeLists.txt") == expected
    assert text(draft, "~/New/CMakeLists.txt") == generated()
    assert text(draft, "~/CMakeLists.txt") == "add_subdirectory(A)\nadd_subdirectory(New)\nadd_subdirectory(Z)\n"


def test_a_new_library_without_deps_is_still_as_generated():
    draft = reconciled(project(TREE), write={"~/New/n.h": ""})
    assert text(draft, "~/New/CMakeLists.txt") == generated(call("New", HDRS="n.h", DEPS=""))


def test_a_library_that_loses_its_last_file_goes_with_the_deps_on_it():
    draft = reconciled(project(TREE), delete=["~/Idle/idle.h"])
    assert path("~/Idle/BUILD.bazel") not in draft
    assert "Idle" not in text(draft, "~/A/BUILD.bazel") + text(draft, "~/A/CMakeLists.txt")


def test_a_new_component_of_the_sample_is_complete():
    new = {
        "~/New/Passes.td": 'include "mlir/Pass/PassBase.td"\n',
        "~/New/Passes.h": includes("mlir/Pass/Pass.h", "~/New/Passes.h.inc"),
        "~/New/Passes.cpp": includes("~/New/Passes.h", "~/Dialect/Flow/IR/FlowOps.h"),
        "~/New/test/new.mlir": "// RUN: iree-opt %s | FileCheck %s\n",
    }
    draft = reconciled(sample_project(), write=new)
    assert deps(draft, "~/New:New") == label(":PassesIncGen ~/Dialect/Flow/IR mlir:Pass")
    suite = call("lit", "iree_lit_test_suite", SRCS="new.mlir", TOOLS="FileCheck iree-opt")
    assert text(draft, "~/New/test/CMakeLists.txt").endswith(f"iree_add_all_subdirs()\n\n{suite}\n{MARKER}\n")
    assert check(draft.project, ["missing-dep", "unused-dep", "cmake-drift", "unlisted-file", "missing-file"]) == []


def suite(tests, exclude="", data="", tools="//tools:opt"):
    def listed(attribute, words, indent):
        return rule("x", **{attribute: words}).split("\n", 2)[2][:-3].replace("\n", f"\n{indent}")[4:]

    lines = ["iree_lit_test_suite(", '    name = "lit",', "    srcs = enforce_glob("]
    lines += [f"        {listed('x', tests, '    ')[4:]}", '        include = ["*.mlir"],']
    lines += [f"        {listed('exclude', exclude, '    ')}"] * bool(exclude) + ["    ),"]
    lines += [f"    {listed('data', data, '')}"] * bool(data) + [f"    {listed('tools', tools, '')}", ")\n"]
    return build("\n".join(lines))


TESTS = {
    "~/A/test/BUILD.bazel": suite("a.mlir m.mlir", "spec.mlir", "spec.mlir", "//tools:opt //tools:run"),
    "~/A/test/a.mlir": "// RUN: opt %s",
    "~/A/test/m.mlir": "// RUN: opt --spec=%p/spec.mlir %s | run",
    "~/A/test/spec.mlir": "",
    "~/B/test/BUILD.bazel": suite("b.mlir"),
    "~/B/test/CMakeLists.txt": generated(call("lit", "iree_lit_test_suite", SRCS="b.mlir", TOOLS="opt")),
    "~/B/test/b.mlir": "// RUN: opt %s",
}


def test_a_lit_test_takes_its_data_and_tools_along():
    draft = reconciled(project(TREE, TESTS), {f"~/A/test/{n}.mlir": f"~/B/test/{n}.mlir" for n in ("m", "spec")})
    assert text(draft, "~/B/test/BUILD.bazel") == suite(
        "b.mlir m.mlir", "spec.mlir", "spec.mlir", "//tools:opt //tools:run"
    )
    expected = call("lit", "iree_lit_test_suite", SRCS="b.mlir m.mlir", TOOLS="opt run", DATA="spec.mlir")
    assert text(draft, "~/B/test/CMakeLists.txt") == generated(expected)
    assert not {"spec", "run", "m.mlir"} & set(text(draft, "~/A/test/BUILD.bazel").replace(":", '"').split('"'))
    assert "spec" not in text(draft, "~/A/test/BUILD.bazel")


def test_a_copy_of_test_data_is_listed_as_data():
    copies = {"~/B/test/c.mlir": "// RUN: opt %p/spec.mlir", "~/B/test/spec.mlir": ""}
    draft = reconciled(project(TREE, TESTS), write=copies)
    assert text(draft, "~/B/test/BUILD.bazel") == suite("b.mlir c.mlir", "spec.mlir", "spec.mlir")


def test_moving_data_that_another_package_lists_by_label_is_pointed_out():
    borrower = {"~/B/test/BUILD.bazel": suite("b.mlir", data="~/A/test:spec.mlir")}
    draft = reconciled(project(TREE, TESTS, borrower), {"~/A/test/spec.mlir": "~/A/test/renamed.mlir"})
    assert text(draft, "~/A/test/BUILD.bazel").count("renamed.mlir") == 2
    assert text(draft, "~/B/test/BUILD.bazel") == suite("b.mlir")
    assert "export A/test/renamed.mlir" in draft.warnings[0]


def test_a_suite_that_globs_needs_no_entry():
    globbing = "file(GLOB T *.mlir)\n" + call("lit", "iree_lit_test_suite", SRCS="${T}")
    draft = reconciled(project(TREE, {"~/C/CMakeLists.txt": globbing}), write={"~/C/c.mlir": "// RUN: true"})
    assert text(draft, "~/C/CMakeLists.txt") == globbing


def test_the_last_test_takes_the_directory_with_it():
    draft = reconciled(project(TREE, TESTS), delete=["~/B/test/b.mlir"])
    assert [name for name in draft.project.files() if "/B/test/" in name] == []
