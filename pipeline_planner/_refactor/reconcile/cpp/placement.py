"""Puts each declaration in the namespace that C++ requires of it, which a move can change for code that stays."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in, is_forward
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.cpp.unnamed_uses import is_found_by_type
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents, intents_of
from pipeline_planner._syntax.cpp.edits.scopes import into_namespaces, without_empty_blocks
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name

# A function follows its type, and then its qualified definition follows it.
_ROUNDS = 3


class Misplaced(NamedTuple):
    part: Part
    scope: Scope  # where it has to be
    why: str


def reconcile_placement(draft: Draft) -> None:
    for _ in range(_ROUNDS):
        by_file: dict[str, dict[Part, Misplaced]] = defaultdict(dict)
        for found in misplaced(intents_of(draft)):
            by_file[found.part.path].setdefault(found.part, found)
        for path, parts in by_file.items():
            scopes = {part.declaration: found.scope for part, found in parts.items()}
            draft.edit(path, into_namespaces(draft.text(path), outline(draft.project, path), scopes))
            draft.edit(path, without_empty_blocks(draft.text(path), outline(draft.project, path)))
            for (_, declaration), scope, why in parts.values():
                name, where = declaration.name or " ".join(declaration.interface.split()[:1]), "::".join(scope)
                draft.step(f"Put {name} of {draft.base.profile.short(path)} in namespace {where or '::'}", why)
        if not by_file:
            return


def misplaced(intents: Intents) -> Iterator[Misplaced]:
    for path in intents.affected_files:
        for intent in intents.in_file(path):
            yield from _by_declarator(intents, intent) if intent.use.role != "friend" else _befriended(intents, intent)
        for declaration in outline(intents.draft.project, path).declarations:
            part = Part(path, declaration)
            if (old := intents.tracer.original(part)) and (found := _required(intents, old, part)):
                yield from [found] if found.scope != declaration.scope else []


def _by_declarator(intents: Intents, intent: Intent) -> Iterator[Misplaced]:
    """A definition, specialisation or instantiation must be in a namespace that encloses what it is of."""
    owner, target = intent.use.owner, next(iter(intent.targets), None)
    if owner is None or target is None:
        return
    if owner.kind == "instantiation":
        templates = (i for i in intents.in_file(intent.use.path) if i.use.owner == owner and _names_template(i))
        is_of = intent == next((i for i in templates if _is_instantiated(intents, i)), None)
    else:
        is_of = intent.use.role == "declarator"
    home = split_name(target.qualified)[:-1]
    if is_of and home[: len(owner.scope)] != owner.scope:
        yield Misplaced(Part(intent.use.path, owner), home, f"{target.name} is declared there")


def _names_template(intent: Intent) -> bool:
    return any(target.declaration and target.declaration.is_template for target in intent.targets)


def _is_instantiated(intents: Intents, intent: Intent) -> bool:
    """Whether a name is a template that is being instantiated, and not one in the return type or among the
    arguments."""
    owner, data = intent.use.owner, intents.draft.text(intent.use.path)
    before = data[owner.span.start : intent.reference.start] if owner else b""
    is_function = owner is not None and b"(" in owner.span.of(data)
    return before.count(b"<") == before.count(b">") and (intent.targets[0].kind == "function") == is_function


def _befriended(intents: Intents, friend: Intent) -> Iterator[Misplaced]:
    """Finds a friend declaration that no longer names the function that it did. `friend int f();` means the function in
    its class's namespace."""
    for target in friend.targets:
        if target.kind == "function" and split_name(target.qualified)[:-1] != friend.use.scope:
            for symbol in symbols(intents.draft.project).named(f"::{target.qualified}"):
                found, wanted = symbol.declaration, target.declaration
                if found and wanted and found.signature == wanted.signature and not found.qualifier:
                    yield Misplaced(Part(symbol.path, found), friend.use.scope, "it is the friend of a class there")


def _required(intents: Intents, old: Part, new: Part) -> Misplaced | None:
    base, found = intents.draft.base, old.declaration
    is_unnamed = found.is_operator or found.specialised_for is not None or found.kind in ("macro", "instantiation")
    root = split_name(root_namespace(base))
    if is_unnamed and found.scope[: len(root)] != root and not _has_tree_template(intents, new):
        return Misplaced(new, found.scope, "upstream looks for it there")
    if found.kind not in ("class", "enum", "function") or (found.kind != "function" and found.defines):
        return None
    if (
        not intents.tracer.renamed_types.keys() & {found.name, *found.parameter_words}
        and found.scope == new.declaration.scope
    ):
        return None
    symbol = next(s for s in declared_in(base, [old.path])[old.path].symbols if s.declaration == found)
    if is_forward(symbol):
        real = intents.tracer.real_declarations(symbol)
        return Misplaced(new, _home(real[0]), "the type is defined there") if real else None
    types = [moved for type_ in symbols(base).own_types(symbol) for moved in intents.tracer.definitions(type_)]
    if types and new.declaration.scope not in map(_home, types) and is_found_by_type(base, symbol):
        return Misplaced(new, _home(types[0]), f"calls find it through {types[0].name}")
    return None


def _has_tree_template(intents: Intents, part: Part) -> bool:
    own = (intent for intent in intents.in_file(part.path) if intent.use.owner == part.declaration)
    return any(intent.use.role == "declarator" and intent.targets for intent in own)


def _home(symbol: Symbol) -> Scope:
    return tuple(symbol.qualified.split("::")[:-1])
