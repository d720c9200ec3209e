"""What each name in the draft is meant to mean: what it meant where its text came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.declared import Symbol
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.passes import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.record_names import record_uses
from pipeline_planner._model.sources import files_mentioning, scans
from pipeline_planner._model.symbols import Use, is_forward, meant_by, symbols
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.provenance import Origin
from pipeline_planner._refactor.reconcile.tracing import Tracer, place_of
from pipeline_planner._syntax.cpp.code_edits import code_of
from pipeline_planner._syntax.cpp.references import Reference


class Intent(NamedTuple):
    path: str  # the file that spells the name
    reference: Reference
    use: Use  # the name in the C++ file that compiles it, which for a name in TableGen is another file
    before: Use | None  # None for a name that the refactoring wrote
    qualified: str | None = None  # what its first `length` parts must mean; None for what is not the tree's to name
    length: int = 0
    targets: tuple[Symbol, ...] = ()  # the declarations that it must see


class Intents:
    """Holds for the draft as it stands when this is made."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.tracer = Tracer(draft)
        self._after = draft.project
        self._changed = draft.changes().paths

    def affected_files(self) -> list[str]:
        """The C++ files that were edited, or that name something that moved."""
        edited = [p for p in self._changed if p in self._after and p.endswith(CPP_SUFFIXES)]
        naming = files_mentioning(self._after, *self._displaced_names, *(symbol.name for symbol in self.tracer.arrived))
        pruned = (path for path, _ in self.draft.unwanted_includes)
        return sorted(path for path in {*edited, *naming, *pruned, *self._in_records} if self._after.is_modelled(path))

    def in_file(self, path: str) -> list[Intent]:
        """Those of the names that `path` compiles, its pass records' included."""
        written = (self._intent(path, use.reference, use) for use in symbols(self._after).bindings(path))
        return [*filter(None, written), *self._in_records.get(path, ())]

    @cached_property
    def _displaced_names(self) -> set[str]:
        return {symbol.name for symbol in self.tracer.displaced}

    @cached_property
    def _in_records(self) -> dict[str, list[Intent]]:
        found = defaultdict(list)
        for pass_ in pass_index(self._after).all:
            if self._is_affected(pass_):
                for reference, use in record_uses(self._after, pass_):
                    if intent := self._intent(
                        pass_.definition.path, reference, use, is_header=use.path != pass_.source
                    ):
                        found[use.path].append(intent)
        return found

    def _is_affected(self, pass_: Pass) -> bool:
        if pass_.source in self._changed:
            return True
        spelled = " ".join([pass_.constructor, *(f"{option.type} {option.default}" for option in pass_.options)])
        return any(name in spelled for name in self._displaced_names)

    def _intent(self, path: str, reference: Reference, use: Use, is_header: bool = False) -> Intent | None:
        origins = [self.draft.text(path).origin_of(offset) for offset in reference.offsets]
        if first := all(origins) and origins[0]:
            before = _use_at(self.draft.base, first, is_header)
            if before is None and len(origins) == 1:
                return None
            if before and before.reference.parts == reference.parts:
                return self._moved(Intent(path, reference, use, before), before)
        return self._written(Intent(path, reference, use, None))

    def _moved(self, intent: Intent, before: Use) -> Intent:
        if before.binding is None:
            found = [new for symbol in before.by_argument for new in self.tracer.follow(symbol)]
            names = {symbol.qualified for symbol in found}
            was_found = len(names) == 1 and _is_found_by_argument(self.draft.base, before.by_argument)
            if was_found and not _is_found_by_argument(self._after, found):
                intent = intent._replace(qualified=names.pop(), length=1)
            return intent._replace(targets=tuple(found or self._macro(before)))
        if not before.symbols:
            return intent._replace(
                qualified=self.tracer.renamed(before.binding.qualified), length=before.binding.length
            )
        meant = meant_by(before)
        targets = [new for symbol in meant for new in _nearest(self.tracer.follow(symbol), intent.use.path)]
        if all(target.path != intent.use.path for target in targets) and (twins := self._twins(intent.use, meant)):
            targets = twins
        if all(map(is_forward, meant)) and not self._sees(intent.use.path, targets):
            targets = self.tracer.locate(self.tracer.renamed(before.binding.qualified)) or targets
        qualified = _one_name(self.draft, intent, before.binding.qualified, targets)
        return intent._replace(qualified=qualified, length=before.binding.length, targets=tuple(targets))

    def _twins(self, use: Use, meant: Sequence[Symbol]) -> list[Symbol]:
        """A private helper is not carried into a file that has the same one, word for word."""
        private = [symbol for symbol in meant if not symbol.path.endswith(HEADER_SUFFIXES)]
        wanted = [code_of(self.draft.base.read(s.path), s.declaration) for s in private if s.declaration]
        here = (symbol for symbol in use.symbols if wanted and symbol.path == use.path)
        return [s for s in here if s.declaration and code_of(self.draft.text(use.path), s.declaration) in wanted]

    def _written(self, intent: Intent) -> Intent:
        """New text names things in full, so a name that does not resolve yet only lacks its include."""
        binding, parts = intent.use.binding, intent.reference.parts
        if binding and binding.symbols:
            return intent._replace(qualified=binding.qualified, length=binding.length, targets=meant_by(intent.use))
        root = tuple(self._after.profile.tree.root_namespace.split("::"))
        for length in range(len(parts), len(root), -1) if parts[: len(root)] == root else ():
            qualified = self.tracer.renamed("::".join(parts[:length]))
            if targets := self.tracer.locate(qualified):
                return intent._replace(qualified=qualified, length=length, targets=tuple(targets))
        return intent

    def _macro(self, before: Use) -> Iterator[Symbol]:
        """A macro of one of the tree's headers has no scope, and needs its include all the same."""
        name = before.reference.parts[0]
        for header, line in _macros(self.draft.base).get(name, ()):
            seen = header != before.path and header in include_graph(self.draft.base).reached(before.path)
            if seen and (path := self.draft.new_path(header)):
                yield Symbol(name, "macro", path, line, 0)

    def _sees(self, path: str, targets: Iterable[Symbol]) -> bool:
        return any(target.path in include_graph(self._after).reached(path) for target in targets)


