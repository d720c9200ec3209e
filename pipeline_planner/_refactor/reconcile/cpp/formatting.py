"""Formats edited C++ with the tree's own clang-format style."""

import html
import posixpath
import re
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import clang_format

from pipeline_planner._base.locations import Lines, decode, encode
from pipeline_planner._base.paths import directories_above
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Text

_CLANG_FORMAT = str(clang_format.get_executable("clang-format"))
_STYLE_FILES = (".clang-format", "_clang-format")
_REPLACEMENT = re.compile(rb"<replacement offset='(\d+)' length='(\d+)'>(.*?)</replacement>", re.DOTALL)


class _Failure(Exception):
    pass


def format_edited_files(draft: Draft) -> None:
    """A file that was formatted stays formatted. In any other, only the lines that the refactoring touched are."""
    paths = [path for path in draft.changes().written if path.endswith(CPP_SUFFIXES)]
    with tempfile.TemporaryDirectory(prefix="planner-format-") as scratch, ThreadPoolExecutor() as pool:
        # The styles come from the draft, so a revision that is not checked out is formatted as it would be itself.
        styled = [path for path in paths if _copy_styles(draft, path, Path(scratch))]
        jobs = [
            pool.submit(_edits, Path(scratch, path), draft.text(path), draft.old_path(path), _before(draft, path))
            for path in styled
        ]
        for path, job in zip(styled, jobs, strict=True):
            try:
                draft.edit(path, job.result())
            except _Failure as failure:
                draft.warn(f"{path} was not formatted: {failure}")


def _before(draft: Draft, path: str) -> bytes | None:
    old_path = draft.old_path(path)
    return draft.base.read(old_path) if old_path else None


def _copy_styles(draft: Draft, path: str, scratch: Path) -> bool:
    possible = (posixpath.join(directory, name) for directory in directories_above(path) for name in _STYLE_FILES)
    styles = [style for style in possible if style in draft]
    for style in styles:
        (scratch / style).parent.mkdir(parents=True, exist_ok=True)
        (scratch / style).write_bytes(draft.text(style))
    return bool(styles)


def _edits(name: Path, text: Text, old_path: str | None, before: bytes | None) -> list[Edit]:
    whole = _clang_format(name, text)
    touched = _touched_lines(text, old_path)
    lines = Lines(text)
    if before is None or all(lines.at(edit.start) in touched and lines.at(edit.end) in touched for edit in whole):
        return whole
    # Which include comes first depends on the file's name, which may have changed.
    if not _clang_format(name, before, ["--sort-includes=0"]):
        return whole
    return _clang_format(name, text, [f"--lines={line}:{line}" for line in sorted(touched)]) if touched else []


def _touched_lines(text: Text, old_path: str | None) -> set[int]:
    """The lines that are not wholly as the file had them."""
    lines = Lines(text)
    touched: set[int] = set()
    position = 0
    for run in (run for run in text.runs if run.origin.path == old_path):
        if run.start > 0:
            touched.update(range(lines.at(position), lines.at(max(position, run.start - 1)) + 1))
        position = run.start + run.length
    if position < len(text):
        touched.update(range(lines.at(position), lines.at(len(text) - 1) + 1))
    return touched


def _clang_format(name: Path, data: bytes, options: Sequence[str] = ()) -> list[Edit]:
    command = [_CLANG_FORMAT, "--output-replacements-xml", f"--assume-filename={name}", *options]
    try:
        done = subprocess.run(command, input=data, capture_output=True, check=False)
    except OSError as error:
        raise _Failure(f"cannot run clang-format: {error.strerror}") from error
    if done.returncode:
        raise _Failure(decode(done.stderr).strip().partition("\n")[0])
    found = (
        Edit(int(offset), int(offset) + int(length), encode(html.unescape(decode(text))))
        for offset, length, text in _REPLACEMENT.findall(done.stdout)
    )
    return [edit for edit in found if data[edit.start : edit.end] != edit.text]
