import pytest

from pipeline_planner._model import parallel
from pipeline_planner._source.workers import run_in_fork
from tests.sample_tree import sample_repository
from tests.trees import commit, planner


@pytest.mark.parametrize("options", [[], ["--rev", "HEAD"]])
def test_two_cores_give_the_answer_and_the_warnings_of_one(tmp_path, monkeypatch, second_core, options):
    commit(sample_repository(tmp_path), {"~/DispatchCreation/Extra.td": "def Half : Pass<"})
    alone = planner("check", "--format", "json", *options, cwd=tmp_path)
    monkeypatch.setattr(parallel, "_WORTH_TWO_CORES", 0)
    assert "Extra.td:1: warning" in alone.err
    assert planner("check", "--format", "json", *options, cwd=tmp_path) == alone


def test_two_cores_write_the_report_of_one(tmp_path, monkeypatch, second_core):
    tree = sample_repository(tmp_path / "tree")
    with monkeypatch.context() as two_cores:
        two_cores.setattr(parallel, "_WORTH_TWO_CORES", 0)
        two_cores.setenv("PLANNER_CACHE_DIR", str(tmp_path / "cache"))
        planner("report", "-o", str(tmp_path / "two.html"), cwd=tree)
    planner("report", "-o", str(tmp_path / "one.html"), cwd=tree)
    assert b"planner move-symbol" in (tmp_path / "two.html").read_bytes()
    assert (tmp_path / "two.html").read_bytes() == (tmp_path / "one.html").read_bytes()


def test_an_error_on_the_other_core_is_raised_here():
    with run_in_fork(lambda: 1 // 0) as wait, pytest.raises(ZeroDivisionError):
        wait()
