"""Which includes from outside the tree a file must be given, when its code no longer reaches all that it had."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from posixpath import splitext

from pipeline_planner._base.locations import decode
from pipeline_planner._base.naming import listed
from pipeline_planner._model.build.header_labels import header_labels
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.upstream.headers import upstream_headers
from pipeline_planner._model.upstream.known import is_standard, known_headers, known_name
from pipeline_planner._model.upstream.overlay import overlay_labels
from pipeline_planner._model.upstream.requirements import (
    DECLARES,
    UNKNOWN,
    Requirement,
    included_anywhere,
    reached_by,
    requirements,
    unconditional_includes,
)
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.generated_uses import generated_words
from pipeline_planner._refactor.reconcile.cpp.intents import Intent
from pipeline_planner._syntax.cpp.references import Reference
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings


def upstream_additions(
    draft: Draft, path: str, intents: Iterable[Intent], kept: Iterable[Include], added: Iterable[str]
) -> dict[str, str]:
    """The headers from outside the tree that `path` must include, each with the reason.

    `intents` are those of its names, `kept` the includes that it keeps, and `added` the tree's headers that it gets.
    """
    project, kept = draft.project, [include for include in kept if include.header != path]
    graph, plain = include_graph(project), [include for include in kept if not include.conditional]
    headers = [*added, *(include.header for include in plain if include.header)]
    has = {i.spelled for i in plain if not i.header}.union(*(unconditional_includes(project, h) for h in headers))
    may_have = {i.spelled for i in kept if not i.header}.union(
        *map(graph.upstream, [*added, *(include.header for include in kept if include.header)])
    )
    moved: dict[str, list[NameUse]] = defaultdict(list)
    written = []
    for intent in intents:
        alias = intent.before.symbols[0].declaration if intent.before and intent.before.symbols else None
        if intent.before and alias and alias.kind == "namespace-alias":
            name = intent.before.reference._replace(parts=(*alias.target, *intent.before.reference.parts[1:]))
            moved[intent.before.path].append(intent.before._replace(reference=name, binding=None))
        elif intent.qualified is None and not intent.targets:
            if intent.before:
                moved[intent.before.path].append(intent.before)
            elif intent.reference.absolute:
                written.append(intent.reference)
    includes, text = UpstreamIncludes(draft.base, has), draft.text(path)
    for origin in sorted({*moved, *(run.origin.path for run in text.runs)} & scans(draft.base).keys()):
        # What stays in its file stays under the same conditions as the includes there.
        if not include_graph(draft.base).upstream(origin) <= (may_have if origin == draft.old_path(path) else has):
            code = blank_comments_and_strings(text)
            parts = (code[run.start : run.start + run.length] for run in text.runs if run.origin.path == origin)
            includes.add_moved(origin, moved[origin], decode(b" ".join(parts)))
    includes.add_written(written)
    for origin, names in includes.unplaced.items():
        base, short = draft.base, project.profile.short
        if lost := include_graph(base).upstream(origin) - unconditional_includes(base, origin) - may_have:
            draft.warn(
                f"{short(origin)} includes {listed(sorted(lost))} under a condition."
                f" {short(path)} does not, and may need to for {listed(names)}."
            )
    own = {include.spelled for include in kept}
    own.update(i.spelled for h in headers if splitext(h)[0] == splitext(path)[0] for i in graph.of(h))
    reasons = _named_dialects(draft, path, moved) | includes.reasons()
    return {header: reason for header, reason in reasons.items() if header not in own}


def unused_dialects(
    draft: Draft, path: str, intents: Sequence[Intent], kept: Sequence[Include], added: Collection[str]
) -> list[Include]:
    """A source's includes of upstream's dialects whose last use has left it. Without upstream's headers it is not
    known what else they supply, so they all stay."""
    old_path = draft.old_path(path)
    if not (
        old_path and path.endswith(SOURCE_SUFFIXES) and path in draft.changes().paths and upstream_headers(draft.base)
    ):
        return []
    before = (known_name(use.reference.parts) for use in symbols(draft.base).bindings(old_path) if not use.binding)
    spelled = {part for intent in intents for part in intent.reference.parts} | generated_words(draft.project, path)
    idle = {
        known.header
        for known in before
        if known and "/Dialect/" in known.header and known.name.partition("::")[0] not in spelled
    }
    unused: list[Include] = []
    for include in (include for include in kept if include.spelled in idle and not include.conditional):
        rest = [other for other in kept if other not in unused]
        without = upstream_additions(draft, path, intents, [other for other in rest if other != include], added)
        if b"IWYU" not in include.span.of(draft.text(path)) and without == upstream_additions(
            draft, path, intents, rest, added
        ):
            unused.append(include)
    return unused


def _named_dialects(draft: Draft, path: str, moved: Mapping[str, list[NameUse]]) -> dict[str, str]:
    """Code from another file keeps that file's own include of each dialect that it names, even if another header
    happens to bring the dialect in."""
    found = {}
    for origin in (origin for origin in moved if origin != draft.old_path(path) and origin in scans(draft.base)):
        direct = {include.spelled for include in include_graph(draft.base).of(origin) if not include.conditional}
        for name in (use.reference for use in moved[origin]):
            if (known := known_name(name.parts)) and known.header in direct and "/Dialect/" in known.header:
                found[known.header] = f"it declares {known.name}"
    return found


class UpstreamIncludes:
    """Collects the includes that one file lacks. `has` holds those that it reaches through the tree's files."""

    def __init__(self, base: Project, has: Collection[str]) -> None:
        self._base = base
        self._has = frozenset(has)
        self._wanted: dict[str, list[Requirement]] = defaultdict(list)
        self.unplaced: dict[str, list[str]] = defaultdict(list)  # by origin, the names whose header is not known

    def add_moved(self, origin: str, uses: Iterable[NameUse], code: str) -> None:
        """Records the needs of `code` that compiled in the file `origin`, where `uses` are its names that the tree does
        not declare."""
        known, present = requirements(self._base, origin), reached_by(self._base, self._has)
        if known.had <= present:
            return
        unknown = []
        for use in {(u.reference.parts, u.scope, u.reference.called): u for u in uses}.values():
            if (found := known.of(use)) is None:
                unknown.append(use)
            else:
                self._want(found, origin)
        for use in unknown:
            self.unplaced[origin].append(use.reference.spelled)
            self._want(known.candidates(use, self._reached()), origin)
        # A header that is added can show that more are needed.
        while self._want(known.unnamed(code, self._reached()), origin):
            pass

    def add_written(self, names: Iterable[Reference]) -> None:
        """Records the needs of the full names that a step wrote."""
        for name in names:
            if known := known_name(name.parts):
                namespace, _, last = f"{name.parts[0]}::{known.name}".rpartition("::")
                seen = upstream_headers(self._base).symbols(last, self._reached())
                if not any(s.kind in ("class", "function") and namespace.endswith(s.namespace) for s in seen):
                    self._want([Requirement(frozenset([known.header]), known.name)], None)

    def reasons(self) -> dict[str, str]:
        """The headers to include, each with why. One is left out if the others bring in what it is wanted for."""
        kept = dict(sorted(self._wanted.items()))
        every_need = [need for needs in kept.values() for need in needs]
        for header, needs in list(kept.items()):
            others = reached_by(self._base, kept.keys() - {header})
            is_substitute = all(header not in need.headers for need in needs)
            if header in others or (is_substitute and all(need.headers & others for need in every_need)):
                del kept[header]
        return {header: _reason(header, needs) for header, needs in kept.items()}

    def _reached(self) -> frozenset[str]:
        return reached_by(self._base, self._has | self._wanted.keys())

    def _want(self, needs: Iterable[Requirement], origin: str | None) -> bool:
        """Whether a header was added."""
        count, present = len(self._wanted), reached_by(self._base, self._has)
        for need in list(needs):
            if need.headers.isdisjoint(present) and (
                len(need.headers) == 1 or need.headers.isdisjoint(self._reached())
            ):
                self._wanted[self._header_for(need, origin)].append(need)
        return len(self._wanted) > count

    def _header_for(self, need: Requirement, origin: str | None) -> str:
        """One that has the name, or else one that the code had and that includes it."""
        usual: Collection[str] = [header for header in need.headers if self._can_be_included(header)]
        if not usual and origin:
            had = requirements(self._base, origin).had & included_anywhere(self._base)
            usual = [header for header in had if need.headers & reached_by(self._base, [header])]
        return min(sorted(usual or need.headers), key=lambda header: len(reached_by(self._base, [header])))

    def _can_be_included(self, header: str) -> bool:
        """The label of a header that the tree includes nowhere may not be known."""
        if is_standard(header) or header in included_anywhere(self._base) or overlay_labels(self._base, header):
            return True
        return header in known_headers() and header_labels(self._base).of(header) is not None


def _reason(header: str, needs: Sequence[Requirement]) -> str:
    first = min(needs, key=lambda need: (need.verb == UNKNOWN, header not in need.headers, need.verb != DECLARES))
    alike = (
        need for need in needs if need.verb == first.verb and (header in need.headers) == (header in first.headers)
    )
    names = listed(need.name for need in alike)
    if first.verb == UNKNOWN:
        return f"the code had it before, and it is not known which header declares {names}"
    return f"it {first.verb} {names}" if header in first.headers else f"it includes what {first.verb} {names}"
