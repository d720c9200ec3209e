"""A request is the one description of a refactoring: its command, its step and its method of `api` come from it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pipeline_planner
from pipeline_planner._cli.refactoring_commands import parse_request
from pipeline_planner._refactor.engine.request import request_names, request_type
from tests.sample_tree import sample_repository

REQUEST = '''
from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class AddNote(Request):
    """Write a note."""

    TOPIC = "code"

    text: Annotated[str, Argument("What it says.")]
    path: Annotated[str, Option("Its file.", "--at")] = "NOTE"
'''
COMMAND = """
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish


def add_note(project, request, trial):
    draft = Draft(project)
    draft.create(request.path, request.text.encode())
    return finish(draft, "Add a note", request.allow, trial)
"""
USE = """
from pipeline_planner._cli.main import run
from pipeline_planner.api import Tree

run(["--help"])
run(["add-note", "one", "--apply"])
open("../steps.toml", "w").write('version = 1\\nsteps = ["add-note two --at STEP"]')
run(["plan", "../steps.toml", "--apply"])
Tree().add_note("three", path="API").apply()
"""


def test_a_new_request_and_its_command_need_no_further_plumbing(tmp_path):
    package = shutil.copytree(Path(pipeline_planner.__file__).parent, tmp_path / "code" / "pipeline_planner")
    (package / "_refactor/requests/add_note.py").write_text(REQUEST)
    (package / "_refactor/commands/add_note.py").write_text(COMMAND)
    root = sample_repository(tmp_path / "tree")
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    done = subprocess.run([sys.executable, "-c", USE], cwd=root, env=environment, capture_output=True, check=True)
    assert [(root / name).read_text() for name in ("NOTE", "STEP", "API")] == ["one", "two", "three"]
    assert b"Write a note." in done.stdout


@pytest.mark.parametrize("name", request_names())
def test_a_request_with_every_option_is_read_back_from_its_command_line(name):
    def sample(field):
        text = f"{'-' * (field.option == '--summary')}{field.name} 'x'"
        return True if field.type is bool else (text, "more") if field.is_repeated else text

    kind = request_type(name)
    request = kind(**{field.name: sample(field) for field in kind.described_fields()})
    assert parse_request(request.words()) == request
