"""The checkouts that people have: sparse, partial, with converted line ends, with SHA-256, or that git refuses."""

import json
import shlex
import shutil

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._model.project import open_project
from pipeline_planner._source.conversion import BlobConverter
from pipeline_planner._source.journal import apply_changes
from pipeline_planner._source.source import changed_paths
from tests.sample_tree import sample_repository
from tests.trees import ROOT, commit, git, planner, write_tree

FILES = {"in/a.h": "a\nb\n", "out/b.h": "b\n", "out/deep/c.h": "c\n", "out/logo.png": "png", ".gitignore": "*.log\n"}
MOVE = ("move-pass", "RemoveZeroExtentTensors", "--to", "DispatchCreation")


@pytest.fixture
def origin(tmp_path):
    commit(tmp_path / "origin", FILES)
    git(tmp_path / "origin", "config", "uploadpack.allowFilter", "true")
    return tmp_path / "origin"


def clone(origin, *options):
    git(origin.parent, "clone", "-q", *options, origin.as_uri(), "clone")
    return origin.parent / "clone"


def contents(source):
    return {path: (source.read(path), source.mode(path)) for path in source.paths}


@pytest.mark.parametrize("options", [["in"], ["--sparse-index", "in"], ["--no-cone", "/in/"]])
def test_a_sparse_checkout_reads_like_a_whole_one(origin, options):
    (origin / "in/link.h").symlink_to("../out/b.h")
    (origin / "out/link.h").symlink_to("../in/a.h")
    (origin / "out/b.h").chmod(0o755)
    commit(origin)
    root = clone(origin)
    git(root, "sparse-checkout", "set", *options)
    sparse, whole = open_project(root).source, open_project(origin).source
    assert not (root / "out").exists()
    assert contents(sparse) == contents(whole)
    assert changed_paths(open_project(root, "HEAD").source, sparse) == set()


@pytest.mark.parametrize("options", [["in"], ["--no-cone", "/in/"]])
def test_a_file_that_is_off_the_disk_is_edited_only_after_the_offered_command(origin, options):
    git(origin, "sparse-checkout", "set", *options)
    with pytest.raises(Refusal, match="sparse checkout"):
        apply_changes(origin, ChangeSet([FileChange(None, "out/b.h", b"", b"new")]), "Create")
    changes = ChangeSet([FileChange("out/deep/c.h", "out/deep/c.h", b"c\n", b"d\n")])
    with pytest.raises(Refusal) as refused:
        apply_changes(origin, changes, "Edit")
    assert refused.value.evidence == ("out/deep/c.h",)
    git(origin.parent, *shlex.split(refused.value.reason.split("`")[1])[1:])
    apply_changes(origin, changes, "Edit")
    assert (origin / "out/deep/c.h").read_text() == "d\n"


def test_a_rename_in_a_sparse_checkout_sees_every_caller(tmp_path):
    root = sample_repository(tmp_path)
    rename = ("rename-pass", "FoldUnitExtentDimsForFunc", "Foo", "--format", "json")
    whole = json.loads(planner(*rename, cwd=root).out)
    git(root, "sparse-checkout", "set", f"{ROOT}/DispatchCreation")
    sparse = json.loads(planner(*rename, cwd=root).out)
    assert sparse["diff"] == whole["diff"]
    assert f"git sparse-checkout add {ROOT}/GlobalOptimization" in sparse["warnings"][-1]
    assert planner(*rename, "--apply", cwd=root).code == 3
    assert git(root, "status", "--porcelain") == ""


@pytest.mark.parametrize("revision", [None, "HEAD"])
def test_a_blobless_clone_fetches_its_text_in_one_request(origin, revision, monkeypatch):
    root = clone(origin, "--filter=blob:none", "--sparse")
    monkeypatch.setenv("GIT_TRACE", str(trace := origin.parent / "trace"))
    source = open_project(root, revision).source
    assert [source.read(path) for path in ("in/a.h", "out/b.h", "out/deep/c.h")] == [b"a\nb\n", b"b\n", b"c\n"]
    assert trace.read_text().count("built-in: git fetch") == 1
    assert git(root, "rev-list", "--objects", "--missing=print", "HEAD").count("?") == 1  # the picture


