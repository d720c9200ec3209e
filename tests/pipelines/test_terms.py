import pytest

from pipeline_planner._pipelines.terms import apply


@pytest.mark.parametrize(("a", "b", "quotient", "rest"), [(7, 2, 3, 1), (-7, 2, -3, -1), (7, -2, -3, 1)])
def test_division_rounds_towards_zero_as_in_cpp(a, b, quotient, rest):
    assert (apply("/", a, b), apply("%", a, b)) == (quotient, rest)
