"""Name lookup among the few declarations that a name might mean, for callers that do not follow includes."""

from collections.abc import Iterable, Sequence

from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.lookup import END_OF_FILE, Resolver, UsingDirective
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name


class Candidates(Resolver):
    """A resolver that sees only the given symbols, wherever they are declared. The classes around them count as
    namespaces."""

    def __init__(self, symbols: Iterable[Symbol], directives: Sequence[UsingDirective] = ()) -> None:
        super().__init__("")
        self._written = directives
        self._table: dict[str, tuple[Symbol, ...]] = {}
        self._scopes = {"::".join(d.scope[: depth + 1]) for d in directives for depth in range(len(d.scope))}
        for symbol in symbols:
            self._table[symbol.qualified] = (*self._table.get(symbol.qualified, ()), symbol)
            scope = symbol.qualified
            while scope := scope.rpartition("::")[0]:
                self._scopes.add(scope)

    def declarations(self, qualified: str, offset: int = END_OF_FILE) -> tuple[Symbol, ...]:
        return self._table.get(qualified, ())

    def is_namespace(self, qualified: str) -> bool:
        return qualified in self._scopes

    def using_directives(self) -> Iterable[UsingDirective]:
        return self._written

    def meaning(self, scope: Scope, spelled: str) -> tuple[Symbol, ...]:
        """The symbols that `spelled` names when it is written in `scope`."""
        parts = tuple(spelled.removeprefix("::").split("::"))
        found = self.lookup(() if spelled.startswith("::") else scope, parts)
        if found is None:
            return ()
        if found.length == len(parts):
            return found.symbols or self.declarations(found.qualified)
        # A type alias before `::` stands for its class.
        alias = found.symbols[0].declaration if found.symbols else None
        named = self.lookup(alias.scope, (*alias.target, *parts[found.length :])) if alias and alias.target else None
        return named.symbols if named and named.symbols and named.symbols[0].name == parts[-1] else ()


def bare_symbols(names: Iterable[str]) -> list[Symbol]:
    """Makes symbols for qualified names that no C++ of the tree declares, such as those that TableGen generates."""
    return [Symbol(name, "generated", "", 0, 0) for name in names]


def choose(names: Iterable[str], scope: str, spelled: str, directives: Sequence[UsingDirective] = ()) -> str:
    """The one of these qualified names that `spelled` means in `scope`; empty if it means none."""
    found = Candidates(bare_symbols(names), directives).meaning(split_name(scope), spelled)
    return found[0].qualified if found else ""
