"""Keeps evaluations, on disk too, for as long as everything that they asked of the tree has the same answer.

A pipeline's key leads to the lists of queries that its recent evaluations made. A list together with today's answers
is the key of an evaluation, so a revision or an overlay re-evaluates only the pipelines that its changes reach.
"""

from collections.abc import Callable
from typing import NamedTuple

from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.library import Library, Query
from pipeline_planner._pipelines.steps import Evaluation, Pipeline
from pipeline_planner._source.facts import code_version, digest

_LISTS_KEPT = 6


class Shared(NamedTuple):
    """What a project and its overlays have evaluated in this process."""

    lists: dict[str, tuple[str, ...]]
    evaluations: dict[str, Evaluation]


class Memory:
    def __init__(self, library: Library, catalog: Catalog, shared: Shared) -> None:
        self._library = library
        self._catalog = catalog
        self._project = library.project
        self._shared = shared
        self._answers: dict[Query, str] = {}
        self._version = digest(code_version(), self._project.profile.fingerprint)

    def recall(self, pipeline: Pipeline, compute: Callable[[], Evaluation]) -> Evaluation:
        cache, path = self._project.store.cache, pipeline.location.path
        entry = digest("pipeline", self._version, path, self._answer(("file", path)), pipeline.kind, pipeline.offset)
        lists: tuple[str, ...] = self._shared.lists.get(entry) or cache.get(entry) or ()
        for listed in lists:
            key = self._key(entry, listed)
            if found := self._shared.evaluations.get(key) or cache.get(key):
                self._shared.evaluations[key] = found
                return found._replace(pipeline=pipeline)
        self._library.queries = set()
        evaluation = compute()
        queries = sorted(self._library.queries)
        evaluation = evaluation._replace(files=frozenset(self._files(queries)))
        listed = "\0".join(f"{kind} {subject}" for kind, subject in queries)
        key = self._key(entry, listed)
        self._shared.evaluations[key] = evaluation
        self._shared.lists[entry] = tuple(dict.fromkeys((listed, *lists)))[:_LISTS_KEPT]
        if self._project.base is None:
            cache.put(entry, self._shared.lists[entry])
            cache.put(key, evaluation)
        return evaluation

    def _key(self, entry: str, listed: str) -> str:
        queries = (line.partition(" ")[::2] for line in listed.split("\0"))
        return digest(entry, listed, " ".join(map(self._answer, queries)))

    def _files(self, queries: list[Query]) -> list[str]:
        definitions = (
            known.definition for kind, word in queries if kind == "pass" for _, known in self._catalog.named(word)
        )
        return [*(path for kind, path in queries if kind == "file"), *definitions]

    def _answer(self, query: Query) -> str:
        if query not in self._answers:
            self._answers[query] = self._ask(*query)
        return self._answers[query]

    def _ask(self, kind: str, subject: str) -> str:
        if kind == "file":
            return self._project.source.blob_ids([subject])[subject] if subject in self._project else "-"
        answers: dict[str, Callable[[str], object]] = {
            "name": self._library.files_declaring,
            "pass": self._catalog.named,
            "upstream": self._catalog.upstream,
            "op": self._catalog.tree_ops,
            "includes": lambda path: sorted(self._catalog.headers_of(path)) if path in self._project else None,
        }
        answer = answers[kind](subject)
        return digest(answer)[:12] if answer else "-"
