import pytest

from pipeline_planner._refactor.commands.move_pass import move_pass
from pipeline_planner._refactor.requests.move_pass import MovePass
from tests import trees
from tests.sample_tree import sample_project

SOURCE = trees.path("~/DispatchCreation/FoldUnitExtentDims.cpp")


@pytest.mark.parametrize("gap", [b" ", b" \\\n  "])
def test_each_half_of_a_split_source_debugs_under_a_flag_of_its_own(gap):
    staying = b'"iree-dispatch-creation-fold-unit-extent-dims"'
    source = b"#define DEBUG_TYPE" + gap + staying + b"\n" + sample_project().read(SOURCE)
    plan = move_pass(sample_project({SOURCE: source}), MovePass(("FoldUnitExtentDimsForFunc",), "LinalgExt"), True)
    assert [
        path for path, change in plan.changes.written.items() if path.endswith(".cpp") and staying in change.after
    ] == [SOURCE]
