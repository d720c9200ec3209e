"""Keeps evaluations, on disk too, for as long as everything that they asked of the tree has the same answer.

A pipeline's key leads to the lists of queries that its recent evaluations made. A list together with today's answers
is the key of an evaluation, so a revision or an overlay re-evaluates only the pipelines that its changes reach.
"""

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.library import Library, Query
from pipeline_planner._pipelines.steps import Evaluation, Pipeline
from pipeline_planner._source.facts import code_version, digest

_LISTS_KEPT = 6


class Shared(NamedTuple):
    """What a project and its overlays have evaluated in this process."""

    lists: dict[str, tuple[str, ...]]
    evaluations: dict[str, Evaluation]


class _Answers(dict[str, str]):
    """A short digest of the answer to each query, which is spelled `kind subject`."""

    def __init__(self, library: Library, catalog: Catalog) -> None:
        self._project = library.project
        self._askers: dict[str, Callable[[str], object]] = {
            "file": lambda path: self._project.source.blob_ids([path]) if path in self._project else None,
            "name": lambda name: [(*at, library.glances[at[0]].is_interesting) for at in library.files_declaring(name)],
            "pass": catalog.named,
            "upstream": catalog.upstream,
            "op": catalog.tree_ops,
            "includes": lambda path: sorted(catalog.headers_of(path)) if path in self._project else None,
        }

    def __missing__(self, query: str) -> str:
        kind, _, subject = query.partition(" ")
        answer = self._askers[kind](subject)
        self[query] = digest(answer) if answer else "-"
        return self[query]


class Memory:
    def __init__(self, library: Library, catalog: Catalog, shared: Shared) -> None:
        self._library = library
        self._catalog = catalog
        self._project = library.project
        self._shared = shared
        self._answers = _Answers(library, catalog)
        self._version = digest(code_version(), self._project.profile.fingerprint)

    def recall(self, pipeline: Pipeline, compute: Callable[[], Evaluation], variant: object = None) -> Evaluation:
        """`variant` tells apart the evaluations of one pipeline."""
        cache, path = self._project.store.cache, pipeline.location.path
        entry = digest(
            "pipeline", self._version, path, self._answers[f"file {path}"], pipeline.kind, pipeline.offset, variant
        )
        lists = self._shared.lists[entry] = self._shared.lists.get(entry) or cache.get(entry) or ()
        for listed in lists:
            key = self._key(entry, listed)
            if found := self._shared.evaluations.get(key) or cache.get(key):
                self._shared.evaluations[key] = found
                return found._replace(pipeline=pipeline)
        self._library.queries = set()
        evaluation = compute()
        queries = sorted(self._library.queries)
        listed = "\0".join(f"{kind} {subject}" for kind, subject in queries)
        key = self._key(entry, listed)
        self._shared.evaluations[key] = evaluation = evaluation._replace(files=frozenset(self._files(queries)))
        self._shared.lists[entry] = tuple(dict.fromkeys((listed, *lists)))[:_LISTS_KEPT]
        if self._project.base is None:
            cache.put(entry, self._shared.lists[entry])
            cache.put(key, evaluation)
        return evaluation

    def _key(self, entry: str, listed: str) -> str:
        answers = " ".join(map(self._answers.__getitem__, listed.split("\0")))
        return hashlib.sha256(encode(f"{entry} {listed} {answers}")).hexdigest()

    def _files(self, queries: list[Query]) -> Iterator[str]:
        for kind, subject in queries:
            if kind == "file":
                yield subject
            elif kind == "pass":
                yield from (known.definition for _, known in self._catalog.named(subject))
