import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline_planner._cli.main import application
from pipeline_planner._render.schemas import schemas
from tests.sample_tree import sample_repository
from tests.tools import require
from tests.trees import planner

COMMANDS = [name for name in application() if not name.startswith("-")]
REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_a_line_in_the_manual(name, tmp_path):
    assert f"planner {name}" in " ".join(planner(name, "--help", cwd=tmp_path).out.partition("Example")[2].split())
    assert f"| `{name}" in (REPOSITORY / "docs/reference/commands.md").read_text()


def test_the_committed_schemas_are_those_of_the_models():
    assert {file.name: file.read_text() for file in (REPOSITORY / "schemas").iterdir()} == schemas()


def test_the_directory_may_come_before_or_after_the_command(tmp_path):
    root = sample_repository(tmp_path / "sample")
    before = planner("-C", root, "passes", "--format", "json", cwd=tmp_path)
    assert before == planner("passes", "-C", root, "--format", "json", cwd=tmp_path)
    assert json.loads(before.out)["passes"]


@pytest.mark.parametrize("arguments", [["nonesuch"], ["passes", "--nonesuch"], ["show"], ["-C", "nowhere", "passes"]])
def test_bad_usage_exits_with_2_and_one_message(arguments, tmp_path):
    code, out, err = planner(*arguments, cwd=tmp_path)
    assert (code, out) == (2, "")
    assert err.startswith("planner: error: ")


def test_bash_completes_a_command(tmp_path):
    (tmp_path / "script").write_text(planner("completion", "bash", cwd=tmp_path).out)
    ask = 'source ./script; COMP_WORDS=(planner move-p); COMP_CWORD=1; _planner; echo "${COMPREPLY[@]}"'
    done = subprocess.run([require("bash"), "-c", ask], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["move-pass"]


def test_a_quick_question_imports_no_slow_library(tmp_path):
    root = sample_repository(tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "pipeline_planner", "show", "DecomposeConcat", "-C", root]
    imported = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=True).stderr.split()
    assert {"pydantic", "rich", "libcst", "graphviz", "httpx"}.isdisjoint(imported)


def test_the_overview_says_what_each_command_does_without_loading_one():
    script = "import sys; from pipeline_planner._cli.main import run; run(['--help']); print(*sys.modules)"
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    for name in COMMANDS:
        assert re.search(rf"^│ {name} +\w.*\w", shown, re.MULTILINE), name
    assert "pipeline_planner._model" not in shown


@pytest.mark.parametrize("name", COMMANDS)
def test_no_help_shows_an_empty_default(name, tmp_path):
    shown = " ".join(planner(name, "--help", cwd=tmp_path).out.replace("│", " ").split())
    assert "Usage: planner" in shown
    assert not re.search(r'\[default: (\(\)|\[\]|""|False|None)?\]', shown)
