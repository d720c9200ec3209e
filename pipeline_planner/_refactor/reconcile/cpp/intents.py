"""Maps each name in the draft to the declarations that it must resolve to: those it meant where its text came from."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.locations import line_at
from pipeline_planner._model.cpp.declared import Symbol, is_forward
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.linkage import is_redeclaration
from pipeline_planner._model.cpp.occurrences import files_using
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.cpp.symbols import NameUse, meant_by, symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._model.tablegen.record_names import record_uses
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._refactor.reconcile.cpp.includers import seeing_otherwise
from pipeline_planner._refactor.reconcile.cpp.tracing import Tracer
from pipeline_planner._syntax.cpp.edits.declarations import code_of
from pipeline_planner._syntax.cpp.namespaces import scope_at, split_name
from pipeline_planner._syntax.cpp.references import Reference, name_at


class Intent(NamedTuple):
    path: str  # the file that spells the name
    reference: Reference  # as it is spelled there
    use: NameUse  # the name in the C++ file that compiles it, which for a name in TableGen or a macro is another file
    before: NameUse | None  # None for a name that the refactoring wrote
    qualified: str | None = None  # what its first `length` parts must mean; None for what is not the tree's to name
    length: int = 0
    targets: tuple[Symbol, ...] = ()  # the declarations that it must see

    @property
    def is_orphaned(self) -> bool:
        """Whether what it named is gone."""
        return bool(self.before and self.before.binding and self.before.symbols and not self.targets)


class Intents:
    """Maps each name to the declaration that it must resolve to. Invalid after the draft's next edit. `intents_of`
    gives the current one."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.tracer = Tracer(draft)
        self._after = draft.project
        self._changed = draft.changes().paths
        self._in_files: dict[str, list[Intent]] = {}

    @cached_property
    def affected_files(self) -> list[str]:
        """The C++ files that were edited, that name something that moved, or whose headers give them other things."""
        edited = [p for p in self._changed if p in self._after and p.endswith(CPP_SUFFIXES)]
        naming = files_using(self._after, *self._displaced_names, *(symbol.name for symbol in self.tracer.arrived))
        pruned = (path for path, _ in self.draft.unwanted_includes)
        found = {*edited, *naming, *pruned, *self._in_records, *seeing_otherwise(self.draft, self.tracer)}
        return sorted(path for path in found if path in scans(self._after))

    def in_file(self, path: str) -> list[Intent]:
        """Lists the intents of the names that `path` compiles, its pass records' included."""
        if path not in self._in_files:
            uses = symbols(self._after).bindings(path)
            found = [self._intent(*(use.spelled_at or (path, use.reference)), use) for use in uses]
            self._in_files[path] = [*found, *self._hidden(path, found), *self._in_records.get(path, ())]
        return self._in_files[path]

    @cached_property
    def _displaced_names(self) -> set[str]:
        """Collects the names that were displaced, and the functions that calls found through a type which has moved."""
        moved = {symbol.name for symbol in self.tracer.displaced if symbol.name.isidentifier()}
        return moved | {function.name for function in self.tracer.parted_from_types if function.name.isidentifier()}

    @cached_property
    def _in_records(self) -> dict[str, list[Intent]]:
        found = defaultdict(list)
        for pass_ in pass_index(self._after).all:
            if self._is_affected(pass_):
                for reference, use in record_uses(self._after, pass_):
                    intent = self._intent(pass_.definition.path, reference, use, is_header=use.path != pass_.source)
                    found[use.path].append(intent)
        return found

    def _is_affected(self, pass_: Pass) -> bool:
        if pass_.source in self._changed:
            return True
        spelled = " ".join([pass_.constructor, *(f"{option.type} {option.default}" for option in pass_.options)])
        return any(name in spelled for name in self._displaced_names)

    def _intent(self, path: str, reference: Reference, use: NameUse, is_header: bool = False) -> Intent:
        text, offsets = (use.path, use.reference.offsets[:1]) if use.ordinal else (path, reference.offsets)
        origins = [self.draft.text(text).origin_of(offset) for offset in reversed(offsets)]
        earlier = (_use_at(self.draft.base, origin, use.ordinal, is_header) for origin in origins if origin)
        if before := next(filter(None, earlier), None):
            return self._moved(Intent(path, reference, use, before := self._in_context(before)), before)
        intent = Intent(path, reference, use, None)
        return intent if all(origins) and len(origins) == 1 else self._written(intent)

    def _hidden(self, path: str, found: Iterable[Intent]) -> Iterator[Intent]:
        """The names of the tree's declarations that a local or a member has come to hide."""
        if path not in self._changed:
            return
        text = self.draft.text(path)
        read = {offset for intent in found if not intent.use.ordinal for offset in intent.use.reference.offsets}
        for run in (run for run in text.runs if run.origin.path.endswith(CPP_SUFFIXES)):
            uses, starts = _plain_uses(self.draft.base, run.origin.path)
            low, high = (bisect_left(starts, run.origin.offset + length) for length in (0, run.length))
            for before in uses[low:high]:
                offset = run.start + before.reference.start - run.origin.offset
                if offset not in read and (reference := name_at(text, offset, line_at(text, offset))):
                    items = outline(self._after, path)
                    if (owner := items.declaration_at(offset)) and owner.name_offset != offset:
                        use = NameUse(path, reference, scope_at(items.namespaces, offset), owner, None)
                        yield self._moved(Intent(path, reference, use, before), before)

    def _in_context(self, before: NameUse) -> NameUse:
        """A header that lacks an include has its names looked up as its includers see them."""
        if before.symbols or not before.path.endswith(HEADER_SUFFIXES) or before.role == "friend":
            return before
        base, name = self.draft.base, before.reference
        if (before.owner and before.owner.is_template and name.called) or self._displaced_names.isdisjoint(name.parts):
            return before
        graph, homes = include_graph(base), {s.path for s in self.tracer.displaced if s.name in name.parts}
        for includer in graph.includers(before.path):
            start = next(include.span.start for include in graph.of(includer) if include.header == before.path)
            found = symbols(base).scope_of(includer).lookup(before.scope, name.parts, start)
            is_member = before.owner is not None and bool(before.owner.bases or before.owner.qualifier) and name.called
            if found and not is_member and not homes.isdisjoint(graph.visible_at(includer, start)):
                return before._replace(binding=found)
        return before

    def _moved(self, intent: Intent, before: NameUse) -> Intent:
        if before.binding is None:
            return self._found_by_argument(intent, before)
        length = before.binding.length + len(intent.reference.parts) - len(before.reference.parts)
        renamed = self.tracer.renamed(before.binding.qualified)
        if not before.symbols:
            return intent._replace(qualified=renamed, length=length)
        meant, path = meant_by(before), intent.use.path
        targets = [new for symbol in meant for new in _nearest(self.tracer.follow(symbol), path)]
        if (
            len(intent.reference.parts) == 1
            and all(map(self._is_declared_by_class, meant))
            and not self._sees(path, targets)
        ):
            return intent
        if all(target.path != path for target in targets) and (identical := self._identical_helpers(intent.use, meant)):
            targets = identical
        if all(is_forward(s) or is_redeclaration(self.draft.base, s) for s in meant) and not self._sees(path, targets):
            targets = self._standing_for(path, meant[0]) or targets
        qualified = targets[0].qualified if targets else renamed
        return intent._replace(qualified=qualified, length=length, targets=tuple(targets))

    def _is_declared_by_class(self, function: Symbol) -> bool:
        """Whether it is a friend that only its class declares for other files, which find it by argument."""
        owner = entities(self.draft.base).of_symbol(function) if function.kind == "function" else None
        return owner is not None and owner.name != function.name and not function.path.endswith(HEADER_SUFFIXES)

    def _found_by_argument(self, intent: Intent, before: NameUse) -> Intent:
        """A function that has been parted from the type through which a call found it must now be named."""
        found = [new for symbol in before.by_argument for new in self.tracer.follow(symbol)]
        names = {symbol.qualified for symbol in found}
        was_found = len(names) == 1 and all(map(symbols(self.draft.base).takes_own_type, before.by_argument))
        if was_found and not all(map(symbols(self._after).takes_own_type, found)):
            intent = intent._replace(qualified=names.pop(), length=len(intent.reference.parts))
        return intent._replace(targets=tuple(found))

    def _standing_for(self, path: str, forward: Symbol) -> list[Symbol]:
        """What can take the place of a forward declaration that is out of sight: another, or the real one."""
        real = self.tracer.real_declarations(forward)
        qualified = real[0].qualified if real else self.tracer.renamed(forward.qualified)
        return list(symbols(self._after).scope_of(path).declarations(qualified)) or real

    def _identical_helpers(self, use: NameUse, meant: Sequence[Symbol]) -> list[Symbol]:
        """Finds the identical helpers that a name's own file already has. A private helper is not carried into a file
        that has the same one, word for word."""
        private = [symbol for symbol in meant if not symbol.path.endswith(HEADER_SUFFIXES)]
        wanted = [code_of(self.draft.base.read(s.path), s.declaration) for s in private if s.declaration]
        here = (symbol for symbol in use.symbols if wanted and symbol.path == use.path)
        return [s for s in here if s.declaration and code_of(self.draft.text(use.path), s.declaration) in wanted]

    def _written(self, intent: Intent) -> Intent:
        """Finds the targets of a name that a step wrote. New text names things in full, so a name that does not resolve
        yet only lacks its include."""
        binding, parts = intent.use.binding, intent.reference.parts
        if binding and binding.symbols:
            return intent._replace(qualified=binding.qualified, length=binding.length, targets=meant_by(intent.use))
        root = split_name(root_namespace(self._after))
        for length in range(len(parts), len(root), -1) if parts[: len(root)] == root else ():
            qualified = self.tracer.renamed("::".join(parts[:length]))
            if targets := self.tracer.locate(qualified):
                return intent._replace(qualified=qualified, length=length, targets=tuple(targets))
        return intent

    def _sees(self, path: str, targets: Iterable[Symbol]) -> bool:
        return any(target.path in include_graph(self._after).reached(path) for target in targets)


