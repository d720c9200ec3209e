"""Refuses a draft in which a moved declaration meets another of the same name."""

from collections.abc import Iterable

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.declared import Symbol, declared_in, is_forward, qualified_name
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.tracing import place_of


def check_conflicts(draft: Draft) -> None:
    project = draft.project
    paths = [path for path in draft.changes().written if path.endswith(CPP_SUFFIXES) and project.is_modelled(path)]
    for declared in declared_in(project, paths).values():
        for symbol in filter(lambda symbol: _is_newly_placed(draft, symbol), declared.symbols):
            for other in _competing_declarations(draft, symbol):
                if _clash(symbol, other) and not _shared_name_before(draft, symbol, other):
                    evidence = [
                        f"{place_of(draft, symbol)}: the one that moves",
                        f"{place_of(draft, other)}: the one that is there",
                    ]
                    raise Refusal(RefusalKind.CONFLICT, f"{symbol.qualified} would be defined twice", evidence)


def _is_newly_placed(draft: Draft, symbol: Symbol) -> bool:
    """Whether the declaration is new to its file, or to its namespace."""
    if symbol.declaration is None or symbol.declaration.qualifier or symbol.kind.startswith("using"):
        return False
    origin = draft.text(symbol.path).origin_of(symbol.declaration.name_offset)
    before = origin and outline(draft.base, origin.path).declaration_at(origin.offset)
    return not origin or not before or origin.path != symbol.path or before.scope != symbol.declaration.scope


def _shared_name_before(draft: Draft, symbol: Symbol, other: Symbol) -> bool:
    """Whether two declarations already shared a name in the base. If so they were compatible then, and still are."""
    names = set()
    for each in (symbol, other):
        origin = each.declaration and draft.text(each.path).origin_of(each.declaration.name_offset)
        before = origin and outline(draft.base, origin.path).declaration_at(origin.offset)
        if not origin or not before:
            return False
        names.add((qualified_name(before), origin.path if before.internal else ""))
    return len(names) == 1


def _competing_declarations(draft: Draft, symbol: Symbol) -> Iterable[Symbol]:
    known = symbols(draft.project)
    visible = known.scope_of(symbol.path).declarations(symbol.qualified)
    if symbol.declaration is None or symbol.declaration.internal:
        return visible
    seeing = include_graph(draft.project).dependents(symbol.path)
    linked = known.named(f"::{symbol.qualified}")
    return [*visible, *(s for s in linked if s.declaration and (not s.declaration.internal or s.path in seeing))]


def _clash(symbol: Symbol, other: Symbol) -> bool:
    ours, theirs = symbol.declaration, other.declaration
    if other == symbol or ours is None or is_forward(symbol) or is_forward(other) or other.kind == "using":
        return False
    if theirs is None:
        return not symbol.kind == other.kind == "function"
    if symbol.kind == other.kind == "function":
        same_linkage = ours.internal == theirs.internal
        return ours.signature == theirs.signature and ((ours.defines and theirs.defines) or not same_linkage)
    return (ours.defines and theirs.defines) and not (symbol.kind == "alias" and symbol.path != other.path)