def test_a_file_that_cannot_be_fetched_stops_the_command(origin):
    root = clone(origin, "--filter=blob:none", "--sparse")
    shutil.rmtree(origin)
    with pytest.raises(InputError, match="partial clone lacks files"):
        open_project(root).read("in/a.h")


def test_a_failure_of_git_is_shown(origin, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for arguments in (["passes"], ["passes", "--rev", "HEAD"], ["review", "HEAD", "HEAD"]):
        code, _, err = planner(*arguments, cwd=origin)
        assert (code, "dubious ownership" in err) == (2, True)


def test_a_tree_inside_a_larger_repository_has_what_git_has(origin):
    commit(origin, {"out/planner.toml": ""})
    git(origin, "sparse-checkout", "set", "--no-cone", "/*", "!deep")
    write_tree(origin, {"out/run.log": "", "out/new.h": ""})
    assert list(open_project(origin / "out").source.paths) == ["b.h", "deep/c.h", "logo.png", "new.h", "planner.toml"]


@pytest.mark.parametrize("kind", ["autocrlf", "sha256"])
def test_only_an_edited_file_differs_from_its_commit(origin, tmp_path, kind):
    if kind == "autocrlf":
        commit(origin, {"crlf.h": "stored\r\n"})
        root = clone(origin, "-c", "core.autocrlf=true")
    else:
        git(tmp_path, "init", "-q", "--object-format=sha256", "sha256")
        commit(root := tmp_path / "sha256", FILES)
    write_tree(root, {"out/b.h": "edited\r\n"})
    assert changed_paths(open_project(root, "HEAD").source, open_project(root).source) == {"out/b.h"}


def test_a_patch_has_the_line_ends_of_each_blob_and_runs_no_filter(origin):
    commit(origin, {"crlf.h": "stored\r\nso\r\n", ".gitattributes": "a.h filter=spy\n"})
    root = clone(origin, "-c", "core.autocrlf=true", "-c", "core.safecrlf=true")
    changes = ChangeSet(
        [
            FileChange("in/a.h", "in/a.h", b"a\r\nb\r\n", b"a\r\nc\r\n"),
            FileChange("crlf.h", "moved.h", b"stored\r\nso\r\n", b"stored\r\nthus\r\n"),
            FileChange(None, "new.h", b"", b"new\r\n"),
        ]
    )
    git(root, "config", "filter.spy.clean", "touch ran; cat")
    objects = git(root, "count-objects")
    converted = BlobConverter(root).changes(changes)
    assert [change.after for change in converted] == [b"a\nc\n", b"stored\r\nthus\r\n", b"new\n"]
    assert (git(root, "count-objects"), (root / "ran").exists()) == (objects, False)
    write_tree(root.parent, {"patch": git_patch(converted)})
    git(root, "apply", "--index", "../patch")
    assert (root / "in/a.h").read_bytes() == b"a\r\nc\r\n"


def test_git_takes_the_patch_and_the_series_of_an_autocrlf_checkout(tmp_path):
    root = clone(sample_repository(tmp_path / "origin"), "-c", "core.autocrlf=true")
    assert planner(*MOVE, "--patch", "../patch", "--series", "../series", "--apply", cwd=root).code == 0
    git(root, "add", "--all")
    applied = git(root, "write-tree")
    for command in (["apply", "../patch"], ["apply", "--index", "../patch"], ["am", "../series"]):
        git(root, "reset", "-q", "--hard")
        git(root, *command)
        git(root, "add", "--all")
        assert git(root, "write-tree") == applied
