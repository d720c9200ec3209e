from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._edits.patch import git_patch, line_counts
from tests import trees
from tests.change_sets import changed, changes_to, file_sets, files_in, write_files


def test_a_move_with_an_edit_reads_as_git_writes_it():
    change = FileChange("old/a.cpp", "new/a.cpp", b"one\ntwo", b"one\n2\n3")
    assert git_patch(ChangeSet([change])).decode().splitlines() == [
        "diff --git a/old/a.cpp b/new/a.cpp",
        "rename from old/a.cpp",
        "rename to new/a.cpp",
        "--- a/old/a.cpp",
        "+++ b/new/a.cpp",
        "@@ -1,2 +1,3 @@",
        " one",
        "-two",
        "\\ No newline at end of file",
        "+2",
        "+3",
        "\\ No newline at end of file",
    ]
    assert line_counts(change) == (2, 1)


@given(files=file_sets, data=st.data())
def test_git_apply_gives_the_planned_bytes_and_modes(tmp_path_factory, files, data):
    changes = data.draw(changes_to(files))
    root = write_files(tmp_path_factory.mktemp("tree"), files)
    patch = tmp_path_factory.mktemp("patch") / "change.patch"
    patch.write_bytes(git_patch(changes))
    trees.git(root, "apply", "--allow-empty", patch)
    assert files_in(root) == changed(files, changes)
