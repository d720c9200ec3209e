"""Two cores give what one does."""

import os
import signal
from functools import partial

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._model import parallel
from pipeline_planner._source.workers import WorkerError
from tests.sample_tree import sample_repository
from tests.trees import ROOT, commit, planner, project

pytestmark = pytest.mark.usefixtures("second_core")


@pytest.fixture
def meeting(monkeypatch):
    """Runs three tasks. The first waits until the other process has started the last."""
    monkeypatch.setattr(parallel, "_WORTH_TWO_CORES", 0)
    started, starting = os.pipe()

    def run(last):
        def signalled():
            os.write(starting, b".")
            return last()

        tasks = [partial(os.read, started, 1), lambda: "middle", signalled]
        return parallel.on_two_cores(project({"a.cpp": ""}), tasks)

    yield run
    os.close(started)
    os.close(starting)


def test_the_results_are_in_the_order_of_the_tasks(meeting):
    first, middle, last = meeting(os.getpid)
    assert (first, middle, last != os.getpid()) == (b".", "middle", True)


def test_the_tasks_of_a_killed_process_are_done_here(meeting):
    parent = os.getpid()
    assert meeting(lambda: os.getpid() == parent or os.kill(os.getpid(), signal.SIGKILL)) == [b".", "middle", True]


def test_an_error_of_the_other_process_is_raised_here_with_its_type(meeting):
    def refuse():
        raise InputError("bad")

    with pytest.raises(InputError, match="bad"):
        meeting(refuse)


def test_an_error_that_only_the_other_process_has_is_reported(meeting):
    parent = os.getpid()
    with pytest.raises(WorkerError, match="ZeroDivisionError"):
        meeting(lambda: 1 // (os.getpid() == parent))


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (("move-pass", "RemoveZeroExtentTensors", "--to", "DispatchCreation"), 0),
        (("move-pass", "RemoveZeroExtentTensors", "--to", "DispatchCreation", "--relocate"), 0),
        (("move-pass", "iree-dispatch-creation-form-dispatch-regions", "--to", "Utils", "--create"), 3),
        (("review", "HEAD~", "HEAD"), 0),
    ],
)
def test_plans_refusals_and_reviews_are_those_of_one_core(command, status, tmp_path, monkeypatch):
    root = sample_repository(tmp_path / "tree")
    builder = (root / ROOT / "GlobalOptimization/Passes.cpp").read_text()
    call = next(line for line in builder.splitlines(keepends=True) if ".addPass(" in line)
    commit(root, {"~/GlobalOptimization/Passes.cpp": builder.replace(call, call * 2)})
    with monkeypatch.context() as two_cores:
        two_cores.setattr(parallel, "_WORTH_TWO_CORES", 0)
        two_cores.setenv("PLANNER_CACHE_DIR", str(tmp_path / "cache"))
        shared = planner(*command, "--format", "json", cwd=root)
    assert shared == planner(*command, "--format", "json", cwd=root)
    assert shared.code == status
