from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._experiments.shrinking import shrink


@pytest.mark.parametrize("count", [1, 2, 100, 1000])
def test_one_culprit_anywhere_takes_a_bisection(count):
    for culprit in range(0, count, 7):
        fails = cache(lambda indexes, culprit=culprit: culprit in indexes)
        assert list(shrink(count, fails))[-1] == (culprit,)
        assert fails.cache_info().currsize <= count.bit_length() + 2


@given(st.sets(st.integers(0, 199), max_size=5))
def test_finds_exactly_the_items_that_fail_together(culprits):
    assert list(shrink(200, culprits.issubset))[-1] == tuple(sorted(culprits))


@given(st.sets(st.frozensets(st.integers(0, 5))))
def test_whatever_fails_each_result_does_and_the_last_is_minimal(failing):
    def fails(indexes):
        return len(indexes) == 6 or frozenset(indexes) in failing

    results = list(shrink(6, fails))
    assert all(map(fails, results))
    assert not any(fails(set(results[-1]) - {item}) for item in results[-1])
