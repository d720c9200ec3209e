import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.processes import kill_with_children, split_command


@given(st.lists(st.text("a \t\\\"'", max_size=6), max_size=4))
def test_a_windows_command_line_splits_into_the_words_that_python_joined(words):
    assert split_command(subprocess.list2cmdline(words), windows=True) == words


@pytest.mark.parametrize("windows", [True, False])
def test_an_open_quote_is_an_error(windows):
    with pytest.raises(ValueError, match="closing"):
        split_command('cc "a', windows)


def test_a_process_is_stopped_where_there_are_no_process_groups(monkeypatch):
    monkeypatch.delattr(os, "killpg")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, text=True) as process:
        kill_with_children(process)
        assert process.wait() != 0
