"""The rules about build files, and their fixes."""

import pytest

from pipeline_planner._refactor.commands.fix import fix
from pipeline_planner._rules.run import check
from tests.build_files import MARKER, build, call, generated, includes, label, rule
from tests.sample_tree import sample_project
from tests.trees import files, project

RULES = ("cycle", "missing-dep", "unused-dep", "cmake-drift", "unlisted-file", "missing-file")

HEALTHY = {
    "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp", deps="~/B mlir:IR")),
    "~/A/CMakeLists.txt": generated(call("A", SRCS="a.cpp", DEPS="MLIRIR iree::compiler::B")),
    "~/A/a.cpp": includes("~/B/b.h"),
    "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp", hdrs="b.h")),
    "~/B/b.cpp": "",
    "~/B/b.h": "",
}
WITHOUT_DEP = {
    "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp", deps="mlir:IR")),
    "~/A/CMakeLists.txt": generated(call("A", SRCS="a.cpp", DEPS="MLIRIR")),
}
SUITE = 'iree_lit_test_suite(name = "lit", srcs = enforce_glob(["a.mlir"], include = ["*.mlir"], exclude = ["x.mlir"]))'


def found(*fixtures, rules=RULES):
    tree = project(HEALTHY, *fixtures)
    return [f"{f.severity} {f.rule} {tree.profile.short(f.path)}:{f.line} {f.subject}" for f in check(tree, rules)]


def fixed(*fixtures):
    """The files that the fix writes, and its warnings."""
    tree = project(HEALTHY, *fixtures)
    plan = fix(tree, check(tree, (*RULES, "stale-flag")))
    return {change.new_path: change.after for change in plan.changes}, plan.warnings


def test_healthy_trees_are_quiet():
    assert found() == []
    assert [f.subject for f in check(sample_project(), RULES)] == []


def test_a_cycle_is_reported_once_at_its_least_used_dep_with_its_path():
    tree = project(HEALTHY, {"~/B/BUILD.bazel": build(rule("B", srcs="b.cpp", hdrs="b.h", deps="~/A"))})
    (finding,) = check(tree, ["cycle"])
    assert (finding.severity, finding.subject, finding.line) == ("error", label("~/A"), 7)
    assert [e.text for e in finding.evidence] == ["B depends on A", "A depends on B", "includes iree/compiler/B/b.h"]


def test_a_missing_dep_is_at_the_include():
    assert found(WITHOUT_DEP) == ["error missing-dep A/a.cpp:1 iree/compiler/B/b.h"]
    assert fixed(WITHOUT_DEP) == (files({name: HEALTHY[name] for name in WITHOUT_DEP}), ())


def test_any_target_that_lists_the_file_may_have_the_dep():
    twins = build(rule("C", srcs="c.cpp", hdrs="c.h", deps="~/B"), rule("Headers", hdrs="c.h"))
    assert found({"~/C/BUILD": twins, "~/C/c.h": includes("~/B/b.h"), "~/C/c.cpp": ""}) == []


def test_a_missing_dep_that_bazel_lets_pass_is_a_warning():
    fixture = {"~/C/BUILD": build(rule("C", hdrs="c.h")), "~/C/c.h": includes("~/B/b.h")}
    assert found(fixture) == ["warning missing-dep C/c.h:1 iree/compiler/B/b.h"]


def test_a_dep_that_would_make_a_cycle_is_not_added():
    back = {"~/A/BUILD.bazel": build(rule("A", srcs="a.cpp", hdrs="a.h", deps="~/B")), "~/A/a.h": ""}
    written, warnings = fixed(back, {"~/A/CMakeLists.txt": "", "~/B/b.cpp": includes("~/A/a.h")})
    assert written == {}
    assert warnings == ("B/b.cpp:1: missing-dep is not fixed. A depends on B, so the dep would make a cycle.",)


