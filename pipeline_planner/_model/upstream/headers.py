"""Upstream's headers as they are on disk. Each is read when an include first reaches it."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._model.upstream.files import UpstreamFiles
from pipeline_planner._model.upstream.generated import GeneratedExports
from pipeline_planner._model.upstream.known import is_standard
from pipeline_planner._syntax.cpp.headers.summary import Export, ExportKind, HeaderSummary, Inclusion, read_header

# Such a file is part of the header that includes it.
FRAGMENTS = (".inc", ".def", ".inl")
# It stands for any name of its namespace, in a header whose generated part is not there.
ANY_NAME = "*"
# The kinds of the names that a macro's use or a TableGen file suggests.
GUESSED = ("generated", "maybe")


class UpstreamSymbol(NamedTuple):
    namespace: str
    name: str
    kind: ExportKind
    header: str  # as an include spells it
    names: tuple[str, ...]  # what an alias stands for, or the types that a function takes


@dataclass
class UpstreamHeader:
    includes: list[str] = field(default_factory=list)
    summaries: list[HeaderSummary] = field(default_factory=list)  # its own, and those of its fragments
    is_complete: bool = True  # its generated fragments are there


class _Part(NamedTuple):
    """The exports of a header, or of a fragment as a header includes it."""

    header: str
    exports: dict[str, tuple[Export, ...]]
    inclusion: Inclusion | None


class UpstreamHeaders:
    def __init__(self, files: UpstreamFiles) -> None:
        self._files = files
        self._generated = GeneratedExports(files)
        self._headers: dict[str, UpstreamHeader | None] = {}
        self._parts: dict[str, list[_Part]] = defaultdict(list)
        self._reached: dict[str, frozenset[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._files)

    def get(self, spelled: str) -> UpstreamHeader | None:
        """Returns an upstream header; None for a header that is not among upstream's."""
        self._load([spelled])
        return self._headers[spelled]

    def reached(self, headers: Collection[str]) -> frozenset[str]:
        """Returns these headers and all that they include for certain, whether or not those are upstream's."""
        self._load(headers)
        return frozenset().union(*map(self._reached_from, headers))

    def is_fully_read(self, spelled: str) -> bool:
        """Whether all that an include brings is known, but for the standard library."""
        reached = (self._headers[name] for name in self.reached([spelled]) if not is_standard(name))
        return not is_standard(spelled) and all(header and header.is_complete for header in reached)

    def symbols(self, name: str, within: Collection[str]) -> list[UpstreamSymbol]:
        """The declarations of an unqualified name in `within`, which is a result of `reached`."""
        return [
            UpstreamSymbol(_joined(part.inclusion, namespace), name, kind, part.header, names)
            for part in self._parts.get(name, ())
            if part.header in within
            for namespace, kind, guard, names in part.exports[name]
            if part.inclusion is None or _is_asked_for(guard, part.inclusion)
        ]

    def _reached_from(self, start: str) -> frozenset[str]:
        if start not in self._reached:
            seen, todo = {start}, [start]
            while todo:
                header = self._headers[todo.pop()]
                for other in header.includes if header else ():
                    if other not in seen:
                        seen.update(self._reached.get(other) or [other])
                        todo += [] if other in self._reached else [other]
            self._reached[start] = frozenset(seen)
        return self._reached[start]

    def _load(self, headers: Iterable[str]) -> None:
        """Reads level by level, so that the cache is asked once for each."""
        while level := sorted(set(headers).difference(self._headers)):
            summaries = self._files.facts(read_header, level)
            inclusions = (inclusion.spelled for summary in summaries.values() for inclusion in summary.includes)
            fragments = self._files.facts(read_header, [name for name in inclusions if name.endswith(FRAGMENTS)])
            for name in level:
                self._headers[name] = self._join(name, summaries[name], fragments) if name in summaries else None
            headers = [other for name in level if (header := self._headers[name]) for other in header.includes]

    def _join(self, name: str, summary: HeaderSummary, fragments: dict[str, HeaderSummary]) -> UpstreamHeader:
        header = UpstreamHeader(list(self._includes(name, summary)), [summary])
        self._index(_Part(name, summary.exports, None))
        for inclusion in summary.includes:
            if fragment := fragments.get(inclusion.spelled):
                header.summaries.append(fragment)
                header.includes += self._includes(inclusion.spelled, fragment)
                self._index(_Part(name, fragment.exports, inclusion))
            elif inclusion.spelled.endswith(FRAGMENTS):
                header.is_complete = False
                exports, namespaces = self._generated.of(inclusion.spelled)
                unread: tuple[Export, ...] = tuple((namespace, "maybe", "", ()) for namespace in namespaces)
                self._index(_Part(name, {**exports, ANY_NAME: unread}, inclusion))
        return header

    def _includes(self, name: str, summary: HeaderSummary) -> Iterator[str]:
        for inclusion in summary.includes:
            if not (spelled := inclusion.spelled).endswith(FRAGMENTS):
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(name), spelled))
                is_relative = spelled.startswith(".") or ("/" not in spelled and "." in spelled)
                yield beside if is_relative and beside in self._files else spelled

    def _index(self, part: _Part) -> None:
        for name in part.exports:
            self._parts[name].append(part)


@query_of(REAL_TREE)
def upstream_headers(project: Project) -> UpstreamHeaders:
    """Returns upstream's headers. The result is falsy if none are available."""
    return UpstreamHeaders(UpstreamFiles(project.store, project.upstream.include))


def _joined(inclusion: Inclusion | None, namespace: str) -> str:
    outer = inclusion.namespace if inclusion else ""
    return f"{outer}::{namespace}".strip(":") if outer else namespace


def _is_asked_for(guard: str, inclusion: Inclusion) -> bool:
    """Whether an include asks for the code under this guard. Defining GEN_PASS_DECL also asks for what GEN_PASS_DECL_X
    guards."""
    return not guard or any(f"{guard}_".startswith(f"{macro}_") for macro in inclusion.macros)
