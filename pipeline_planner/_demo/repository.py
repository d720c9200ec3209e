"""Writes out the sample compiler that ships in this package."""

from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._source.git import git

_SAMPLE = Path(__file__).with_name("sample")

# The commit is the sample's, not the user's: it needs no identity, key or hook of theirs.
_COMMIT_SETTINGS = ("-c", "user.name=planner demo", "-c", "user.email=demo@example.invalid")
_COMMIT = ("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Add the sample compiler")


def sample_files() -> dict[str, bytes]:
    """The content of each file of the sample, by its path."""
    # An installer compiles lit.cfg.py along with the package's own modules.
    paths = (path for path in sorted(_SAMPLE.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(_SAMPLE).as_posix(): path.read_bytes() for path in paths}


def write_repository(root: Path) -> None:
    """Makes `root`, which must be new or empty, a git repository whose one commit is the sample."""
    try:
        if root.exists() and any(root.iterdir()):
            raise InputError(f"{root} is not empty; name a new directory for the sample")
        for name, data in sample_files().items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write the sample to {root}: {error.strerror}") from error
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all", "--force")
    git(root, *_COMMIT_SETTINGS, *_COMMIT)
