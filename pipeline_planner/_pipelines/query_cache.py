"""Keeps results, on disk too, for as long as everything that they asked of the tree has the same answer.

A question's key leads to the lists of queries that its recent computations made. A list together with today's answers
is the key of a result, so a revision or an overlay computes only what its changes reach.
"""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from pipeline_planner._base.locations import encode
from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._source.facts import code_version, digest

T = TypeVar("T")

_LISTS_KEPT = 6


class _Answers(dict[str, str]):
    """A short digest of the answer to each query, which is spelled `kind subject`."""

    def __init__(
        self, definitions: DefinitionIndex, catalog: Catalog, outline: Callable[[str], dict[str, str]]
    ) -> None:
        project = definitions.project
        self._answerers: dict[str, Callable[[str], object]] = {
            "file": lambda path: project.source.blob_ids([path]) if path in project else None,
            "name": lambda name: [
                (*at, definitions.scans[at[0]].is_interesting) for at in definitions.files_declaring(name)
            ],
            "declares": lambda at: outline(at.partition(" ")[2]).get(at.partition(" ")[0]),
            "nests": lambda _: sorted(definitions.nest_names()),
            "macros": lambda _: definitions.header_macros(),
            "pass": catalog.named,
            "upstream": catalog.upstream,
            "op": catalog.tree_ops,
            "includes": lambda path: sorted(catalog.headers_of(path)) if path in project else None,
        }

    def __missing__(self, query: str) -> str:
        kind, _, subject = query.partition(" ")
        answer = self._answerers[kind](subject)
        self[query] = digest(answer) if answer else "-"
        return self[query]


class QueryCache:
    def __init__(self, definitions: DefinitionIndex, catalog: Catalog, base: "QueryCache | None") -> None:
        """An overlay shares what its `base` has in this process, and writes nothing to the disk."""
        self._definitions = definitions
        self._catalog = catalog
        self._project = definitions.project
        self._known: dict[str, Any] = base._known if base else {}
        self._answers = _Answers(definitions, catalog, self._outline)
        version = code_version("_base", "_syntax", "_profiles", "_model", "_pipelines")
        self._version = digest(version, self._project.profile.fingerprint)

    def get_or_compute(self, path: str, question: object, compute: Callable[[], T]) -> T:
        """Returns the cached answer to a question about the file `path`, or computes and stores it."""
        entry = self._entry(path, question)
        for key in self._keys(entry):
            if (found := self._get(key)) is not None:
                return found  # type: ignore[no-any-return]
        self._definitions.queries = {("file", path)}
        value = compute()
        listed = "\0".join(f"{kind} {subject}" for kind, subject in sorted(self._definitions.queries))
        files = frozenset(self.files_read())
        self._put(entry, tuple(dict.fromkeys((listed, *(self._get(entry) or ()))))[:_LISTS_KEPT])
        self._put(key := self._key(entry, listed), value)
        self._put(f"{key} files", files)
        return value

    def files(self, path: str, question: object) -> frozenset[str] | None:
        """The files that a remembered answer rests on, without loading that answer."""
        found = (self._get(f"{key} files") for key in self._keys(self._entry(path, question)))
        return next((files for files in found if files is not None), None)

    def _entry(self, path: str, question: object) -> str:
        return digest(self._version, self._answers[f"file {path}"], question)

    def _keys(self, entry: str) -> Iterator[str]:
        return (self._key(entry, listed) for listed in self._get(entry) or ())

    def _key(self, entry: str, listed: str) -> str:
        answers = " ".join(map(self._answers.__getitem__, listed.split("\0")))
        return hashlib.sha256(encode(f"{entry} {listed} {answers}")).hexdigest()

    def _get(self, key: str) -> Any:
        if key not in self._known:
            self._known[key] = self._project.store.cache.get(key)
        return self._known[key]

    def _put(self, key: str, value: object) -> None:
        self._known[key] = value
        if self._project.base is None:
            self._project.store.cache.put(key, value)

    def _outline(self, path: str) -> dict[str, str]:
        """Returns a file's outline, which is cached apart from the file's definitions, which take much longer to
        load."""
        key = self._entry(path, "outline")
        if self._get(key) is None:
            self._put(key, self._definitions.outline(path) if path in self._project else {})
        outline: dict[str, str] = self._get(key)
        return outline

    def files_read(self) -> Iterator[str]:
        """Yields the files that the current computation has read."""
        for kind, subject in list(self._definitions.queries):
            if kind == "file":
                yield subject
            elif kind == "pass":
                yield from (known.definition for _, known in self._catalog.named(subject))
