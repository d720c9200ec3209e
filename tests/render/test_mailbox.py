from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._refactor.engine.plan import Plan, Step
from pipeline_planner._render.text.mailbox import configured_author, mailbox
from tests import trees
from tests.change_sets import changed, changes_to, file_sets, files_in, write_files

STEPS = (Step("Move the file", "it says\n---\ndiff --git a/x b/x\nin café"),)


@settings(max_examples=25)
@given(files=file_sets, data=st.data())
def test_git_am_makes_one_commit_of_each_part_with_the_planned_bytes(tmp_path_factory, files, data):
    first = data.draw(changes_to(files).filter(len))
    second = data.draw(changes_to(changed(files, first)).filter(len))
    parts = (Plan("Move it to the café", STEPS, first), Plan("Move it again", (), second))
    root = write_files(tmp_path_factory.mktemp("tree"), files)
    trees.commit(root)
    trees.git(root, "config", "user.name", "Zoë, of the Team")
    trees.git(root, "config", "user.email", "zoe@example.invalid")
    series = tmp_path_factory.mktemp("series") / "series.mbox"
    series.write_bytes(mailbox(Plan("Both", (), ChangeSet(), parts=parts), configured_author(root)))

    trees.git(root, "am", series)

    assert files_in(root) == changed(changed(files, first), second)
    assert trees.git(root, "log", "-2", "--format=%an: %s").splitlines() == [
        "Zoë, of the Team: Move it again",
        "Zoë, of the Team: Move it to the café",
    ]
    assert trees.git(root, "log", "-1", "--format=%b", "HEAD~").startswith("* Move the file. It says ---")
