"""Today's planner opens each kind of file that the release wrote, and acts on all of it."""

import base64
import hashlib
import json
import os
import shutil

import pytest

from pipeline_planner._refactor.engine.plan_file import load_plan, save_plan
from tests.compatibility.released import RELEASED
from tests.github.conftest import github  # noqa: F401
from tests.github.server import NUMBER
from tests.sample_tree import sample_repository
from tests.trees import ROOT, commit, planner, write_tree


def stored(name):
    return json.loads((RELEASED / name).read_text())


def answer(*args, cwd, code=0):
    outcome = planner(*args, "--format", "json", cwd=cwd)
    assert outcome.code == code, outcome.err
    return json.loads(outcome.out)


def contents(root):
    files = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def sample(tmp_path):
    return sample_repository(tmp_path / "sample")


def test_the_configuration(sample):
    shutil.copy(RELEASED / "planner.toml", sample)
    findings = [found for found in answer("check", cwd=sample, code=1)["findings"] if found["severity"] != "note"]
    assert {(found["rule"], found["severity"]) for found in findings} == {
        ("layering", "error"),
        ("layering", "warning"),
        ("lost-passes", "warning"),
    }
    assert any("A rule of this file." in found["message"] for found in findings)
    assert not any(found["path"].startswith(f"{ROOT}/Dialect/Util/") for found in findings)
    assert "DispatchCreation (" in planner("passes", "--in", "Dispatch", cwd=sample).out
    assert "Front" in planner("graph", cwd=sample).out


def test_the_baseline(sample):
    for name in ("planner.toml", "planner-baseline.json"):
        shutil.copy(RELEASED / name, sample)
    checked = answer("check", cwd=sample)
    assert checked["accepted_by_baseline"] == len(stored("planner-baseline.json")["findings"])
    assert checked["obsolete_baseline_entries"] == []
    assert [found for found in checked["findings"] if found["severity"] != "note"] == []


def test_the_plan(tmp_path):
    plan = stored("plan.json")
    before = {file["old_path"]: file["before"].encode(file["encoding"]) for file in plan["files"] if file["old_path"]}
    after = {file["new_path"]: file["after"].encode(file["encoding"]) for file in plan["files"] if file["new_path"]}
    commit(tmp_path, before)
    applied = answer("apply", RELEASED / "plan.json", cwd=tmp_path)
    assert contents(tmp_path) == after
    for key in ("title", "steps", "warnings", "effects", "renamed_flags"):
        assert applied[key] == plan[key]
    assert planner("undo", cwd=tmp_path).code == 0
    assert contents(tmp_path) == before


def test_the_plan_loses_nothing_when_it_is_read(tmp_path):
    save_plan(load_plan(RELEASED / "plan.json"), tmp_path / "again.json")

    def known(value, released):
        """Leaves out the keys that were added since the release."""
        if isinstance(released, dict):
            return {key: known(value[key], released[key]) for key in released}
        if isinstance(released, list):
            return [known(*pair) for pair in zip(value, released, strict=True)]
        return value

    plan = stored("plan.json")
    assert known(json.loads((tmp_path / "again.json").read_text()), plan) == plan


def test_the_step_file(sample):
    planned, released = answer("plan", RELEASED / "steps.toml", "--apply", cwd=sample), stored("plan.json")
    assert (planned["title"], planned["renamed_flags"]) == (released["title"], released["renamed_flags"])
    assert "CancelTransposesPass" in planner("passes", "--in", "DispatchCreation", cwd=sample).out
    assert "createCancelTransposesPass" in (sample / ROOT / "DispatchCreation/Passes.cpp").read_text()


def test_the_saved_review(github, tmp_path):  # noqa: F811
    review = stored("review.json")
    github.pull["head"]["sha"] = review["head"]
    github.patches = {comment["path"]: "@@ -0,0 +1,1 @@\n+added" for comment in review["comments"]}
    outcome = planner("post-review", RELEASED / "review.json", "--pull-request", NUMBER, cwd=tmp_path)
    assert outcome.code == 0, outcome.err
    for saved, posted in zip(review["comments"], github.comments, strict=True):
        assert (posted["path"], posted["line"]) == (saved["path"], saved["line"])
        assert saved["body"] in posted["body"]
        assert saved["fingerprint"] in posted["body"]
    [summary] = github.issue_comments
    assert review["changes"][0]["items"][0] in summary["body"]


@pytest.mark.parametrize(
    ("record", "command"), [("00000001.json", "undo"), ("pending.json", "passes")], ids=["undo", "recovery"]
)
def test_the_journal(record, command, tmp_path, monkeypatch):
    journal, root = stored("journal.json"), (tmp_path / "tree").resolve()

    def side(name):
        return {file["path"]: base64.b64decode(file[name]["base64"]) for file in journal["files"] if file[name]}

    commit(root, side("after"))
    # The directory's name is part of the format: a later release must look where this one wrote.
    directory = f"state/pipeline-planner/{hashlib.sha256(os.fsencode(root)).hexdigest()[:24]}"
    write_tree(tmp_path, {f"{directory}/{record}": json.dumps(journal | {"root": str(root)})})
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    outcome = planner(command, cwd=root)
    assert outcome.code == 0, outcome.err
    assert journal["title"] in outcome.out + outcome.err
    assert contents(root) == side("before")
    assert [name for name in journal["new_directories"] if (root / name).exists()] == []
