import errno
import os

import pytest

from pipeline_planner._base.files import replace_file


def test_a_failed_write_leaves_the_old_file_and_names_it(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = tmp_path / "baseline"
    file.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError) as failure:
        replace_file(file, b"new")
    assert (failure.value.filename, file.read_bytes(), list(tmp_path.iterdir())) == (str(file), b"old", [file])


def test_the_link_the_permissions_and_the_owner_are_kept(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o640)
    link.symlink_to(file)
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    old = file.stat()
    replace_file(link, b"new")
    new = file.stat()
    assert (link.is_symlink(), file.read_bytes()) == (True, b"new")
    assert (new.st_mode, new.st_uid, new.st_gid) == (old.st_mode, old.st_uid, old.st_gid)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace_file(pipe, b"patch")
        assert reader.read() == b"patch"
