"""A refactoring in progress: the files as they stand after its steps so far, over an untouched base."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location, Span, encode, line_at, newline_of
from pipeline_planner._edits.changes import REGULAR_FILE, ChangeSet, FileChange
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Step
from pipeline_planner._refactor.engine.provenance import Text, joined, with_newlines


@dataclass(frozen=True)
class _File:
    old_path: str | None
    text: Text


class Draft:
    """Offsets given to a draft are those of `project`, which is read anew after each change."""

    def __init__(self, base: Project) -> None:
        self.base = base
        self.steps: list[Step] = []
        self.warnings: list[str] = []
        self.renamed_flags: dict[str, str] = {}
        self.renamed_symbols: dict[str, str] = {}
        # Includes to drop unless they are needed, by file and header, each with the reason.
        self.unwanted_includes: dict[tuple[str, str], str] = {}
        self._files: dict[str, _File] = {}
        self._gone: set[str] = set()
        self._originals: dict[str, bytes] = {}
        self._project: Project | None = base

    @property
    def project(self) -> Project:
        if self._project is None:
            self._project = self.base.with_changes(self.changes())
        return self._project

    def copy(self) -> "Draft":
        """A draft that starts as this one stands. Edits of either leave the other alone."""
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items() if not isinstance(value, Project)})
        return other

    def __contains__(self, path: str) -> bool:
        return path in self._files or (path in self.base and path not in self._gone)

    def text(self, path: str) -> Text:
        return self._file(path).text

    def old_path(self, path: str) -> str | None:
        """Where the file was in the base; None for one that the draft created."""
        return self._files[path].old_path if path in self._files else path

    def new_path(self, old_path: str) -> str | None:
        """Where a file of the base is now; None for one that the draft deleted."""
        if old_path not in self._gone:
            return old_path
        return next((path for path, file in self._files.items() if file.old_path == old_path), None)

    def location(self, path: str, offset: int) -> Location:
        """Where the user finds this text: in the base, unless a step wrote it."""
        if origin := self.text(path).origin_of(offset):
            return Location(origin.path, line_at(self._original(origin.path), origin.offset))
        return Location(path, line_at(self.text(path), offset))

    def excerpt(self, path: str, span: Span) -> Text:
        """Text to put elsewhere. Wherever it lands, `reconcile` makes its names mean what they meant here."""
        return self.text(path).part(*span)

    def renaming(self, path: str, span: Span, name: str) -> Edit:
        """Puts `name` in place of the one at `span`. Its first byte takes the old one's origin, so it can be traced."""
        return Edit(*span, Text(encode(name), self.text(path).part(span.start, span.start + 1).runs))

    def edit(self, path: str, edits: Iterable[Edit]) -> None:
        """Applies edits that are all against the file as it stands. New text takes the file's line breaks."""
        if edits := list(edits):
            file = self._file(path)
            newline = newline_of(file.text)
            edits = [edit._replace(text=with_newlines(edit.text, newline)) for edit in edits]
            self._put(path, _File(file.old_path, file.text.edited(edits)))

    def create(self, path: str, text: bytes) -> None:
        self._require_free(path)
        self._put(path, _File(None, joined([text])))

    def delete(self, path: str) -> None:
        if old_path := self.old_path(path):
            self._gone.add(old_path)
        self._files.pop(path, None)
        self._project = None

    def move(self, path: str, new_path: str) -> None:
        if new_path != path:
            self._require_free(new_path)
            file = self._file(path)
            self.delete(path)
            self._put(new_path, file)

    def rename_symbol(self, old: str, new: str) -> None:
        """Says that what had the qualified name `old` now has `new`, for names whose declaration is not moved text:
        those that TableGen generates, and those that are spelled anew. Names inside `old` follow it."""
        self.renamed_symbols = {k: new if v == old else v for k, v in self.renamed_symbols.items()} | {old: new}

    def step(self, what: str, why: str) -> None:
        if (step := Step(what, why)) not in self.steps:
            self.steps.append(step)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def changes(self) -> ChangeSet:
        kept = {file.old_path for file in self._files.values()}
        changes = [self._change(path, None, b"") for path in self._gone - kept]
        changes += [self._change(file.old_path, path, bytes(file.text)) for path, file in self._files.items()]
        return ChangeSet(
            change for change in changes if (change.old_path, change.before) != (change.new_path, change.after)
        )

    def _change(self, old_path: str | None, new_path: str | None, after: bytes) -> FileChange:
        if old_path is None:
            return FileChange(None, new_path, b"", after, REGULAR_FILE)
        return FileChange(old_path, new_path, self._original(old_path), after, self.base.source.mode(old_path))

    def _original(self, path: str) -> bytes:
        if path not in self._originals:
            self._originals[path] = self.base.read(path)
        return self._originals[path]

    def _file(self, path: str) -> _File:
        if path in self._files:
            return self._files[path]
        if path in self._gone:
            raise KeyError(f"the draft has moved or deleted {path}")
        return _File(path, Text.original(path, self._original(path)))

    def _put(self, path: str, file: _File) -> None:
        if file.old_path is None and path in self._gone and self.new_path(path) is None:
            file = _File(path, file.text)
        if file.old_path == path:
            self._gone.discard(path)
        self._files[path] = file
        self._project = None

    def _require_free(self, path: str) -> None:
        if path in self:
            raise Refusal(RefusalKind.CONFLICT, f"{path} already exists")
