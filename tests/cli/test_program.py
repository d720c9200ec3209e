"""The program as a process: its streams, its signals, and the commands that it offers."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.sample_tree import sample_repository
from tests.trees import git, planner

REPOSITORY = Path(__file__).parents[2]
PLANNER = f"{shlex.quote(sys.executable)} -m pipeline_planner"


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("explain >&-", 0, ""),
        ("nonesuch 2>&- <&-", 2, ""),
        ("explain >/dev/full", 2, "No space left on device\n"),
        ("nonesuch 2>/dev/full", 2, ""),
    ],
)
def test_output_that_cannot_be_written_gives_no_traceback(line, status, said):
    done = subprocess.run(["sh", "-c", f"{PLANNER} {line}"], cwd=REPOSITORY, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (status, said.count("\n"))
    assert done.stderr.endswith(said)


def test_ctrl_c_during_the_imports_gives_no_traceback():
    done = python(
        "import sys\n"
        "def interrupt(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'cyclopts': raise KeyboardInterrupt\n"
        "sys.addaudithook(interrupt)\n"
        "from pipeline_planner.__main__ import main; main()"
    )
    assert (done.returncode, done.stderr) == (130, "")


def test_the_demo_and_undo_need_nothing_that_windows_lacks(tmp_path):
    done = python(
        "import os, signal, sys\n"
        "sys.modules['fcntl'] = None\n"
        "for name in 'fchmod chown fchown geteuid killpg fork register_at_fork sched_getaffinity symlink'.split():\n"
        "    delattr(os, name)\n"
        "del signal.SIGKILL\n"
        "from pipeline_planner._cli.main import run\n"
        "from pipeline_planner._source import workers\n"
        "workers._workers = lambda: 1\n"
        "sys.exit(run(['demo', sys.argv[1]]) or run(['undo', '-C', sys.argv[1]]))",
        tmp_path / "demo",
    )
    assert done.returncode == 0, done.stderr
    assert git(tmp_path / "demo", "status", "--porcelain") == ""


def test_offered_commands_name_the_tree_unless_they_are_for_others(tmp_path):
    root = sample_repository(tmp_path / "a tree")
    start = "planner -C 'a tree' "

    def run(*arguments):
        return planner("-C", "a tree", *arguments, cwd=tmp_path).out

    refused = json.loads(run("move-pass", "SinkTransposes", "--to", "DispatchCreation", "--format", "json"))
    offered = refused["refusal"]["next_steps"][0]
    assert offered.startswith(start)
    assert f"`{start}undo`" in planner(*shlex.split(offered)[1:], cwd=tmp_path).out
    run("undo")
    assert f"fix: {start}" in run("check")
    assert "Fix: planner " in (sarif := run("check", "--format", "sarif"))
    assert "planner -C" not in sarif + planner("suggest", cwd=root).out
    assert json.loads(run("suggest", "--format", "json"))["suggestions"][0]["command"].startswith(start)
