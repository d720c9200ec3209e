import errno
import itertools
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.project import open_project
from pipeline_planner._source import journal
from pipeline_planner._source.journal import apply_changes, recover, undo
from tests import trees
from tests.change_sets import changed, changes_to, file_sets, files_in, snapshot, write_files

FILES = {"edited.h": b"caf\xe9\r\n", "old/moved.sh": b"echo", "deleted.td": b"def X;\n", "other": b"untouched"}
CHANGES = ChangeSet(
    [
        FileChange("edited.h", "edited.h", b"caf\xe9\r\n", b"th\xe9\r\n"),
        FileChange("old/moved.sh", "new/deep/moved.sh", b"echo", b"echo moved"),
        FileChange("deleted.td", None, b"def X;\n", b""),
        FileChange(None, "new/created.cpp", b"", b"int x;\n"),
    ]
)
WRITES = ("open", "write", "fchmod", "fsync", "replace", "unlink", "mkdir", "rmdir")


def tree_at(root):
    trees.write_tree(root, FILES)
    (root / "old/moved.sh").chmod(0o750)
    (root / "edited.h").chmod(0o444)
    return root


@pytest.fixture
def root(tmp_path):
    return tree_at(tmp_path / "tree")


@pytest.fixture(autouse=True)
def state_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    # Waiting for the disk would take most of these tests' time, and shows in none of them.
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return tmp_path / "state"


class Killed(BaseException):
    """Nothing handles it, and every later write raises it again, as if the process were gone."""