def test_an_unused_dep():
    assert found({"~/A/a.cpp": ""}) == [f"warning unused-dep A/BUILD.bazel:7 {label('~/B')}"]
    assert (
        fixed({"~/A/a.cpp": ""})[0][f"{label('~/A')[2:]}/CMakeLists.txt"].decode() == WITHOUT_DEP["~/A/CMakeLists.txt"]
    )


@pytest.mark.parametrize(
    "fixture",
    [
        {"~/A/a.cpp": "", "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp"))},
        {"~/A/a.cpp": includes("b/api.h"), "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp", hdrs="inc/b/api.h"))},
        {
            "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp", deps="~/B ~/C")),
            "~/A/a.cpp": includes("~/C/c.h"),
            "~/C/BUILD": build(rule("C", hdrs="c.h", deps="~/B")),
            "~/C/c.h": includes("~/B/b.h"),
        },
        {
            "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp", deps="~/Api ~/B")),
            "~/A/a.cpp": includes("~/Api/api.h"),
            "~/B/b.cpp": includes("~/Api/api.h"),
            "~/Api/BUILD": build(rule("Api", hdrs="api.h")),
            "~/Api/api.h": "",
        },
    ],
    ids=["only to link", "include directory of its own", "reached through a header", "implements an API"],
)
def test_a_dep_without_a_plain_include_may_be_needed(fixture):
    assert found(fixture, rules=["unused-dep"]) == []


def test_drift_in_a_generated_file():
    drifted = {"~/A/CMakeLists.txt": generated(call("A", SRCS="old.cpp", DEPS="MLIRIR"))}
    assert found(drifted) == [
        "error cmake-drift A/CMakeLists.txt:8 a.cpp",
        "error cmake-drift A/CMakeLists.txt:9 old.cpp",
        "error cmake-drift A/CMakeLists.txt:11 iree::compiler::B",
    ]
    assert fixed(drifted) == (files({"~/A/CMakeLists.txt": HEALTHY["~/A/CMakeLists.txt"]}), ())


@pytest.mark.parametrize(
    ("sign", "missing"),
    [
        ({"planner.toml": '[builds]\ncmake_mapping_files = ["names.py"]\n'}, "names.py"),
        ({"build_tools/bazel_to_cmake/bazel_to_cmake.py": ""}, "build_tools/bazel_to_cmake/bazel_to_cmake_targets.py"),
    ],
)
def test_drift_is_not_looked_for_without_a_mapping_file(sign, missing):
    mapped = {"~/A/CMakeLists.txt": generated(call("A", SRCS="a.cpp", DEPS="Mapped iree::compiler::B"))}
    assert check(project(HEALTHY, mapped), ["cmake-drift"])
    assert check(tree := project(HEALTHY, mapped, sign), ["cmake-drift"]) == []
    assert [(place.path, "cmake-drift is not run" in text) for place, text in tree.warnings] == [(missing, True)]


def test_whole_targets_drift_too_except_below_the_marker():
    cmake = generated(call("Stale")) + call("ByHand")
    assert MARKER in cmake
    expected = ["error cmake-drift A/CMakeLists.txt:1 A", "error cmake-drift A/CMakeLists.txt:5 Stale"]
    assert found({"~/A/CMakeLists.txt": cmake}) == expected


def test_a_hand_written_file_is_compared_only_in_its_sources():
    assert found({"~/A/CMakeLists.txt": call("A", SRCS="a.cpp", DEPS="Other")}) == []
    assert found({"~/A/CMakeLists.txt": call("A")}) == ["warning cmake-drift A/CMakeLists.txt:1 a.cpp"]


def test_a_source_that_only_cmake_lists_is_added_to_bazel():
    cmake = generated(call("A", SRCS="a.cpp n.cpp", DEPS="MLIRIR iree::compiler::B"))
    expected = {"~/A/BUILD.bazel": build(rule("A", srcs="a.cpp n.cpp", deps="~/B mlir:IR"))}
    written, _ = fixed({"~/A/CMakeLists.txt": cmake, "~/A/n.cpp": ""})
    assert [text.split() for text in written.values()] == [text.split() for text in files(expected).values()]


