"""Edits of several files that are worked out together, before any of them is applied."""

from collections import defaultdict

from pipeline_planner._edits.edit import Edit
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile


class EditBatch:
    """Collects edits against the draft as it stands. Each file is parsed once, so its nodes can be compared."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._files: dict[str, CallFile] = {}
        self._edits: dict[str, list[Edit]] = defaultdict(list)

    def file(self, path: str) -> CallFile:
        if path not in self._files:
            self._files[path] = call_file(self.draft, path)
        return self._files[path]

    def add(self, path: str, *edits: Edit) -> bool:
        """Adds the edits that it does not have yet, and says whether there were any."""
        fresh = [edit for edit in edits if edit not in self._edits[path]]
        self._edits[path] += fresh
        return bool(fresh)

    def shifted(self, path: str, offset: int) -> int:
        """Where the byte at `offset` is once the edits are applied."""
        return offset + sum(len(e.text) - (e.end - e.start) for e in self._edits[path] if e.end <= offset)

    def apply(self) -> None:
        for path, edits in self._edits.items():
            self.draft.edit(path, edits)