def run_with_fault(action, at, fault, lasting):
    """Runs `action`, failing its write number `at`, and each later one if `lasting`. Says whether it got that far."""
    count = itertools.count()
    struck = []

    def faulty(name, real):
        def call(*args, **kwargs):
            frees_space = name in ("unlink", "rmdir") and isinstance(fault, OSError)
            number = next(count)
            if number == at or (lasting and number > at and not frees_space):
                struck.append(name)
                if name == "write":
                    real(args[0], args[1][: len(args[1]) // 2])
                raise fault
            return real(*args, **kwargs)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in WRITES:
            patch.setattr(os, name, faulty(name, getattr(os, name)))
        try:
            action()
        except (InputError, type(fault)) as error:
            return bool(struck), str(error)
    return bool(struck), None


FULL_DISK = OSError(errno.ENOSPC, "No space left on device")
FAULTS = pytest.mark.parametrize(
    ("fault", "lasting"),
    [(Killed(), True), (FULL_DISK, True), (FULL_DISK, False), (KeyboardInterrupt(), False)],
    ids=["kill", "full disk", "one failed write", "interrupt"],
)


def both_states(tmp_path):
    root = tree_at(tmp_path / "reference")
    before = snapshot(root)
    apply_changes(root, CHANGES, "Change")
    return before, snapshot(root)


def files_of(state):
    """A fault may keep an emptied directory from being removed, which loses nothing."""
    return {path: entry for path, entry in state.items() if entry[0] is not False}


@FAULTS
def test_a_fault_at_any_write_of_an_apply_leaves_all_or_nothing(tmp_path, fault, lasting):
    before, after = map(files_of, both_states(tmp_path))
    for at in itertools.count():
        root = tree_at(tmp_path / str(at))
        struck, error = run_with_fault(lambda: apply_changes(root, CHANGES, "Change"), at, fault, lasting)  # noqa: B023
        if error is None or "nothing was changed" in error:
            assert files_of(snapshot(root)) == (after if error is None else before)
        open_project(root)
        assert files_of(snapshot(root)) in (before, after)
        if files_of(snapshot(root)) == after:
            undo(root)
            assert files_of(snapshot(root)) == before
        if not struck:
            break
    assert at > 25


@FAULTS
def test_a_fault_at_any_write_of_an_undo_leaves_all_or_nothing(tmp_path, fault, lasting):
    before, after = map(files_of, both_states(tmp_path))
    for at in itertools.count():
        root = tree_at(tmp_path / str(at))
        apply_changes(root, CHANGES, "Change")
        struck, error = run_with_fault(lambda: undo(root), at, fault, lasting)  # noqa: B023
        if error is None or "nothing was changed" in error:
            assert files_of(snapshot(root)) == (before if error is None else after)
        recover(root)
        if files_of(snapshot(root)) == after:
            undo(root)
        assert files_of(snapshot(root)) == before
        if not struck:
            break
    assert at > 20


def interrupted_before_commit(root):
    def die(_):
        raise Killed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(journal._Journal, "commit", die)
        apply_changes(root, CHANGES, "Change")


def test_a_recovery_that_is_killed_at_any_write_is_finished_by_the_next(tmp_path):
    before, _ = both_states(tmp_path)
    for at in itertools.count():
        root = tree_at(tmp_path / str(at))
        interrupted_before_commit(root)
        struck, _ = run_with_fault(lambda: recover(root), at, Killed(), True)  # noqa: B023
        recover(root)
        assert snapshot(root) == before
        if not struck:
            break


def test_recovery_keeps_an_edit_made_since_and_says_where_the_old_contents_are(root, capsys):
    interrupted_before_commit(root)
    (root / "new/created.cpp").write_bytes(b"my work")
    recover(root)
    assert {path: data for path, (data, _) in files_in(root).items()} == FILES | {"new/created.cpp": b"my work"}
    report = capsys.readouterr().err
    assert "except for new/created.cpp" in report
    assert Path(report.split()[-1]).is_file()


@given(files=file_sets, data=st.data())
def test_apply_gives_the_planned_files_and_undo_the_exact_old_tree(tmp_path_factory, files, data):
    changes = data.draw(changes_to(files).filter(len))
    root = write_files(tmp_path_factory.mktemp("tree"), files)
    before = snapshot(root)
    apply_changes(root, changes, "Change")
    assert files_in(root) == changed(files, changes)
    undo(root)
    assert snapshot(root) == before


def test_permissions_are_kept_and_nothing_is_staged(root):
    trees.commit(root)
    apply_changes(root, CHANGES, "Change")
    assert (root / "new/deep/moved.sh").stat().st_mode & 0o777 == 0o750
    assert (root / "edited.h").stat().st_mode & 0o777 == 0o444
    assert trees.git(root, "diff", "--cached") == ""
    assert not (root / "old").exists()


@pytest.mark.parametrize(
    ("path", "data", "evidence"),
    [
        ("edited.h", b"mine", "edited.h was edited"),
        ("deleted.td", None, "deleted.td is gone"),
        ("new/created.cpp", b"mine", "new/created.cpp already exists"),
    ],
)
def test_a_plan_whose_files_have_changed_is_refused(root, path, data, evidence):
    (root / path).unlink(missing_ok=True)
    trees.write_tree(root, {path: data} if data else {})
    before = snapshot(root)
    with pytest.raises(Refusal) as refused:
        apply_changes(root, CHANGES, "Change")
    assert refused.value.evidence == (evidence,)
    assert snapshot(root) == before


@pytest.mark.parametrize("path", ["../outside/file", "link/file", ".git/hooks/file", "{outside}/file"])
def test_nothing_is_written_outside_the_work_tree(root, path):
    outside = root.parent / "outside"
    outside.mkdir()
    (root / "link").symlink_to(outside)
    with pytest.raises(InputError, match="outside the work tree"):
        apply_changes(root, ChangeSet([*CHANGES, FileChange(None, path.format(outside=outside), b"", b"x")]), "Change")
    assert not list(outside.iterdir())
    assert not (root / "new").exists()


def test_an_edit_through_a_link_inside_the_tree_keeps_the_link(root):
    (root / "alias").symlink_to("other")
    apply_changes(root, ChangeSet([FileChange("alias", "alias", b"untouched", b"touched")]), "Change")
    assert (root / "alias").is_symlink()
    assert (root / "other").read_bytes() == b"touched"
    with pytest.raises(Refusal, match="symbolic link"):
        apply_changes(root, ChangeSet([FileChange("alias", "moved", b"touched", b"touched")]), "Change")


def test_undo_refuses_to_overwrite_a_later_edit_and_works_once_that_is_gone(root):
    before = snapshot(root)
    apply_changes(root, CHANGES, "Change")
    (root / "new/created.cpp").write_bytes(b"my work")
    edited = snapshot(root)
    with pytest.raises(Refusal) as refused:
        undo(root)
    assert refused.value.evidence == ("new/created.cpp has changed since",)
    assert snapshot(root) == edited
    (root / "new/created.cpp").unlink()
    undo(root)
    assert snapshot(root) == before


def test_undo_goes_back_through_a_bounded_history(root):
    for number in range(journal.MAX_HISTORY + 2):
        apply_changes(root, ChangeSet([FileChange(None, f"file{number}", b"", b"x")]), f"Add {number}")
    titles = [undo(root).title for _ in range(journal.MAX_HISTORY)]
    assert titles == [f"Add {number}" for number in range(journal.MAX_HISTORY + 1, 1, -1)]
    with pytest.raises(InputError, match="nothing to undo"):
        undo(root)


@pytest.mark.parametrize(
    ("text", "message"), [("{", "not valid JSON"), ("[]", "damaged"), ('{"version": 9}', "version 1, not 9")]
)
def test_a_damaged_record_is_named(root, state_home, text, message):
    apply_changes(root, CHANGES, "Change")
    [record] = state_home.rglob("*.json")
    record.write_text(text)
    with pytest.raises(InputError, match=f"{record.name}.*{message}"):
        undo(root)


def test_undo_with_nothing_to_restore_keeps_its_record(root):
    trees.commit(root)
    before = files_in(root)
    apply_changes(root, CHANGES, "Change")
    trees.git(root, "stash", "-u")
    code, _, err = trees.planner("undo", cwd=root)
    assert (code, "nothing to restore" in err) == (2, True)
    trees.git(root, "stash", "pop")
    assert undo(root).restored == sorted(CHANGES.paths)
    assert files_in(root) == before


def test_undo_counts_only_what_it_restored(root):
    apply_changes(root, CHANGES, "Change")
    (root / "new/created.cpp").unlink()
    assert trees.planner("undo", cwd=root).out == 'Undid "Change": restored 4 paths; 1 more needed no change.\n'


def test_a_record_can_be_dropped_to_reach_the_one_before(root):
    for name in ("first", "second"):
        apply_changes(root, ChangeSet([FileChange(None, name, b"", b"x")]), name)
    assert trees.planner("undo", "--forget", cwd=root).out == 'Forgot "second"; no file was changed.\n'
    assert (undo(root).restored, (root / "second").exists()) == (["first"], True)


def test_an_interrupted_undo_leaves_the_tree_as_it_found_it_or_is_complete(tmp_path):
    before, _ = map(files_of, both_states(tmp_path))
    for at in itertools.count():
        root = tree_at(tmp_path / str(at))
        apply_changes(root, CHANGES, "Change")
        (root / "new/created.cpp").unlink()
        found = files_of(snapshot(root))
        struck, _ = run_with_fault(lambda: undo(root), at, KeyboardInterrupt(), False)  # noqa: B023
        assert files_of(snapshot(root)) in (found, before)
        assert not list((tmp_path / "state").rglob("pending.json"))
        if not struck:
            break
    assert at > 20


def test_apply_and_undo_keep_each_owner(root):
    # Only root can give a file away; anyone else tests with a group of their own.
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))

    def owners(*names):
        return {((root / name).stat().st_uid, (root / name).stat().st_gid) for name in names}

    for path in (root, *root.rglob("*")):
        os.chown(path, *owner)
    apply_changes(root, CHANGES, "Change")
    assert owners("edited.h", "new/deep/moved.sh") == {owner}
    assert {user for user, _ in owners("new", "new/deep", "new/created.cpp")} == {owner[0]}
    undo(root)
    assert owners(*FILES) == {owner}
