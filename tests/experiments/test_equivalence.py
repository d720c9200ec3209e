import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._experiments.equivalence import fingerprint
from pipeline_planner._profiles.experiments import Experiments


def function(*lines, name="f"):
    body = "\n".join(lines)
    return f'"t.func"() <{{sym_name = "{name}"}}> ({{\n^bb0(%a: i32, %b: i32):\n{body}\n}}) : () -> ()\n'


def same(left, right):
    return fingerprint(left, Experiments()) == fingerprint(right, Experiments())


def test_independent_ops_may_swap_and_be_renumbered():
    assert same(
        function('%0 = "t.load"(%a)', '%1 = "t.read"(%b)', '"t.return"(%0, %1)'),
        function('%0 = "t.read"(%b)', '%1 = "t.load"(%a)', '"t.return"(%1, %0)'),
    )


def test_symbols_may_swap():
    first, second = function('"t.return"(%a)', name="first"), function('"t.return"(%b)', name="second")
    assert same(first + second, second + first)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        pytest.param(['"t.return"(%a, %b)'], ['"t.return"(%b, %a)'], id="operands"),
        pytest.param(['%0:2 = "t.two"()', '"t.return"(%0#0)'], ['%0:2 = "t.two"()', '"t.return"(%0#1)'], id="results"),
        pytest.param(['%0 = "t.c"() {s = "%a"}'], ['%0 = "t.c"() {s = "%b"}'], id="strings"),
        pytest.param(['%0 = "t.neg"(%a)'], ['%0 = "t.neg"(%a)', '%1 = "t.neg"(%a)'], id="duplicates"),
        pytest.param(['"t.put"(%a)', '"t.put"(%b)'], ['"t.put"(%b)', '"t.put"(%a)'], id="effects"),
        pytest.param(['%0 = "t.load"()', '"t.put"(%a)'], ['"t.put"(%a)', '%0 = "t.load"()'], id="read and effect"),
        pytest.param(
            ['%0 = "t.call"(%a)', '%1 = "t.call"(%b)'], ['%0 = "t.call"(%b)', '%1 = "t.call"(%a)'], id="calls"
        ),
        pytest.param(
            ['%0 = "t.loop"() ({', '%1 = "t.load"()', '"t.yield"(%1)', "})", '"t.put"(%b)'],
            ['"t.put"(%b)', '%0 = "t.loop"() ({', '%1 = "t.load"()', '"t.yield"(%1)', "})"],
            id="reads in regions",
        ),
        pytest.param(
            ['%0 = "t.loop"() ({', '"t.put"(%a)', '"t.yield"()', "})", '"t.put"(%b)'],
            ['"t.put"(%b)', '%0 = "t.loop"() ({', '"t.put"(%a)', '"t.yield"()', "})"],
            id="effects in regions",
        ),
        pytest.param(
            ['%0 = "t.if"() ({', '"t.yield"(%a)', "}, {", '"t.yield"(%b)', "})"],
            ['%0 = "t.if"() ({', '"t.yield"(%b)', "}, {", '"t.yield"(%a)', "})"],
            id="regions",
        ),
    ],
)
def test_differences_that_count(left, right):
    assert not same(function(*left), function(*right))


@given(st.lists(st.sampled_from(['%0 = "t.a"(%0)', '"t.b"() ({', "}, {", "})", "^bb1(%0: i1):", '"', "%"])))
def test_text_that_is_not_ir_still_ignores_indentation(lines):
    assert same("\n".join(lines), "\n  ".join(lines))
