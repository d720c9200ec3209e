"""Writes files so that a failure leaves the old contents, and success keeps the owner and the permissions."""

import contextlib
import errno
import os
import stat
from pathlib import Path
from typing import NamedTuple


class Owner(NamedTuple):
    user: int
    group: int


class FileState(NamedTuple):
    data: bytes
    permissions: int
    owner: Owner | None = None


def replace_file(path: Path, data: bytes) -> None:
    """Writes the file whole or not at all. A link is followed; a device or a pipe is written directly."""
    if path.absolute().parts[1:2] in (("dev",), ("proc",)) or (path.exists() and not path.is_file()):
        path.write_bytes(data)
        return
    target = Path(os.path.realpath(path))
    staged = target.with_name(f".planner-{os.urandom(6).hex()}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        permissions = stat.S_IMODE(target.stat().st_mode) if target.exists() else default_permissions()
        write_durably(staged, FileState(data, permissions, owner_for(target)))
        os.replace(staged, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            os.unlink(staged)


def write_durably(path: Path, state: FileState) -> None:
    """Creates the file, and waits until it is on the disk."""
    # Without O_BINARY, Windows would write CRLF for each line feed.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600)
    try:
        rest = memoryview(state.data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
        _give(descriptor, state.owner)
        if hasattr(os, "fchmod"):
            os.fchmod(descriptor, state.permissions)
        else:
            os.chmod(path, state.permissions)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_directories(directory: Path) -> None:
    """Creates the directory and those above it, with the owner that `owner_for` gives."""
    for missing in reversed([each for each in (directory, *directory.parents) if not each.exists()]):
        owner = owner_for(missing)
        os.makedirs(missing, exist_ok=True)
        _give(missing, owner)


def owner_for(path: Path) -> Owner | None:
    """The file's owner. A new file is ours, unless we are root, as in a container: then it is its directory's."""
    if not hasattr(os, "chown") or (os.geteuid() != 0 and not path.exists()):
        return None
    status = next(each for each in (path, *path.absolute().parents) if each.exists()).stat()
    return Owner(status.st_uid, status.st_gid)


def default_permissions(executable: bool = False) -> int:
    """The permissions that a new file gets from this user."""
    umask = os.umask(0o077)
    os.umask(umask)
    return (0o777 if executable else 0o666) & ~umask


def _give(file: Path | int, owner: Owner | None) -> None:
    """Sets as much of the owner as is allowed: only root may give a file away, but a member may set the group."""
    if owner and hasattr(os, "chown"):
        for user in (owner.user, -1):
            with contextlib.suppress(OSError):
                os.chown(file, user, owner.group)
                return
