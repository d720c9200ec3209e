"""C++ name lookup in one file, over what that file and its includes declare.

Upstream's declarations are unknown. A name that is not found is taken to be one of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline_planner._model.declared import Declared, Symbol
from pipeline_planner._syntax.cpp.namespaces import Scope

END_OF_FILE = 2**62

_MAX_INDIRECTION = 8
# Only namespaces and types can stand before `::`, so lookup passes over these there.
_VALUES = frozenset({"function", "variable", "enumerator"})


class Binding(NamedTuple):
    """What the first `length` parts of a name mean. Any parts after them are members of a class or an enum."""

    qualified: str
    length: int
    symbols: tuple[Symbol, ...]  # none for a namespace, or for a member of one that the model does not know


class FileScope:
    def __init__(self, path: str, files: Mapping[str, Declared], table: Mapping[str, Sequence[Symbol]]) -> None:
        """`table` holds the symbols of `files` by their qualified names, and maybe those of other files."""
        self.path = path
        self._files = files
        self._table = table
        self.namespaces = frozenset[str]().union(*(declared.namespaces for declared in files.values()))
        self._nominated: dict[str, list[str]] = defaultdict(list)
        for directive in (directive for declared in files.values() for directive in declared.using_namespaces):
            if named := self.lookup(directive.scope, directive.target):
                self._nominated["::".join(directive.scope)].append(named.qualified)

    def lookup(self, scope: Scope, parts: Scope, offset: int = END_OF_FILE, depth: int = 0) -> Binding | None:
        """What `parts` means when written in `scope` at `offset`. A name that starts with `::` has the empty scope."""
        for outer in range(len(scope), -1, -1):
            if found := self._member("::".join(scope[:outer]), parts[0], offset, len(parts) > 1, depth):
                break
        else:
            return None
        while not found.symbols and found.length < len(parts):
            length = found.length + 1
            inner = self._member(found.qualified, parts[found.length], offset, length < len(parts), depth)
            if inner is None:
                return Binding(f"{found.qualified}::{parts[found.length]}", length, ())
            found = inner._replace(length=length)
        return found

    def declarations(self, qualified: str, offset: int = END_OF_FILE) -> tuple[Symbol, ...]:
        return tuple(
            symbol
            for symbol in self._table.get(qualified, ())
            if (symbol.offset <= offset if symbol.path == self.path else symbol.path in self._files)
        )

    def through_usings(self, symbols: Sequence[Symbol], depth: int = 0) -> Iterator[Symbol]:
        """`symbols`, with each `using a::b` replaced by what it names."""
        for symbol in symbols:
            if symbol.kind != "using" or symbol.declaration is None:
                yield symbol
            elif depth < _MAX_INDIRECTION:
                named = self.lookup(symbol.declaration.scope, symbol.declaration.target)
                yield from self.through_usings([s for s in named.symbols if s != symbol] if named else (), depth + 1)

    def has_member(self, symbols: Sequence[Symbol], name: str, depth: int = 0) -> bool:
        """Whether one of these classes, or one of its bases in the tree, declares `name`."""
        for found in (symbol.declaration for symbol in symbols if symbol.declaration and symbol.kind == "class"):
            bases = (self.lookup(found.scope, base) for base in found.bases if depth < _MAX_INDIRECTION)
            if name in found.members or any(base and self.has_member(base.symbols, name, depth + 1) for base in bases):
                return True
        return False

    def _member(self, namespace: str, name: str, offset: int, before_colons: bool, depth: int) -> Binding | None:
        searched = [namespace]
        for home in searched:
            qualified = f"{home}::{name}" if home else name
            if qualified in self.namespaces:
                return Binding(qualified, 1, ())
            if qualified in self._table:
                symbols = self.declarations(qualified, offset)
                if symbols := tuple(s for s in symbols if not (before_colons and s.kind in _VALUES)):
                    return self._aliased_namespace(symbols[0], depth) or Binding(qualified, 1, symbols)
            searched += [other for other in self._nominated.get(home, ()) if other not in searched]
        return None

    def _aliased_namespace(self, symbol: Symbol, depth: int) -> Binding | None:
        alias = symbol.declaration
        if alias is None or alias.kind != "namespace-alias" or depth >= _MAX_INDIRECTION:
            return None
        named = self.lookup(alias.scope, alias.target, symbol.offset - 1, depth + 1)
        return named._replace(length=1) if named and named.qualified in self.namespaces else None
