import pytest

from pipeline_planner._rules.run import check
from tests.trees import project

INCLUDE = '#include "iree/compiler/Codegen/A.h"'


def run(text):
    tree = project({"~/Codegen/A.h": "", "~/Utils/B.cpp": text})
    lines = [finding.line for finding in check(tree, ["layering"])]
    return lines, [(location.line, message) for location, message in tree.warnings]


@pytest.mark.parametrize(
    ("text", "reported"),
    [
        (f"{INCLUDE} // planner: allow(layering) For now.\n{INCLUDE}\n", [2]),
        (f"// planner: allow(cycle, layering) For now,\n// and for a while.\n{INCLUDE}\n{INCLUDE}\n", [4]),
        (f"\ufeff/* planner: allow(layering) For now. */\r\n{INCLUDE}\r\n", []),
        (f"// planner: allow(layering) For now.\n\n{INCLUDE}\n", [3]),
        (f"// planner: allow(cycle) For now.\n{INCLUDE}\n", [2]),
    ],
)
def test_a_waiver_covers_one_line_and_its_rules(text, reported):
    assert run(text) == (reported, [])


@pytest.mark.parametrize("comment", ["// planner: allow(layering)", "/* planner: allow(layering): */"])
def test_a_waiver_needs_a_reason(comment):
    assert run(f"{INCLUDE} {comment}\n") == (
        [1],
        [(1, "this waiver is ignored: give a reason after the closing parenthesis")],
    )


def test_a_misspelt_rule_is_pointed_out():
    assert run(f"{INCLUDE} // planner: allow(layers) For now.\n") == (
        [1],
        [(1, "this waiver names 'layers', which is not a rule")],
    )
