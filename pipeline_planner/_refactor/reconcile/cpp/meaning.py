"""Says whether a name resolves to what it must."""

from collections.abc import Sequence

from pipeline_planner._model.cpp.declared import Symbol, is_forward
from pipeline_planner._model.cpp.lookup import END_OF_FILE
from pipeline_planner._model.cpp.overloads import may_compete, overload_key
from pipeline_planner._model.cpp.sources import file_names
from pipeline_planner._model.cpp.symbols import NameUse, accepts, symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.upstream.lookup import upstream_declares
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name

# As the first part of a spelling, it stands for a leading `::`.
GLOBAL = ""


def holds(intents: Intents, intent: Intent) -> bool:
    """Whether the name, as it is spelled, means what it must."""
    if intent.qualified is None:
        return not is_captured(intents, intent) and not has_left_mlir(intents, intent)
    return _fits(intents, intent, intent.use)


def would_hold(intents: Intents, intent: Intent, spelling: Scope) -> bool:
    """Whether it would, with `spelling` in place of its first parts."""
    project, use = intents.draft.project, intent.use
    absolute = spelling[0] == GLOBAL
    parts = (*spelling[absolute:], *intent.reference.parts[intent.length :])
    offset = END_OF_FILE if use.role == "definition" else use.reference.offsets[0]
    if not absolute and intent.path == use.path:
        is_inside = use.owner is not None and offset > use.owner.name_offset
        is_member = is_inside and symbols(project).is_member(use.path, use.owner, parts[0])
        if is_member or file_names(project, use.path).is_local(parts, offset):
            return False
    reference = use.reference._replace(parts=parts, offsets=(offset,) * len(parts), absolute=absolute)
    return _fits(intents, intent, symbols(project).bind(use.path, reference, use.scope, use.owner))


def is_captured(intents: Intents, intent: Intent) -> bool:
    """Whether a name from upstream is now hidden by one of the tree's, which the old place could not have meant."""
    base, binding, before = intents.draft.base, intent.use.binding, intent.before
    if before is None or binding is None or intent.reference.absolute or intent.targets:
        return False
    root = root_namespace(base)
    if intent.reference.parts[0] in split_name(root) or not binding.qualified.startswith(f"{root}::"):
        return False
    if before.role in ("definition", "declarator", "friend") or intent.reference.parts[0] in _options(intents, before):
        return False
    is_generic = before.owner is not None and before.owner.is_template and intent.reference.called
    if is_generic and binding.symbols and all(map(symbols(intents.draft.project).takes_own_type, binding.symbols)):
        return False  # the call finds it by argument, wherever the template is
    # What the old place could see too was found there in a way that lookup does not model.
    seen = symbols(base).scope_of(before.path).declarations(binding.qualified)
    return not any(symbol.path != before.path for symbol in seen)


def has_left_mlir(intents: Intents, intent: Intent) -> bool:
    """Whether a function names what may be a type of MLIR's, at a new place where that namespace is not searched."""
    use, before, name = intent.use, intent.before, intent.reference.parts[0]
    if before is None or use.binding or intent.reference.absolute or not (use.owner and use.owner.kind == "function"):
        return False
    if use.scope[:1] == ("mlir",) or not name[0].isupper() or name.isupper():
        return False
    base = intents.draft.base
    was_searched = "mlir" in searched_namespaces(base, before)
    has_left = was_searched and "mlir" not in searched_namespaces(intents.draft.project, use)
    return has_left and upstream_declares(base, before.path, f"mlir::{name}") is not False


def searched_namespaces(project: Project, use: NameUse) -> set[str]:
    """The namespaces in which an unqualified name at this place is looked for."""
    levels = symbols(project).scope_of(use.path).searched(use.scope, use.reference.start)
    return {home for level in levels for home in level}


def competing_declarations(intents: Intents, intent: Intent, use: NameUse) -> list[Symbol]:
    """The declarations that lookup finds besides the targets, that it did not find before, and that might win."""
    if intent.before is None or use.binding is None or use.role == "declarator":
        return []
    earlier = (*intent.before.symbols, *intent.before.by_argument)
    known = [*intent.targets, *(new for symbol in earlier for new in intents.tracer.follow(symbol))]
    kept = {overload_key(symbol) for symbol in known if not _is_private(symbol) or symbol.path == use.path}
    names = {symbol.qualified for symbol in known}
    fresh = (
        symbol
        for symbol in use.binding.symbols
        if overload_key(symbol) not in kept and accepts(symbol, use.reference)
        if not (symbol.qualified in names and (is_forward(symbol) or symbol.kind != "function"))
    )
    project = intents.draft.project
    return [rival for rival in fresh if any(may_compete(project, target, rival) for target in intent.targets)]


def _fits(intents: Intents, intent: Intent, use: NameUse) -> bool:
    found = use.binding
    if intent.is_orphaned:
        return False
    if not intent.targets:  # a namespace, or a member of one that the model does not know
        here = symbols(intents.draft.project)
        scope = () if use.reference.absolute else use.scope
        found = found or here.lookup(use.path, scope, use.reference.parts, use.reference.offsets[0])
        return found is not None and found.qualified == intent.qualified
    if found is None or not found.symbols:
        return False
    has_moved = intent.before is None or intent.before.scope != use.scope
    if use.role == "declarator" and has_moved and found.length > 1 and split_name(found.qualified)[:-1] == use.scope:
        return False  # a definition may not repeat the namespace that it is in
    if intent.before is None or "friend" in (use.role, intent.before.role) or use.role == "declarator":
        return any(symbol.qualified == intent.qualified for symbol in found.symbols)
    seen = (*found.symbols, *use.by_argument)
    by_argument = (new for old in intent.before.by_argument for new in intents.tracer.follow(old))
    wanted = (*intent.targets, *(by_argument if intent.before.binding else ()))
    return all(_is_among(target, seen) for target in wanted) and not competing_declarations(intents, intent, use)


def _is_among(target: Symbol, seen: Sequence[Symbol]) -> bool:
    """Whether `target` is among the symbols seen. Any declaration of the same function will do. A type that was
    complete must still be."""
    same = (symbol for symbol in seen if overload_key(symbol) == overload_key(target))
    return any(
        symbol == target or ((is_forward(target) or not is_forward(symbol)) and not _is_internal(target))
        for symbol in same
    )


def _is_internal(symbol: Symbol) -> bool:
    return symbol.declaration is not None and symbol.declaration.internal and symbol.declaration.kind != "function"


def _is_private(symbol: Symbol) -> bool:
    return bool(symbol.declaration and symbol.declaration.internal) and not symbol.path.endswith(HEADER_SUFFIXES)


def _options(intents: Intents, use: NameUse) -> set[str]:
    """The members that TableGen gives the class of a pass, where the name is inside that class."""
    owner = use.owner
    passes = pass_index(intents.draft.base).in_source(use.path) if owner else ()
    own = (pass_ for pass_ in passes if owner and pass_.class_name in (owner.name, *owner.qualifier))
    return {option.name for pass_ in own for option in pass_.options}
