"""The flow that every refactoring shares, on the sample."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests import trees
from tests.change_sets import files_in, snapshot
from tests.sample_tree import sample_repository

MOVE = ("move-pass", "RemoveZeroExtentTensors", "--to", "DispatchCreation")
STEPS = """\
version = 1
title = "Move and rename"
steps = [
  "planner move-pass RemoveZeroExtentTensors --to DispatchCreation",
  "rename-pass DispatchCreation:RemoveZeroExtentTensors DropEmptyTensors",
]
"""


@pytest.fixture
def root(tmp_path):
    return sample_repository(tmp_path / "tree")


def succeed(*args, cwd):
    code, out, err = trees.planner(*args, cwd=cwd)
    assert code == 0, err
    return out


def validated(text, schema):
    document = json.loads(text)
    jsonschema.validate(document, json.loads((Path(__file__).parents[2] / "schemas" / schema).read_text()))
    return document


def test_the_patch_the_saved_plan_and_apply_agree_and_undo_takes_each_back(root):
    start = snapshot(root)
    out = succeed(*MOVE, "--patch", "../move.patch", "--plan", "../move.json", cwd=root)
    assert snapshot(root) == start
    assert (root.parent / "move.patch").read_text() in out
    assert out.endswith("The work tree is unchanged; --apply changes it.\n")
    validated((root.parent / "move.json").read_text(), "plan-file.json")

    assert validated(succeed(*MOVE, "--apply", "--format", "json", cwd=root), "plan.json")["applied"]
    moved = files_in(root)
    assert succeed("undo", cwd=root).startswith('Undid "Move ')
    assert snapshot(root) == start

    succeed("apply", "../move.json", cwd=root)
    assert files_in(root) == moved
    code, out, _ = trees.planner("apply", "../move.json", "--format", "json", cwd=root)
    assert (code, json.loads(out)["refusal"]["kind"]) == (3, "stale")
    validated(succeed("undo", "--format", "json", cwd=root), "undo.json")

    trees.git(root, "apply", "../move.patch")
    assert files_in(root) == moved


def test_a_plan_that_fails_to_verify_is_not_applied(root):
    compiler = root.parent / "compiler"
    compiler.write_text('#!/bin/sh\ncase "$*" in *planned*) echo "a.cpp:1:1: error: no"; exit 1;; esac\n')
    compiler.chmod(0o755)
    sources = [path for path in files_in(root) if path.endswith(".cpp")]
    database = [{"directory": str(root), "file": path, "arguments": [str(compiler), path]} for path in sources]
    (root.parent / "compile_commands.json").write_text(json.dumps(database))
    start = snapshot(root)
    code, out, _ = trees.planner(*MOVE, "--apply", "--verify", "--build-dir", "..", "--tblgen", "true", cwd=root)
    assert (code, snapshot(root)) == (1, start)
    assert out.endswith("The plan failed to verify; the work tree is unchanged.\n")


@pytest.mark.parametrize(
    ("options", "message"), [(["--verify"], "needs --build-dir"), (["--thorough"], "go with --verify")]
)
def test_half_a_request_to_verify_is_bad_usage(root, options, message):
    code, _, err = trees.planner(*MOVE, *options, cwd=root)
    assert (code, message in err) == (2, True)


def test_steps_give_one_change_or_one_commit_each(root):
    (root.parent / "steps.toml").write_text(STEPS)
    out = succeed("plan", "../steps.toml", "--apply", "--series", "../steps.mbox", "--no-diff", cwd=root)
    assert out.startswith("Move and rename\n\nSummary\n") and "\n\nStep 1 of 2: Move " in out
    applied = files_in(root)
    assert trees.path("~/DispatchCreation/DropEmptyTensors.cpp") in applied
    succeed("undo", cwd=root)

    trees.git(root, "am", "../steps.mbox")
    assert files_in(root) == applied
    assert [subject.split()[0] for subject in trees.git(root, "log", "-2", "--format=%s").splitlines()] == [
        "Rename",
        "Move",
    ]


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("version = 1", "version = 2", 2, "steps.toml:1: this release reads version 1, not 2"),
        ("title", "titel", 2, "steps.toml:2: unknown key 'titel'; did you mean title?"),
        ("rename-pass Dis", "show Dis", 2, "steps.toml:5: "),
        ("rename-pass DispatchCreation:RemoveZeroExtentTensors DropEmptyTensors", "undo", 2, "5: `undo` is not a"),
        (
            "rename-pass DispatchCreation:RemoveZeroExtentTensors DropEmptyTensors",
            "plan x",
            2,
            "5: `plan` is not a refactoring",
        ),
        (" DropEmptyTensors", " DropEmptyTensors --apply", 2, "steps.toml:5: options that say"),
        (" DropEmptyTensors", " 'DropEmptyTensors", 2, "steps.toml:5: No closing quotation"),
        ("DispatchCreation:Remove", "GlobalOptimization:Remove", 2, "steps.toml:5: no pass is named"),
        ("move-pass RemoveZeroExtentTensors", "move-pass SinkTransposes", 3, "step 1 (../steps.toml:4): "),
    ],
)
def test_a_bad_step_is_named_by_its_line_and_nothing_changes(root, old, new, code, message):
    (root.parent / "steps.toml").write_text(STEPS.replace(old, new))
    outcome = trees.planner("plan", "../steps.toml", "--apply", cwd=root)
    assert (outcome.code, trees.git(root, "status", "--short")) == (code, "")
    assert message in outcome.err
