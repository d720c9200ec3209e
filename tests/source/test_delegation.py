import os
import signal

import pytest

from pipeline_planner._source.delegation import delegated, delegating
from pipeline_planner._source.workers import run_in_fork

pytestmark = pytest.mark.usefixtures("second_core")


@delegated
def process_and_quotient(divisor):
    return os.getpid(), 6 // divisor


def test_a_delegated_function_runs_in_the_other_process_only_within_the_block():
    with delegating("json"):
        process, quotient = process_and_quotient(divisor=2)
    assert (process != os.getpid(), quotient) == (True, 3)
    assert process_and_quotient(3) == (os.getpid(), 2)


def test_an_error_is_raised_here_and_the_other_process_goes_on():
    with delegating("json"):
        with pytest.raises(ZeroDivisionError):
            process_and_quotient(0)
        assert process_and_quotient(1)[0] != os.getpid()


def test_this_process_takes_over_from_one_that_was_killed():
    with delegating("json"):
        os.kill(process_and_quotient(1)[0], signal.SIGKILL)
        assert process_and_quotient(2) == (os.getpid(), 3)


def test_a_later_fork_leaves_the_connection_alone():
    with delegating("json"), run_in_fork(lambda: process_and_quotient(1)[0] == os.getpid()) as ran_there:
        assert ran_there()
