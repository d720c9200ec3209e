"""Change sets for tests: written as fixtures, or drawn at random, and the means to see what they did on disk."""

import stat

from hypothesis import strategies as st

from pipeline_planner._edits.changes import EXECUTABLE_FILE, REGULAR_FILE, ChangeSet, FileChange
from pipeline_planner._refactor.engine.plan import Plan, Step
from tests import trees

PATHS = ["a.cpp", "b c.h", "dir/é.td", "dir/deep/x", 'odd/"q"\t\\.txt', "odd/caf\udce9", "-dash", "a/b b/a.cpp"]

contents = st.lists(
    st.sampled_from(
        [b"a\n", b"b\n", b"c\r\n", b"\n", b"\r", b"caf\xe9\n", b"--- x\n", b"end", b"\xef\xbb\xbf", b"\0", b"From x\n"]
    ),
    max_size=14,
).map(b"".join)
file_sets = st.dictionaries(
    st.sampled_from(PATHS), st.tuples(contents, st.sampled_from([REGULAR_FILE, EXECUTABLE_FILE]))
)


@st.composite
def changes_to(draw, files):
    """Edits, moves, swaps, deletions and creations, for `files`: the content and mode of each path."""
    touched = [path for path in files if draw(st.booleans())]
    free = list(draw(st.permutations([path for path in PATHS if path not in files or path in touched])))
    changes = []
    for path in touched:
        before, mode = files[path]
        fate = draw(st.sampled_from(["edit", "move", "delete"]))
        if fate == "delete":
            changes.append(FileChange(path, None, before, b"", mode))
            continue
        new_path = free.pop(free.index(path) if fate == "edit" and path in free else -1)
        after = before[: draw(st.integers(0, len(before)))] + draw(contents) if draw(st.booleans()) else before
        if (path, before) != (new_path, after):
            changes.append(FileChange(path, new_path, before, after, mode))
    deleted = {change.old_path for change in changes if change.new_path is None}
    changes += [FileChange(None, path, b"", draw(contents)) for path in free[:2] if path not in deleted]
    return ChangeSet(changes)


def changed(files, changes):
    kept = {path: file for path, file in files.items() if path not in changes.paths}
    return kept | {path: (change.after, change.mode) for path, change in changes.written.items()}


def write_files(root, files):
    trees.write_tree(root, {path: data for path, (data, _) in files.items()})
    for path, (_, mode) in files.items():
        (root / path).chmod(stat.S_IMODE(mode))
    return root


def files_in(root):
    """The content and git's mode of each file."""
    found = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {
        file.relative_to(root).as_posix(): (
            file.read_bytes(),
            EXECUTABLE_FILE if _is_executable(file) else REGULAR_FILE,
        )
        for file in found
    }


def snapshot(root):
    """Every file and directory, with its exact permissions."""
    entries = (entry for entry in root.rglob("*") if ".git" not in entry.parts)
    return {
        entry.relative_to(root).as_posix(): (entry.is_file() and entry.read_bytes(), entry.lstat().st_mode)
        for entry in entries
    }


def plan_for(root, *fixtures, moves=None, deletes=()):
    """A plan that gives the tree at `root` these files. `moves` has the old path of some, by their new one."""
    origins = {trees.path(new): trees.path(old) for new, old in (moves or {}).items()}
    changes = [FileChange(path, None, (root / path).read_bytes(), b"") for path in map(trees.path, deletes)]
    for path, after in trees.files(*fixtures).items():
        old = origins.get(path) or (path if (root / path).exists() else None)
        changes.append(FileChange(old, path, (root / old).read_bytes() if old else b"", after))
    return Plan("Change some files", (Step("Write the files", "the test needs them"),), ChangeSet(changes))


def _is_executable(file):
    return file.stat().st_mode & stat.S_IXUSR
