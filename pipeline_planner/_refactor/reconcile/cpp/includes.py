"""Gives each file the includes that its names need, and drops those that the change left without a purpose."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.declared import declared_in
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.cpp.symbols import needed_files, symbols
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX, HEADER_SUFFIXES, library_paths
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.names import DECLARE_ALL
from pipeline_planner._model.tablegen.generated import is_unknown_generated
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._refactor.reconcile.cpp.generated_uses import generated_words
from pipeline_planner._refactor.reconcile.cpp.includers import broken_includes
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents, intents_of
from pipeline_planner._refactor.reconcile.cpp.needs import is_met, is_nested, needs_of, reliance_of_others
from pipeline_planner._refactor.reconcile.cpp.upstream import unused_dialects, upstream_additions
from pipeline_planner._refactor.steps.cpp.new_files import include_edits
from pipeline_planner._syntax.cpp.text import with_blank_line

_PINNED = re.compile(rb"IWYU pragma: (?:keep|export)")
# An unneeded include in a header that so many files see is left for a change of its own.
_MAX_DEPENDENTS = 12


def follow_moved_headers(draft: Draft) -> None:
    """Respells each include that no longer finds its file, because either has moved. Drops those of deleted files."""
    edits: dict[str, list[Edit]] = defaultdict(list)
    for path, include, header in broken_includes(draft):
        start, new = draft.text(path).index(encode(include.spelled), include.span.start), draft.new_path(header)
        spelling = encode(include_graph(draft.project).spelling(new, path)) if new else None
        edits[path].append(
            Edit(start, start + len(encode(include.spelled)), spelling) if spelling else Edit(*include.span)
        )
    for path, found in edits.items():
        draft.edit(path, found)


def reconcile_includes(draft: Draft) -> list[str]:
    """Returns the files whose names were looked at. Headers come first, since sources get much through them."""
    pending = set(intents_of(draft).affected_files)
    done: set[str] = set()
    while pending:
        intents, graph = intents_of(draft), include_graph(draft.project)
        ready = [path for path in sorted(pending) if not (graph.reached(path) - {path}) & pending] or sorted(pending)
        reconciled = [FileIncludes(intents, path) for path in ready]
        edits = [(file.path, file.edits()) for file in reconciled]
        done.update(ready)
        pending.difference_update(ready)
        for path, file_edits in edits:
            draft.edit(path, file_edits)
        # A file that is done may just have come to rely on what such a header included.
        if thinned := [file.path for file in reconciled if file.dropped and file.path.endswith(HEADER_SUFFIXES)]:
            pending |= include_graph(draft.project).dependents(*thinned)
    return sorted(done)


class FileIncludes:
    """Works out the changes to one file's includes."""

    def __init__(self, intents: Intents, path: str) -> None:
        self.path = path
        self.dropped: dict[Include, str] = {}
        self._draft = intents.draft
        self._project = intents.draft.project
        self._graph = include_graph(self._project)
        self._intents = intents.in_file(path)
        # The generated base class of a pass names the options struct that this header declares.
        self._pass_headers = {p.header: p for p in pass_index(self._project).in_source(path) if not p.hand_written}
        self._needs = needs_of(intents, path)
        self._traced = intents

    def edits(self) -> list[Edit]:
        for include in self._graph.of(self.path):
            if reason := self._reason_to_drop(include):
                self.dropped[include] = reason
        added = self._additions(self.dropped)
        for include in unused_dialects(self._draft, self.path, self._intents, self._kept(self.dropped), added):
            self.dropped[include] = "nothing here uses that dialect any more"
        upstream = upstream_additions(self._draft, self.path, self._intents, self._kept(self.dropped), added)
        short = self._project.profile.short
        for include, reason in self.dropped.items():
            self._draft.step(
                f"Drop the include of {short(include.header or include.spelled)} from {short(self.path)}", reason
            )
        reasons = {header: f"it declares {listed(names)}" for header, names in added.items()}
        for header, reason in (reasons | upstream).items():
            self._draft.step(f"Include {short(header)} in {short(self.path)}", reason)
        data = self._draft.text(self.path)
        own = next((i.spelled for i in self._graph.of(self.path)[:1] if self._is_own_header(i)), None)
        new = include_edits(self._draft, self.path, added, upstream, own)
        drops = (include.span if new else with_blank_line(data, include.span) for include in self.dropped)
        return [*new, *(Edit(*span) for span in drops)]

    def reason_to_keep(self, include: Include) -> str | None:
        header = include.header or ""
        if used := [n.intent.reference.spelled if n.intent else n.what for n in self._needs if header in n.files]:
            return f"{self.path} uses {listed(used)}, which {header} declares"
        if header.endswith(GENERATED_SUFFIX) or self._serves_generated_code(header) or header in self._pass_headers:
            return f"the code that TableGen generates for {self.path} needs {header}"
        if header not in scans(self._project) or is_nested(self._traced, self.path, include):
            return f"the text of {header} is part of the code of {self.path}"
        if include.conditional:
            return f"{self.path} includes {header} under an #if, so a build that is not seen here may need it"
        if self._is_own_header(include) or self._declares_what_is_defined(header):
            return f"{header} declares what {self.path} defines"
        others = (i.header for i in self._kept([*self.dropped, include]) if i.header)
        lost = self._graph.reached(header).difference(*map(self._graph.reached, others))
        if unknown := next((path for path in sorted(lost) if is_unknown_generated(self._project, path)), None):
            return f"{header} brings in {unknown}, and it is not known what that declares"
        return reliance_of_others(self._traced, self.path, lost)

    def _reason_to_drop(self, include: Include) -> str | None:
        header, origin = include.header, self._draft.text(self.path).origin_of(include.span.start)
        if header is None or header not in scans(self._project) or include.conditional:
            return None
        earlier = (i for i in self._graph.of(self.path) if i.line < include.line and not i.conditional)
        is_repeated = any(i.header == header for i in earlier) and not is_nested(self._traced, self.path, include)
        if header == self.path or (is_repeated and scans(self._project)[header].guard):
            return "the file has it already"
        if origin is None or any(header in need.files for need in self._needs):
            return None
        reason = self._reason_to_delete(include, header, origin)
        return None if reason is None or self.reason_to_keep(include) else reason

    def _reason_to_delete(self, include: Include, header: str, origin: Origin) -> str | None:
        """Gives the reason to delete an include that nothing needs."""
        if reason := self._draft.unwanted_includes.get((self.path, header)):
            return reason
        if violation := forbidden(self._project, self.path, header):
            has_moved = posixpath.dirname(origin.path) != posixpath.dirname(self.path)
            if has_moved or self._was_used(origin.path, header):
                return f"nothing here uses it, and {violation}"
        if _PINNED.search(include.span.of(self._draft.text(self.path))):
            return None
        return self._reason_if_newly_unused(include, header, origin.path)

    def _reason_if_newly_unused(self, include: Include, header: str, origin: str) -> str | None:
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
        stem = posixpath.splitext(include.header or "")[0]
        return posixpath.splitext(self.path)[0] in (stem, *library_paths(stem)) and include.header != self.path

    def _kept(self, dropped: Iterable[Include]) -> list[Include]:
        return [include for include in self._graph.of(self.path) if include not in dropped]

    def _additions(self, dropped: Iterable[Include]) -> dict[str, list[str]]:
        """The tree's headers that are missing, with the names that need each."""
        kept = self._kept(dropped)
        direct = {self.path, *(include.header for include in kept if include.header)}
        reached = {self.path}.union(*(self._graph.reached(header) for header in direct - {self.path}))
        wanted: dict[str, list[str]] = defaultdict(list)
        named: set[str] = set()
        for need in self._needs:
            is_named = bool(
                need.intent and need.files.isdisjoint(direct) and self._should_name_header(need.intent, need.files)
            )
            # What is private to another source is left to the gate.
            headers = sorted(path for path in need.files if path.endswith(HEADER_SUFFIXES))
            if headers and (is_named or not is_met(self._traced, self.path, need, kept)):
                header = min(headers, key=lambda header: len(self._graph.reached(header)))
                wanted[header].append(need.what)
                named.update([header] if is_named else [])
        for declaring, pass_ in self._pass_headers.items():
            if declaring and pass_.options and declaring not in reached and not self._declares_passes():
                wanted[declaring].append(f"{pass_.name}Options")
        implied = {h for header in wanted for h in self._graph.certain(header) - {header}} - named
        return {header: names for header, names in sorted(wanted.items()) if header not in implied}

    def _declares_passes(self) -> bool:
        return any(define.name.startswith(DECLARE_ALL) for define in scans(self._project)[self.path].defines)

    def _should_name_header(self, intent: Intent, need: frozenset[str]) -> bool:
        """Whether reaching the header is not enough: the name is new, or has left a header that was included for it."""
        if intent.before is None:
            return intent.reference.absolute
        had = needed_files(intent.before)
        included = {include.header for include in include_graph(self._draft.base).of(intent.before.path)}
        own = {include.header for include in self._graph.of(self.path) if self._is_own_header(include)}
        through_own = any(header and need & self._graph.reached(header) for header in own)
        return need.isdisjoint(had) and not included.isdisjoint(had) and not through_own