def test_unlisted_files():
    tests = {"~/A/test/BUILD": SUITE, **{f"~/A/test/{name}.mlir": "// RUN: opt" for name in "abx"}}
    assert found(tests, {"~/A/n.cpp": "", "~/A/n.h": "", "~/A/examples/e.cpp": ""}) == [
        "error unlisted-file A/n.cpp:1 n.cpp",
        "error unlisted-file A/test/b.mlir:1 b.mlir",
        "warning unlisted-file A/n.h:1 n.h",
    ]


def test_a_test_directory_without_build_files_gets_a_suite():
    forgotten = {"~/B/test/b.mlir": "// RUN: opt", "~/B/test/input.mlir": ""}
    assert found(forgotten) == []
    tests = {"~/A/test/BUILD": SUITE, "~/A/test/a.mlir": "// RUN: opt"}
    assert found(tests, forgotten) == ["warning unlisted-file B/test/b.mlir:1 b.mlir"]
    assert found(tests, forgotten, fixed(tests, forgotten)[0]) == []


def test_an_unlisted_source_is_listed_with_the_deps_that_it_needs():
    written, _ = fixed(WITHOUT_DEP, {"~/A/a.cpp": "", "~/A/n.cpp": includes("~/B/b.h")})
    assert written == files(
        {
            "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp n.cpp", deps="~/B mlir:IR")),
            "~/A/CMakeLists.txt": generated(call("A", SRCS="a.cpp n.cpp", DEPS="MLIRIR iree::compiler::B")),
        }
    )


def test_a_listed_file_must_exist_or_be_generated():
    made = 'genrule(name = "make", outs = ["made.h"])\n'
    fixture = {"~/B/BUILD.bazel": build(rule("B", srcs="b.cpp gone.cpp", hdrs="b.h made.h"), made)}
    assert found(fixture) == ["error missing-file B/BUILD.bazel:7 gone.cpp"]


def test_a_build_file_that_was_not_understood_raises_no_alarm():
    assert found({"~/A/BUILD.bazel": 'iree_compiler_cc_library(\n    name = "A",\n    srcs = ['}) == []


def test_a_stale_flag_gets_its_successor():
    tree = sample_project({"run.sh": "iree-opt --iree-flow-remove-zero-extent-tensors in.mlir\n"})
    plan = fix(tree, check(tree, ["stale-flag"]))
    assert [change.after for change in plan.changes] == [
        b"iree-opt --iree-global-opt-remove-zero-extent-tensors in.mlir\n"
    ]


@pytest.mark.parametrize(
    "loop",
    [
        "file(GLOB TESTS CONFIGURE_DEPENDS *_test.cpp)\nforeach(T ${TESTS})\n  my_test(${T})\nendforeach()",
        "file(GLOB TESTS *_test.cpp)\nforeach(T IN LISTS TESTS)\n  add_executable(${NAME} ${T})\nendforeach()",
        "foreach(N IN ITEMS a b)\n  foreach(M 1)\n  endforeach()\n  add_executable(${N} ${N}_test.cpp)\nendforeach()",
    ],
)
def test_the_files_that_a_cmake_loop_builds_are_listed(loop):
    printed = "file(GLOB ALL *.cpp)\nforeach(T ${ALL})\n  message(STATUS ${T})\nendforeach()"
    sources = {f"~/T/{name}.cpp": "" for name in ("main", "a_test", "b_test", "dead")}
    cmake = {"~/T/CMakeLists.txt": f"add_library(main main.cpp)\n{loop}\n{printed}\n"}
    assert found(sources, cmake) == ["warning unlisted-file T/dead.cpp:1 dead.cpp"]
