import os
import shutil

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.project import open_project
from pipeline_planner._source.source import MAX_FILE_BYTES
from tests.trees import commit, git, path, write_tree

FILES = {"~/A/a.h": '#include "one.h"\n', "~/A/b é.h": "", ".gitignore": "*.log\n"}
NAMES = sorted(map(path, FILES))


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / "tree", FILES)
    return tmp_path / "tree"


def first_include(project):
    return scans(project)[path("~/A/a.h")].includes[0].spelled


def test_the_work_tree_has_untracked_files_and_lacks_deleted_and_ignored_ones(root):
    write_tree(root, {"new/deep/c.h": "", "new/x.log": "", "y.log": ""})
    (root / path("~/A/a.h")).unlink()
    assert list(open_project(root).source.paths) == [".gitignore", path("~/A/b é.h"), "new/deep/c.h"]


@pytest.mark.parametrize("has_git", [True, False])
def test_builds_and_other_repositories_inside_the_tree_are_left_out(root, has_git):
    write_tree(root, {"build/CMakeCache.txt": "", "build/a.h": "", "compiler/out/x/build.ninja": ""})
    commit(root / "third_party/llvm", {"b.h": ""})
    (root / "bazel-out").symlink_to(root)
    if not has_git:
        shutil.rmtree(root / ".git")
    assert list(open_project(root / path("~/A")).source.paths) == NAMES


def test_a_linked_worktree_and_a_link_to_the_tree_are_trees(root):
    git(root, "worktree", "add", "-q", "../linked")
    (root.parent / "link").symlink_to(root)
    assert [list(open_project(root.parent / name).source.paths) for name in ("linked", "link")] == [NAMES, NAMES]


def test_a_revision_ignores_the_work_tree_and_follows_links(root):
    (root / "link.h").symlink_to(path("~/A/a.h"))
    commit(root)
    write_tree(root, {"~/A/a.h": '#include "two.h"\n'})
    revision = open_project(root, "HEAD")
    assert (first_include(revision), first_include(open_project(root))) == ("one.h", "two.h")
    assert revision.read("link.h") == b'#include "one.h"\n'


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(root):
    file = root / path("~/A/a.h")
    os.utime(file, (1, 1))
    assert first_include(open_project(root)) == "one.h"
    replacement = write_tree(root, {"next": '#include "two.h"\n'}) / "next"
    os.utime(replacement, (1, 1))
    replacement.replace(file)
    assert first_include(open_project(root)) == "two.h"


def test_a_source_over_the_limit_is_refused(root):
    os.truncate(root / path("~/A/a.h"), 100 * MAX_FILE_BYTES)
    with pytest.raises(InputError, match=r"a\.h: .* over the limit"):
        scans(open_project(root))


@pytest.mark.parametrize("revision", ["nonesuch", "--output=x"])
def test_an_unknown_revision_is_named(root, revision):
    with pytest.raises(InputError, match="is not a commit"):
        open_project(root, revision)
