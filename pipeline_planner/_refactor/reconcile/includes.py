"""Gives each file the includes that its names need, and drops those that the change left without a purpose."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.declared import Symbol, declared_in
from pipeline_planner._model.entities import entities
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX, HEADER_SUFFIXES
from pipeline_planner._model.includes import Include, include_graph
from pipeline_planner._model.layers import forbidden
from pipeline_planner._model.passes import pass_index
from pipeline_planner._model.sources import scans
from pipeline_planner._model.symbols import needed_files, symbols
from pipeline_planner._model.targets import build_graph
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.reconcile.generated_uses import generated_words
from pipeline_planner._refactor.reconcile.intents import Intent, Intents, intents_of
from pipeline_planner._refactor.reconcile.tracing import place_of
from pipeline_planner._refactor.reconcile.upstream import upstream_additions
from pipeline_planner._syntax.cpp.include_edits import add_includes
from pipeline_planner._syntax.cpp.text import with_blank_line

_PINNED = re.compile(rb"IWYU pragma: (?:keep|export)")
# An unneeded include in a header that so many files see is left for a change of its own.
_MAX_DEPENDENTS = 12


def follow_moved_headers(draft: Draft) -> None:
    """Points includes at the new place of each moved header, and drops those of deleted ones."""
    changes, graph = draft.changes(), include_graph(draft.base)
    gone = {path for path in changes.removed if path.endswith(HEADER_SUFFIXES)}
    spellings = {i.spelled: i.header for h in gone for f in graph.includers(h) for i in graph.of(f) if i.header == h}
    includers = {draft.new_path(path) for header in gone for path in graph.includers(header)}
    after = include_graph(draft.project)
    for path in sorted({*filter(None, includers), *changes.written}):
        edits = []
        for include in after.of(path):
            if include.header is None and (old := spellings.get(include.spelled)):
                new = draft.new_path(old)
                start = draft.text(path).index(encode(include.spelled), include.span.start)
                end = start + len(encode(include.spelled))
                edits.append(Edit(start, end, encode(after.spelling(new))) if new else Edit(*include.span))
        draft.edit(path, edits)


def reconcile_includes(draft: Draft) -> list[str]:
    """Returns the files whose names were looked at. Headers come first, since sources get much through them."""
    pending = set(intents_of(draft).affected_files())
    done: set[str] = set()
    while pending:
        intents, graph = intents_of(draft), include_graph(draft.project)
        ready = [path for path in sorted(pending) if not (graph.reached(path) - {path}) & pending] or sorted(pending)
        mended = [_FileIncludes(intents, path) for path in ready]
        edits = [(file.path, file.edits()) for file in mended]
        done.update(ready)
        pending.difference_update(ready)
        for path, file_edits in edits:
            draft.edit(path, file_edits)
        # A file that is done may just have come to rely on what such a header included.
        if thinned := [file.path for file in mended if file.dropped and file.path.endswith(HEADER_SUFFIXES)]:
            pending |= include_graph(draft.project).dependents(*thinned)
    return sorted(done)


class _FileIncludes:
    def __init__(self, intents: Intents, path: str) -> None:
        self.path = path
        self.dropped: dict[Include, str] = {}
        self._draft = intents.draft
        self._project = intents.draft.project
        self._graph = include_graph(self._project)
        self._intents = intents.in_file(path)
        # The generated base class of a pass names the options struct that this header declares.
        self._pass_headers = {p.header: p for p in pass_index(self._project).in_source(path) if not p.hand_written}
        self._needs = [(intent, need) for intent in self._intents for need in _needs(intent)]

    def edits(self) -> list[Edit]:
        for include in self._graph.of(self.path):
            if reason := self._reason_to_drop(include):
                self.dropped[include] = reason
        added = self._additions(self.dropped)
        upstream = upstream_additions(self._draft, self.path, self._intents, self._kept(self.dropped), added)
        short = self._project.profile.short
        for include, reason in self.dropped.items():
            self._draft.step(f"Drop the include of {short(include.header or '')} from {short(self.path)}", reason)
        reasons = {header: f"it declares {listed(names)}" for header, names in added.items()}
        for header, reason in (reasons | upstream).items():
            self._draft.step(f"Include {short(header)} in {short(self.path)}", reason)
        data = self._draft.text(self.path)
        own = next((i.spelled for i in self._graph.of(self.path)[:1] if self._is_own_header(i)), None)
        new = add_includes(data, [*map(self._graph.spelling, added), *upstream], own)
        drops = (include.span if new else with_blank_line(data, include.span) for include in self.dropped)
        return [*new, *(Edit(*span) for span in drops)]

    def _reason_to_drop(self, include: Include) -> str | None:
        header = include.header
        if header is None or header.endswith(GENERATED_SUFFIX) or include.conditional or self._is_own_header(include):
            return None
        if header == self.path or any(i.header == header and i.line < include.line for i in self._graph.of(self.path)):
            return "the file has it already"
        origin = self._draft.text(self.path).origin_of(include.span.start)
        if origin is None or any(header in need for _, need in self._needs) or self._serves_generated_code(header):
            return None
        if header in self._pass_headers or self._declares_what_is_defined(header):
            return None
        if reason := self._draft.unwanted_includes.get((self.path, header)):
            return reason
        if violation := forbidden(self._project, self.path, header):
            has_moved = posixpath.dirname(origin.path) != posixpath.dirname(self.path)
            if has_moved or self._was_used(origin.path, header):
                return f"nothing here uses it, and {violation}"
        if _PINNED.search(include.span.of(self._draft.text(self.path))):
            return None
        return self._reason_to_tidy(include, header, origin.path)

    def _reason_to_tidy(self, include: Include, header: str, origin: str) -> str | None:
        if posixpath.dirname(origin) != posixpath.dirname(self.path) and self._costs_a_dep(header, origin):
            return "nothing here uses it, and it would need a dep"
        if not self._was_used(origin, header) or len(self._graph.dependents(self.path)) > _MAX_DEPENDENTS:
            return None
        still_brings = self._additions([*self.dropped, include]).keys() - self._additions(self.dropped).keys()
        return None if still_brings else "nothing here uses it any more"

    def _declares_what_is_defined(self, header: str) -> bool:
        known = entities(self._project)
        defined = (part for part in known.in_file(self.path) if part.declaration.kind == "function")
        return any(entity and entity.home == header for entity in map(known.of, defined))

    def _was_used(self, origin: str, header: str) -> bool:
        return any(header in needed_files(use) for use in symbols(self._draft.base).bindings(origin))

    def _costs_a_dep(self, header: str, origin: str) -> bool:
        here = posixpath.dirname(self.path)
        if posixpath.dirname(header) in (here, posixpath.dirname(origin)):
            return posixpath.dirname(header) != here
        builds = build_graph(self._draft.base)
        deps = {dep.label for target in builds.targets_in(here) if not target.is_test for dep in target.deps}
        return not any(target.label in deps for target in builds.providers(header))

    def _serves_generated_code(self, header: str) -> bool:
        words = generated_words(self._project, self.path)
        return bool(words) and any(s.name in words for s in declared_in(self._project, [header])[header].symbols)

    def _is_own_header(self, include: Include) -> bool:
        same_stem = posixpath.splitext(include.header or "")[0] == posixpath.splitext(self.path)[0]
        return same_stem and include.header != self.path

    def _kept(self, dropped: Iterable[Include]) -> list[Include]:
        return [include for include in self._graph.of(self.path) if include not in dropped]

    def _additions(self, dropped: Iterable[Include]) -> dict[str, list[str]]:
        """The tree's headers that are missing, with the names that need each."""
        direct = {self.path, *(include.header for include in self._kept(dropped) if include.header)}
        reached = {self.path}.union(*(self._graph.reached(header) for header in direct - {self.path}))
        wanted: dict[str, list[str]] = defaultdict(list)
        named: set[str] = set()
        for intent, need in self._needs:
            is_named = self._should_name_header(intent, need)
            if need.isdisjoint(direct if is_named else reached):
                header = self._header_among(intent, need)
                wanted[header].append(intent.targets[0].name)
                named.update([header] if is_named else [])
        for declaring, pass_ in self._pass_headers.items():
            if declaring and pass_.options and declaring not in reached and not self._declares_passes():
                wanted[declaring].append(f"{pass_.name}Options")
        implied = {h for header in wanted for h in self._graph.reached(header) - {header}} - named
        return {header: names for header, names in sorted(wanted.items()) if header not in implied}

    def _declares_passes(self) -> bool:
        return any(define.name.startswith("GEN_PASS_DECL") for define in scans(self._project)[self.path].defines)

    def _should_name_header(self, intent: Intent, need: frozenset[str]) -> bool:
        """Whether reaching the header is not enough: the name is new, or has left a header that was included for it."""
        if intent.before is None:
            return intent.reference.absolute
        had = needed_files(intent.before)
        included = {include.header for include in include_graph(self._draft.base).of(intent.before.path)}
        own = {include.header for include in self._graph.of(self.path) if self._is_own_header(include)}
        through_own = any(header and need & self._graph.reached(header) for header in own)
        return need.isdisjoint(had) and not included.isdisjoint(had) and not through_own

    def _header_among(self, intent: Intent, need: frozenset[str]) -> str:
        headers = sorted(path for path in need if path.endswith(HEADER_SUFFIXES))
        if not headers:
            target = intent.targets[0]
            reason = f"{target.qualified} is private to {target.path}, and {self.path} would use it"
            used = self._draft.location(intent.path, intent.reference.offsets[-1])
            evidence = [f"{place_of(self._draft, target)}: declared here", f"{used}: used here"]
            raise Refusal(RefusalKind.BINDING, reason, evidence)
        return min(headers, key=lambda header: len(self._graph.reached(header)))


def _needs(intent: Intent) -> Iterator[frozenset[str]]:
    """Sets of files of which one must be included. Each overload has a set of its own."""
    groups: dict[Sequence[str], list[Symbol]] = defaultdict(list)
    declares = {intent.use.role, intent.before and intent.before.role} & {"friend", "redeclared"}
    for target in () if intent.use.role in declares or "friend" in declares else intent.targets:
        groups[target.declaration.signature if target.declaration else ()].append(target)
    return (frozenset(target.path for target in group) for group in groups.values())