def _is_found_by_argument(project: Project, functions: Iterable[Symbol]) -> bool:
    """Whether each takes a type of its own namespace, through which a call from elsewhere finds it."""

    def takes_own_type(function: Symbol) -> bool:
        namespace, declared = function.qualified.rpartition("::")[0], symbols(project).scope_of(function.path)
        words = function.declaration.signature if function.declaration else ()
        return any(declared.declarations(f"{namespace}::{word}") for word in words)

    return all(map(takes_own_type, functions))


def _one_name(draft: Draft, intent: Intent, before: str, targets: Sequence[Symbol]) -> str:
    names = sorted({target.qualified for target in targets})
    if len(names) == 1:
        return names[0]
    place = draft.location(intent.path, intent.reference.offsets[-1])
    if not names:
        reason = f"{before} would be gone, and is still used"
        raise Refusal(RefusalKind.BINDING, reason, [f"{place}: {intent.reference.spelled}"])
    reason = f"the overloads of {before} would be parted, and {place} could mean either"
    raise Refusal(RefusalKind.BINDING, reason, [f"{place_of(draft, target)}: {target.qualified}" for target in targets])


def _nearest(copies: Sequence[Symbol], path: str) -> Sequence[Symbol]:
    return [symbol for symbol in copies if symbol.path == path] or copies


def _use_at(project: Project, origin: Origin, is_header: bool) -> Use | None:
    """The name that starts at `origin`. One in TableGen is seen by the pass's source, or else by its header."""
    if origin.path.endswith(".td"):
        passes = (
            p for p in pass_index(project).all if p.span.covers(origin.offset) and p.definition.path == origin.path
        )
        uses = (
            (p, found) for p in passes for found in project.memo((record_uses, p), partial(record_uses, project, p))
        )
        seen = (
            use for p, (name, use) in uses if name.offsets[0] == origin.offset and is_header == (use.path != p.source)
        )
        return next(seen, None)
    by_offset = project.memo(
        (_use_at, origin.path),
        lambda: {use.reference.offsets[0]: use for use in symbols(project).bindings(origin.path)},
    )
    return by_offset.get(origin.offset)


def _macros(project: Project) -> dict[str, list[tuple[str, int]]]:
    def compute() -> dict[str, list[tuple[str, int]]]:
        found = defaultdict(list)
        for path, scan in scans(project).items():
            for define in scan.defines if path.endswith(".h") else ():
                found[define.name].append((path, define.line))
        return found

    return project.memo(_macros, compute)
