"""Keeps a copied helper from being defined twice when the program is linked."""

from collections.abc import Iterator

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.tracing import Tracer, place_of
from pipeline_planner._syntax.cpp.edits.declarations import specifier_place


def make_copies_private(draft: Draft) -> None:
    """A function that was private only for want of a declaration becomes `static`. A class's members cannot."""
    paths = [path for path in draft.changes().written if path.endswith(SOURCE_SUFFIXES)]
    tracer = Tracer(draft)
    edits = {path: [*_maybe_unused(draft, tracer, path), *_static(draft, tracer, path)] for path in paths}
    for path, found in edits.items():
        draft.edit(path, found)


def _maybe_unused(draft: Draft, tracer: Tracer, path: str) -> Iterator[Edit]:
    """Marks copied operators as possibly unused. It is not known which copy of an operator is used, and the compiler
    would warn of the other."""
    for found in outline(draft.project, path).declarations:
        old = tracer.original(Part(path, found)) if found.is_operator and found.internal else None
        if old and len(tracer.copies(old)) > 1 and "maybe_unused" not in found.interface and not found.is_template:
            yield insertion(found.span.start, b"[[maybe_unused]] ")


def _static(draft: Draft, tracer: Tracer, path: str) -> Iterator[Edit]:
    for symbol in declared_in(draft.project, [path])[path].symbols:
        found = symbol.declaration
        if found and symbol.kind == "function" and not found.internal and _has_namesake_copy(draft, tracer, symbol):
            if found.qualifier:
                reason = f"{symbol.qualified} would be defined twice, since moving and staying code both need its class"
                raise Refusal(RefusalKind.CONFLICT, reason, [str(place_of(draft, symbol))])
            yield insertion(specifier_place(draft.text(path), found), b"static ")


def _has_namesake_copy(draft: Draft, tracer: Tracer, symbol: Symbol) -> bool:
    origin = symbol.declaration and draft.text(symbol.path).origin_of(symbol.declaration.name_offset)
    if not origin or origin.path == draft.old_path(symbol.path):
        return False
    original = outline(draft.base, origin.path).declaration_at(origin.offset)
    before = (s for s in declared_in(draft.base, [origin.path])[origin.path].symbols if s.declaration == original)
    others = (copy for each in before for copy in tracer.follow(each) if copy.path != symbol.path)
    return any(copy.qualified == symbol.qualified and copy.path.endswith(SOURCE_SUFFIXES) for copy in others)
