"""Gathers the definitions that a name may mean, and has the model's resolver choose among them."""

from collections.abc import Iterable, Iterator

from pipeline_planner._model.cpp.candidates import Candidates, bare_symbols
from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.lookup import UsingDirective
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._pipelines.definition_files import DefinitionFiles, Found, LookupContext
from pipeline_planner._syntax.cpp.bodies.nodes import last_name
from pipeline_planner._syntax.cpp.namespaces import Scope


class NameLookup:
    """Resolves names for `DefinitionIndex`. Includes are not followed, since a function's body is in a file that its
    caller does not include."""

    def __init__(self, definitions: DefinitionFiles) -> None:
        self._definitions = definitions

    def choose(self, spelled: str, place: LookupContext, names: Iterable[str]) -> str:
        symbols = bare_symbols(names)
        usings = [_symbol(found) for found in self._own(last_name(spelled), place.path) if _is_using(found)]
        meant = self._meaning(spelled, place, [*symbols, *usings]) if symbols else ()
        return next((symbol.qualified for symbol in meant if symbol in symbols), "")

    def members(self, struct: Found, name: str) -> list[Found]:
        paths = dict.fromkeys(
            [
                struct.path,
                *(p for p, owner in self._definitions.files_declaring(name) if owner == struct.definition.name),
            ]
        )
        named = (found for path in paths for found in self._own(name, path))
        return [found for found in named if self._placed(found, [struct]).qualified == f"{struct.inside.scope}::{name}"]

    def lookup(self, spelled: str, place: LookupContext) -> list[Found]:
        name = last_name(spelled)
        own = self._own(name, place.path)
        nearest = self._nearest(spelled, place, own)
        if any(found.definition.is_private for found in nearest):
            return nearest
        others = self._elsewhere(name, place.path, self._owners(spelled, place))
        meanings = (self._nearest(spelled, each, [*own, *others]) for each in self._homes(place))
        nearest = next(filter(None, meanings), [])
        self._definitions.queries |= {("file", found.path) for found in nearest}
        return nearest

    def _homes(self, place: LookupContext) -> Iterator[LookupContext]:
        """The scopes that a place may be in. After `using namespace a;`, the body of `void b::f()` may be in a::b."""
        yield place
        for written_in, target in self._definitions.unrecorded(place.path).using_namespaces if place.scope else ():
            if not written_in and target != _scope(place)[: len(target)]:
                yield place._replace(scope="::".join((*target, place.scope)))

    def _own(self, name: str, path: str) -> list[Found]:
        return [Found(path, definition) for definition in self._definitions.of_file(path).by_name.get(name, ())]

    def _elsewhere(self, name: str, path: str, owners: set[str]) -> list[Found]:
        """What the file `path` may get from the others. `owners` are the qualifiers that may stand before the name."""
        paths = dict.fromkeys(
            p for p, owner in self._definitions.files_declaring(name) if owner in owners and p != path
        )
        # Files that declare the name out of sight matter only for as long as it stays there.
        self._definitions.queries |= {("declares", f"{name} {other}") for other in paths}
        return [
            Found(other, definition)
            for other in paths
            for definition in self._definitions.unrecorded(other).by_name.get(name, ())
            if other.endswith(HEADER_SUFFIXES)
            or (definition.kind in ("function", "variable") and not definition.is_private)
        ]

    def _owners(self, spelled: str, place: LookupContext) -> set[str]:
        """What the namespace or class that holds `spelled` may be called."""
        *qualifier, name = spelled.removeprefix("::").split("::")
        items = (found.definition.item for word in (*qualifier[-1:], name) for found in self._own(word, place.path))
        aliased = (word for item in items if item for word in item.target)
        used = (target[-1] for _, target in self._definitions.of_file(place.path).using_namespaces)
        return {"", *aliased, *(qualifier[-1:] or (*_scope(place), *used))}

    def _nearest(self, spelled: str, place: LookupContext, candidates: list[Found]) -> list[Found]:
        by_symbol = {self._placed(found, candidates): found for found in candidates}
        meant = self._meaning(spelled, place, list(by_symbol)) if candidates else ()
        return [by_symbol[symbol] for symbol in meant if symbol in by_symbol]

    def _meaning(self, spelled: str, place: LookupContext, symbols: list[Symbol]) -> tuple[Symbol, ...]:
        first, is_qualified, _ = spelled.partition("::")
        own = self._own(first, place.path) if is_qualified and first else []
        aliases = [_symbol(found) for found in own if found.definition.kind == "alias" and not _is_using(found)]
        return self._resolver(place.path, [*symbols, *aliases]).meaning(_scope(place), spelled)

    def _resolver(self, path: str, symbols: Iterable[Symbol]) -> Candidates:
        return Candidates(
            symbols, [UsingDirective(*each) for each in self._definitions.unrecorded(path).using_namespaces]
        )

    def _placed(self, found: Found, others: list[Found]) -> Symbol:
        """Makes a definition's symbol, in the namespace that it belongs to. After `using namespace a;`, `void b::f()
        {}` defines a::b::f, if `others` or a header has an a::b."""
        symbol, item = _symbol(found), found.definition.item
        if not (item and item.qualifier and self._definitions.unrecorded(found.path).using_namespaces):
            return symbol
        owner = item.qualifier[-1]
        self._definitions.queries.add(("declares", f"{owner} {found.path}"))
        own = (Found(found.path, d) for d in self._definitions.unrecorded(found.path).by_name.get(owner, ()))
        known = [each.definition for each in (*others, *own, *self._elsewhere(owner, found.path, {""}))]
        homes = (d.qualified if d.kind == "struct" else d.scope for d in known if not (d.item and d.item.qualifier))
        home = self._resolver(found.path, bare_symbols(f"{each}::{item.name}" for each in homes)).home_of(item)
        return symbol._replace(qualified="::".join((*home, item.name)))


def _scope(place: LookupContext) -> Scope:
    return tuple(filter(None, place.scope.split("::")))


def _symbol(found: Found) -> Symbol:
    definition, item = found.definition, found.definition.item
    kind = item.kind if item and definition.kind == "alias" else definition.kind
    return Symbol(definition.qualified, kind, found.path, definition.line, definition.start, item)


def _is_using(found: Found) -> bool:
    return found.definition.item is not None and found.definition.item.kind == "using"
