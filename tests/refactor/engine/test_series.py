from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.changes import ChangeSet, FileChange, compose
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.series import Series
from tests import trees
from tests.change_sets import changed, changes_to, file_sets


def plan(*changes, **fields):
    return replace(Plan("Change", (), ChangeSet(changes)), **fields)


@given(files=file_sets, data=st.data())
def test_composed_changes_do_what_the_two_do_in_turn(files, data):
    first = data.draw(changes_to(files))
    second = data.draw(changes_to(changed(files, first)))
    both = compose(first, second)
    contents = {path: data for path, (data, _) in changed(files, both).items()}
    assert contents == {path: data for path, (data, _) in changed(changed(files, first), second).items()}
    assert all(files[change.old_path][0] == change.before for change in both if change.old_path)


def test_a_move_there_and_back_changes_nothing():
    there, back = FileChange("a", "b", b"1", b"2"), FileChange("b", "a", b"2", b"1")
    assert not compose(ChangeSet([there]), ChangeSet([back]))


def test_each_step_sees_the_ones_before_and_the_earlier_series_stays_usable():
    start = Series(trees.project({"a": "1"}))
    one = start.then(plan(FileChange("a", "b", b"1", b"2"), renamed_flags={"x": "y", "p": "q"}))
    two = one.then(plan(FileChange("b", "c", b"2", b"3"), renamed_flags={"y": "z", "q": "p"}, changes_order=True))
    assert (start.project.read("a"), one.project.read("b"), two.project.read("c")) == (b"1", b"2", b"3")
    whole = two.plan("Both")
    assert list(whole.changes) == [FileChange("a", "c", b"1", b"3")]
    assert (whole.title, whole.renamed_flags, whole.changes_order, len(whole.parts)) == ("Both", {"x": "z"}, True, 2)
    assert one.plan("Unused") == one.parts[0]
