import pytest

from pipeline_planner._advice import checking
from pipeline_planner._source.workers import meanwhile
from tests.sample_tree import sample_repository
from tests.trees import commit, planner


@pytest.mark.parametrize("options", [[], ["--rev", "HEAD"]])
def test_two_cores_give_the_answer_and_the_warnings_of_one(tmp_path, monkeypatch, options):
    commit(sample_repository(tmp_path), {"~/DispatchCreation/Extra.td": "def Half : Pass<"})
    alone = planner("check", "--format", "json", *options, cwd=tmp_path)
    monkeypatch.setattr(checking, "_WORTH_TWO_CORES", 0)
    assert "Extra.td:1: warning" in alone.err
    assert planner("check", "--format", "json", *options, cwd=tmp_path) == alone


def test_an_error_on_the_other_core_is_raised_here():
    with meanwhile(lambda: 1 // 0) as wait, pytest.raises(ZeroDivisionError):
        wait()
