"""Queries whose inputs are not known beforehand, and are recorded while they run.

A question's key leads to the lists of reads that its recent computations made. A list together with today's answers
is the key of a result, so a revision or an overlay computes only what its changes reach.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from pipeline_planner._base.locations import encode
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._source.facts import digest

Read = tuple[str, str]
"""What was asked of the tree: a kind of question, and its subject."""

_LISTS_KEPT = 6


class _Digests(dict[str, str]):
    """A short digest of today's answer to each read, which is spelled `kind subject`."""

    def __init__(self, readers: Mapping[str, Callable[[str], object]]) -> None:
        self._readers = readers

    def __missing__(self, read: str) -> str:
        kind, _, subject = read.partition(" ")
        answer = self._readers[kind](subject)
        self[read] = digest(answer) if answer else "-"
        return self[read]


class TrackedQueries:
    def __init__(
        self, project: Project, readers: Mapping[str, Callable[[str], object]], fingerprint: Callable[[], str]
    ) -> None:
        """`readers` answer each kind of read. `fingerprint` covers all that any of them can read: while it is the same,
        no list has to be gone through."""
        self._project = project
        self._known = _entries(project)
        self._digests = _Digests(readers)
        self._fingerprint = fingerprint

    def get(self, question: str, part: str = "") -> Any:
        """A part of the remembered answer that still holds, or None."""
        for key in self._keys(question):
            if (found := self._load(key + part)) is not None:
                self._note_current(question, key)
                return found
        return None

    def put(self, question: str, reads: Iterable[Read], parts: Mapping[str, object]) -> None:
        """Remembers an answer in parts that can be loaded one at a time."""
        listed = "\0".join(f"{kind} {subject}" for kind, subject in sorted(reads))
        self._save(question, tuple(dict.fromkeys((listed, *(self._load(question) or ()))))[:_LISTS_KEPT])
        self._note_current(question, key := self._key(question, listed))
        for part, value in parts.items():
            self._save(key + part, value)

    def _keys(self, question: str) -> Iterator[str]:
        if self._project.base is None and (current := self._load(question + self._fingerprint())):
            yield current
        yield from (self._key(question, listed) for listed in self._load(question) or ())

    def _note_current(self, question: str, key: str) -> None:
        if self._project.base is None and self._load(entry := question + self._fingerprint()) != key:
            self._save(entry, key)

    def _key(self, question: str, listed: str) -> str:
        answers = " ".join(map(self._digests.__getitem__, listed.split("\0")))
        return hashlib.sha256(encode(f"{question} {listed} {answers}")).hexdigest()

    def _load(self, key: str) -> Any:
        if key not in self._known:
            self._known[key] = self._project.store.cache.get(key)
        return self._known[key]

    def _save(self, key: str, value: object) -> None:
        self._known[key] = value
        if self._project.base is None:
            self._project.store.cache.put(key, value)


@query_of(REAL_TREE)
def _entries(_: Project) -> dict[str, Any]:
    """An overlay shares what this process knows, and writes nothing to the disk."""
    return {}
