from pipeline_planner._refactor.commands.fix import FIXABLE, fix
from pipeline_planner._rules.run import check
from tests.build_files import build, call, includes, rule
from tests.trees import path, project

LIBRARY = {"~/B/BUILD": build(rule("B", srcs="b.cpp", hdrs="b.h")), "~/B/b.cpp": "", "~/B/b.h": "", "~/A/a.cpp": ""}


def user(deps):
    return {"~/A/BUILD": build(rule("A", srcs="a.cpp", deps=deps))}


def found(*fixtures):
    findings = check(project(LIBRARY, *fixtures), ["dangling-dep"])
    return [(finding.severity, finding.message.partition(", but ")[2]) for finding in findings]


def test_a_target_or_a_package_that_does_not_exist():
    assert found(user(":Own ~/B ~/B:Old ~/Gone //runtime/base mlir:IR")) == [
        ("error", "A/BUILD has no target Own."),
        ("error", "B/BUILD has no target Old."),
        ("error", "Gone has no BUILD file."),
    ]


def test_a_macro_may_make_the_target():
    assert found(user("~/C:api_headers"), {"~/C/BUILD": build(rule("api", "some_macro"))}) == []


def test_cmake_names_that_say_where_their_target_is():
    deps = "::Own iree::compiler::B iree::compiler::B::Old iree::compiler::plugins::x MLIRIR"
    assert found({"~/A/CMakeLists.txt": call("A", SRCS="a.cpp", DEPS=deps)}) == [
        ("warning", "A/CMakeLists.txt has no target Own."),
        ("warning", "B/BUILD has no target Old."),
    ]


def test_the_fix_puts_the_right_dep_in_its_place():
    tree = project(LIBRARY, user("~/B:Old"), {"~/A/a.cpp": includes("~/B/b.h")})
    after = tree.with_changes(fix(tree, check(tree, FIXABLE)).changes)
    assert after.read(path("~/A/BUILD")).decode() == user("~/B")["~/A/BUILD"]
