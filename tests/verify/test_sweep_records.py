"""What benchmarks/move_sweep.py counts as verified, and how it counts refusals."""

import pytest

from benchmarks.refusal_reasons import reasons_table
from benchmarks.sweep_records import Log, Record, outcome_of
from pipeline_planner._verify.outcome import Check, Status

PASSED, FAILED, ALREADY_FAILING, NOT_RUN = Status


@pytest.mark.parametrize(
    ("compiles", "symbols", "sources", "outcome"),
    [
        ([PASSED, PASSED], PASSED, 2, "verified"),
        ([PASSED, ALREADY_FAILING], NOT_RUN, 2, "broken before"),
        ([FAILED, ALREADY_FAILING], NOT_RUN, 2, "failed"),
        ([PASSED, PASSED], FAILED, 2, "failed"),
        ([PASSED, PASSED], PASSED, 3, "partly verified"),
        ([PASSED, NOT_RUN], PASSED, 2, "unchecked"),
        ([PASSED, PASSED], NOT_RUN, 2, "unchecked"),
        ([], PASSED, 0, "unchecked"),
    ],
)
def test_a_plan_is_verified_only_if_every_check_ran_and_passed(compiles, symbols, sources, outcome):
    checks = [*(Check("compile", "A.cpp", status) for status in compiles), Check("symbols", "objects", symbols)]
    assert outcome_of(checks, sources) == outcome


def test_a_sweep_resumes_only_with_the_same_settings(tmp_path):
    record = Record("remove A", "remove-pass", False, "abc", "remove-pass A", "broken before", broken=["A.cpp"])
    Log(tmp_path / "log", {"seed": 1}).add(record)

    resumed = Log(tmp_path / "log", {"seed": 1})
    assert (list(resumed.records.values()), resumed.broken) == ([record], {"A.cpp"})
    with pytest.raises(SystemExit, match="other settings"):
        Log(tmp_path / "log", {"seed": 2})


def test_reasons_that_differ_only_in_names_are_counted_together():
    refusals = [
        ("binding", "getSize would mean something else", "1"),
        ("cycle", "Utils would need A, B and 3 more from Dialect/Flow", "2"),
        ("cycle", "Codegen would need C from Dialect/HAL", "3"),
    ]
    assert reasons_table(refusals).split("\n")[2:] == [
        "     2  cycle: X would need X from X",
        "          2; 3",
        "     1  binding: X would mean something else",
        "          1",
    ]
