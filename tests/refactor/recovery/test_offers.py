"""What a refusal says, and the commands that it offers."""

import pytest

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._render.text.refusal import refusal_text
from tests.sample_tree import sample_project


@pytest.fixture(scope="module")
def refusal():
    with pytest.raises(Refusal) as raised:
        request = MovePass(("SinkTransposes",), "DispatchCreation", create=True, keep_flag=True, allow=("layering",))
        plan(sample_project(), request)
    return raised.value


def test_only_the_options_that_do_something_are_offered(refusal):
    assert refusal.next_steps[-1] == "planner move-pass SinkTransposes --to DispatchCreation --keep-flag"
    assert "--from" not in refusal.next_steps[0]


def test_a_dep_that_does_not_exist_yet_has_no_line(refusal):
    assert [line.rpartition(": ")[2] for line in refusal.evidence if " depend" in line] == [
        "after the move, DispatchCreation would depend on GlobalOptimization",
        "GlobalOptimization depends on DispatchCreation",
    ]


def test_a_long_reason_opens_with_its_first_clauses():
    reason = (
        "the name `tile` would be ambiguous, because " + "one of many other declarations and " * 3 + "more are seen"
    )
    assert refusal_text(Refusal(RefusalKind.BINDING, reason)).splitlines()[0].endswith("would be ambiguous,")
