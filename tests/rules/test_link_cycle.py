import pytest

from pipeline_planner._rules.run import check
from tests.build_files import build, includes, rule
from tests.trees import project

LOW = includes("~/Low/low.h")
CLASS = "struct Hooks {\n  virtual int first();\n  virtual int second();\n  int plain();\n  int other();\n};\n"
TREE = {
    "~/Low/BUILD": build(rule("Low", srcs="low.cpp", hdrs="low.h")),
    "~/Low/low.h": f"int rank();\n{CLASS}",
    "~/High/BUILD": build(rule("High", srcs="high.cpp", deps="~/Low")),
}


def found(low, high, *fixtures):
    tree = project(TREE, {"~/Low/low.cpp": LOW + low, "~/High/high.cpp": LOW + high}, *fixtures)
    return [(finding.line, finding.message) for finding in check(tree, ["link-cycle"])]


def test_a_function_that_only_a_library_above_defines():
    assert found("int f() { return rank(); }", "int rank() { return 1; }") == [
        (2, "Low needs rank, which is defined in High, a library that depends on it.")
    ]


def test_the_vtable_is_beside_the_first_virtual_function():
    first, second = "int Hooks::first() { return 1; }", "int Hooks::second() { return 2; }"
    assert found(first, second) == [
        (2, "The vtable that Low holds needs Hooks::second, which is defined in High, a library that depends on it.")
    ]
    assert found(second, first) == []


def test_a_member_that_another_member_calls():
    assert found("int Hooks::other() { return plain(); }", "int Hooks::plain() { return 2; }") == [
        (2, "Low needs Hooks::plain, which is defined in High, a library that depends on it.")
    ]


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("int f() { return 0; } // rank()", "int rank() { return 1; }"),
        ("int f(int rank) { return rank; }", "int rank() { return 1; }"),
        ("int f() { return rank(); }", "namespace other {\nint rank() { return 1; }\n}"),
        ("int f() { return rank(); }", "namespace {\nint rank() { return 1; }\n}"),
        ("int rank() { return 0; }\nint f() { return rank(); }", "int rank(int n) { return n; }"),
        ("int Hooks::other() { return something.plain(); }", "int Hooks::plain() { return 2; }"),
    ],
)
def test_other_things_of_the_same_name(low, high):
    assert found(low, high) == []
