import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.errors import InputError
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._refactor.engine.plan import Plan, Step
from pipeline_planner._refactor.engine.plan_file import load_plan, save_plan
from tests.change_sets import changes_to, file_sets

PLAN = Plan("Move", (Step("Move a", "it belongs there"),), ChangeSet([FileChange("a", "b", b"1\n", b"2\n")]))


@pytest.fixture
def saved(tmp_path):
    save_plan(PLAN, tmp_path / "plan.json")
    return tmp_path / "plan.json"


@given(changes=file_sets.flatmap(changes_to))
def test_a_plan_is_read_back_exactly(tmp_path_factory, changes):
    plan = Plan("Café", PLAN.steps, changes, ("careful",), ("nothing moves",), {"old": "new"}, True, (PLAN, PLAN))
    file = tmp_path_factory.mktemp("plan") / "plan.json"
    save_plan(plan, file)
    assert load_plan(file) == plan


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_that_an_editor_saved_anew_is_the_same_plan(saved, encoding):
    saved.write_bytes(saved.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_plan(saved) == PLAN


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"schema_version": 1', '"schema_version": 2', "version 1, not 2"),
        ('"schema_version": 1,', "", "not a plan"),
        ('"title": "Move"', '"title": 3', r"plan.json:3: title"),
        ('  "title"', '<<<<<<< HEAD\n  "title"', "plan.json:3: unresolved merge conflict"),
        ('"new_path": "b"', '"new_path": "../b"', "not the path of a file in the work tree"),
        ('"new_path": "b"', '"new_path": "/b"', "not the path of a file in the work tree"),
        ('"new_path": "b"', '"new_path": ".git/config"', "not the path of a file in the work tree"),
        ('"after": "2', r'"after": "\udce9', "the text of b is not utf-8"),
        ("{", "diff --git a/a b/b", "this is a patch"),
    ],
)
def test_a_damaged_plan_is_explained(saved, old, new, message):
    saved.write_text(saved.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load_plan(saved)


def test_a_file_may_be_changed_only_once(saved):
    record = json.loads(saved.read_text())
    saved.write_text(json.dumps(record | {"files": record["files"] * 2}))
    with pytest.raises(InputError, match="a is changed twice"):
        load_plan(saved)


@given(cut=st.integers(0, 300))
def test_a_half_written_plan_names_its_line(tmp_path_factory, cut):
    file = tmp_path_factory.mktemp("plan") / "plan.json"
    save_plan(PLAN, file)
    file.write_bytes(file.read_bytes()[:cut])
    with pytest.raises(InputError, match=r"plan\.json:\d+: not valid JSON"):
        load_plan(file)
