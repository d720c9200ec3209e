"""Deps through aliases and on upstream. test_build_rules.py has the plain ones."""

from pipeline_planner._rules.run import check
from tests.build_files import build, includes, label, rule
from tests.trees import project

ARITH = "mlir/Dialect/Arith/IR/Arith.h"
TREE = {
    "~/B/BUILD": build(
        rule("B", srcs="b.cpp", hdrs="b.h", deps="mlir:ArithDialect"), 'alias(name = "Other", actual = ":B")'
    ),
    "~/B/b.cpp": includes(ARITH),
    "~/B/b.h": "",
    "~/D/BUILD": build(rule("D", srcs="d.cpp", deps="mlir:IR")),
}


def unused(deps, *headers, other=()):
    user = {"~/A/BUILD": build(rule("A", srcs="a.cpp", deps=deps)), "~/A/a.cpp": includes(*headers)}
    findings = check(project(TREE, user, dict(other)), ["unused-dep"])
    return [finding.subject for finding in findings if finding.path.endswith("A/BUILD")]


def test_an_alias_is_judged_by_what_it_stands_for():
    assert unused("~/B:Other") == [label("~/B:Other")]
    assert unused("~/B:Other", "~/B/b.h") == []


def test_an_upstream_dep_whose_headers_are_known():
    assert unused("mlir:ArithDialect mlir:Mystery") == [label("mlir:ArithDialect")]
    assert unused("mlir:ArithDialect", ARITH) == []


def test_an_upstream_dep_stays_if_a_header_of_the_tree_needs_it_and_does_not_link_it():
    needy = {"~/C/BUILD": build(rule("C", hdrs="c.h")), "~/C/c.h": includes(ARITH)}
    assert unused("~/C mlir:ArithDialect", "~/C/c.h", other=needy) == []
    assert unused("~/B mlir:ArithDialect", "~/B/b.h", other={"~/B/b.h": includes(ARITH)}) == [
        label("mlir:ArithDialect")
    ]