def intents_of(draft: Draft) -> Intents:
    """Returns the intents of the draft as it stands."""
    is_edited = draft.project is not draft.base
    return _intents(draft.project, draft, tuple(draft.renamed_symbols.items())) if is_edited else Intents(draft)


@query
def _intents(_: Project, draft: Draft, _renamed: tuple[tuple[str, str], ...]) -> Intents:
    return Intents(draft)


def _nearest(copies: Sequence[Symbol], path: str) -> Sequence[Symbol]:
    return [symbol for symbol in copies if symbol.path == path] or copies


def _use_at(project: Project, origin: Origin, ordinal: int, is_header: bool) -> NameUse | None:
    """The name that has a part at `origin`. One in TableGen is seen by the pass's source, or else by its header."""
    if origin.path.endswith(".td"):
        passes = (
            p for p in pass_index(project).all if p.span.covers(origin.offset) and p.definition.path == origin.path
        )
        uses = ((p, found) for p in passes for found in record_uses(project, p))
        seen = (use for p, (name, use) in uses if origin.offset in name.offsets and is_header == (use.path != p.source))
        return next(seen, None)
    return _uses_by_place(project, origin.path).get((origin.offset, ordinal))


@query
def _uses_by_place(project: Project, path: str) -> dict[tuple[int, int], NameUse]:
    return {(offset, use.ordinal): use for use in symbols(project).bindings(path) for offset in use.reference.offsets}


@query
def _plain_uses(project: Project, path: str) -> tuple[list[NameUse], list[int]]:
    """The unqualified names of the tree's declarations that a file spells, and where each starts."""
    uses = (use for use in symbols(project).bindings(path) if use.binding and use.symbols and not use.ordinal)
    plain = [u for u in uses if u.role == "use" and len(u.reference.parts) == 1 and not u.reference.absolute]
    return plain, [use.reference.start for use in plain]
