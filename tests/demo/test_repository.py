import subprocess

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._demo.repository import sample_files, write_repository
from tests import tools, trees


def test_the_sample_is_one_clean_commit_without_a_git_identity(tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    root = tmp_path / "new" / "démo dir"
    write_repository(root)
    assert sorted(trees.git(root, "ls-files").splitlines()) == sorted(sample_files())
    assert trees.git(root, "log", "--format=%s") == "Add the sample compiler"
    assert trees.git(root, "status", "--porcelain") == ""


def test_a_directory_in_use_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="is not empty"):
        write_repository(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


def test_a_file_is_no_place_for_it(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write the sample to .*file: Not a directory"):
        write_repository(tmp_path / "file")


def test_the_sample_is_formatted_as_its_own_settings_ask(tmp_path):
    write_repository(tmp_path)
    sources = [name for name in sample_files() if name.endswith((".h", ".cpp"))]
    command = [tools.require("clang-format"), "--dry-run", *sources]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr == ""
