"""C++'s rules of name lookup, over any table of declarations.

Upstream's declarations are not in the table. A name that is not found is taken to be one of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._model.cpp.declared import FileSymbols, Symbol, is_forward
from pipeline_planner._syntax.cpp.namespaces import Scope, common_scope, qualified_scope, split_name
from pipeline_planner._syntax.cpp.outline import Declaration

END_OF_FILE = 2**62

_MAX_INDIRECTION = 8
# Only namespaces and types can stand before `::`, so lookup passes over these there.
_VALUES = frozenset({"function", "variable", "enumerator"})


class Binding(NamedTuple):
    """What the first `length` parts of a name mean. Any parts after them are members of a class or an enum."""

    qualified: str  # of the first symbol; through `using`, overloads may come from several namespaces
    length: int
    symbols: tuple[Symbol, ...]  # none for a namespace, or for a member of one that the model does not know
    via: tuple[Symbol, ...] = ()  # the using-declarations and namespace aliases that lead to them


class UsingDirective(NamedTuple):
    """A directive `using namespace target;`, written in `scope`."""

    scope: Scope
    target: Scope
    offset: int = 0  # from where on it holds in the file that asks


class Resolver(ABC):
    """Looks up names as one file sees them. A subclass says what is declared."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._nominations: list[UsingDirective] | None = None
        self._searches: dict[tuple[Scope, tuple[UsingDirective, ...]], list[list[str]]] = {}

    @abstractmethod
    def declarations(self, qualified: str, offset: int = END_OF_FILE) -> tuple[Symbol, ...]:
        """Returns the declarations of this name that are visible at `offset`."""

    @abstractmethod
    def is_namespace(self, qualified: str) -> bool: ...

    @abstractmethod
    def using_directives(self) -> Iterable[UsingDirective]:
        """Lists the using-directives at namespace level, as they are written, each after any that it may rely on."""

    def is_own_namespace(self, qualified: str) -> bool:
        """Whether a namespace is the tree's own, and not one of upstream's that the tree only reopens."""
        return self.is_namespace(qualified)

    def lookup(
        self, scope: Scope, parts: Scope, offset: int = END_OF_FILE, local: Sequence[Scope] = (), depth: int = 0
    ) -> Binding | None:
        """What `parts` means when written in `scope` at `offset`. A name that starts with `::` has the empty scope.

        `local` are the full names of the namespaces that using-directives of enclosing blocks nominate.
        """
        levels = self.searched(scope, offset, local)
        hits = (self._find(homes, parts[0], offset, len(parts) > 1, depth) for homes in levels)
        found = next(filter(None, hits), None)
        return found and self.continued(found, parts, offset, depth)

    def continued(self, found: Binding, parts: Scope, offset: int = END_OF_FILE, depth: int = 0) -> Binding:
        """What `parts` means, given what its first `found.length` parts do."""
        while not found.symbols and found.length < len(parts):
            name, length = parts[found.length], found.length + 1
            homes = self._with_nominated([found.qualified], offset)
            groups = (self._find(group, name, offset, length < len(parts), depth) for group in (homes[:1], homes[1:]))
            inner = next(filter(None, groups), None)
            if inner is None:
                return Binding(f"{found.qualified}::{name}", length, (), found.via)
            found = inner._replace(length=length, via=found.via + inner.via)
        return found

    def searched(self, scope: Scope, offset: int = END_OF_FILE, local: Sequence[Scope] = ()) -> list[list[str]]:
        """The namespaces in which an unqualified name is sought, in groups. The first group that has it decides."""
        active = tuple(d for d in self._directives if d.offset <= offset and scope[: len(d.scope)] == d.scope)
        active += tuple(UsingDirective(scope, target) for target in local)
        if (scope, active) not in self._searches:
            levels = [["::".join(scope[:length])] for length in range(len(scope) + 1)]
            for directive in active:
                # Its names count as if they were declared in the namespace that encloses both it and its target.
                for home in self._with_nominated(["::".join(directive.target)], offset):
                    level = levels[len(common_scope(directive.scope, split_name(home)))]
                    level += [] if home in level else [home]
            self._searches[scope, active] = levels[::-1]
        return self._searches[scope, active]

    def home_of(self, declaration: Declaration) -> Scope:
        """The scope that a declaration's name belongs to, which for `A::name` is wherever lookup finds `A`."""
        if declaration.qualifier and (found := self.lookup(declaration.scope, declaration.qualifier)):
            return (*split_name(found.qualified), *declaration.qualifier[found.length :])
        return qualified_scope(declaration.scope, declaration.qualifier)

    def has_member(self, symbols: Sequence[Symbol], name: str, depth: int = 0) -> bool:
        """Whether one of these classes, or one of its bases in the tree, declares `name`."""
        classes = (symbol.declaration for symbol in symbols if symbol.declaration and symbol.kind == "class")
        return any(self.class_has(found, name, depth) for found in classes)

    def class_has(self, class_: Declaration, name: str, depth: int = 0) -> bool:
        bases = (self.lookup(class_.scope, base) for base in class_.bases if depth < _MAX_INDIRECTION)
        return name in class_.members or any(base and self.has_member(base.symbols, name, depth + 1) for base in bases)

    @property
    def _directives(self) -> list[UsingDirective]:
        """Lists the using-directives with the full names of their targets. A namespace that the table lacks is taken as
        it is written."""
        if self._nominations is None:
            self._nominations = []
            for directive in self.using_directives():
                named = self.lookup(directive.scope, directive.target)
                self._nominations.append(directive._replace(target=split_name(named.qualified)) if named else directive)
            self._searches.clear()
        return self._nominations

    def _with_nominated(self, homes: list[str], offset: int) -> list[str]:
        for home in homes:
            inner = (d for d in self._directives if d.offset <= offset and "::".join(d.scope) == home)
            homes += [name for name in dict.fromkeys("::".join(d.target) for d in inner) if name not in homes]
        return homes

    def _find(self, homes: Sequence[str], name: str, offset: int, before_colons: bool, depth: int) -> Binding | None:
        symbols: list[Symbol] = []
        for home in homes:
            qualified = f"{home}::{name}" if home else name
            if not symbols and self.is_namespace(qualified):
                return Binding(qualified, 1, ())
            symbols += self.declarations(qualified, offset)
        if before_colons:
            symbols = [symbol for symbol in symbols if symbol.kind not in _VALUES]
        return self._through_usings(symbols, depth) if symbols else None

    def _through_usings(self, symbols: list[Symbol], depth: int) -> Binding:
        """A `using` or a namespace alias stands for what it names, unless that is upstream's."""
        found: list[Symbol] = []
        via: list[Symbol] = []
        for symbol in symbols:
            using, named = symbol.declaration, None
            if using and symbol.kind in ("using", "namespace-alias") and depth < _MAX_INDIRECTION:
                offset = symbol.offset - 1 if symbol.path == self.path else END_OF_FILE
                named = self.lookup(using.scope, using.target, offset, depth=depth + 1)
            if named and symbol.kind == "namespace-alias" and self.is_own_namespace(named.qualified):
                return Binding(named.qualified, 1, (), (symbol, *named.via))
            if named and using and named.length == len(using.target) and not all(map(is_forward, named.symbols)):
                found += named.symbols
                via += [symbol, *named.via]
            else:
                found.append(symbol)
        return Binding(found[0].qualified, 1, tuple(dict.fromkeys(found)) if via else tuple(found), tuple(via))


class FileScope(Resolver):
    """A name lookup over what one file and its includes declare."""

    def __init__(
        self, path: str, files: Mapping[str, FileSymbols], table: Mapping[str, Sequence[Symbol]], root: str
    ) -> None:
        """Makes the scope of the file `path`. `table` holds the symbols of `files` by their qualified names, and maybe
        those of other files."""
        super().__init__(path)
        self.files = files
        self._table = table
        self._root = root

    @cached_property
    def namespaces(self) -> frozenset[str]:
        return frozenset[str]().union(*(declared.namespaces for declared in self.files.values()))

    def declarations(self, qualified: str, offset: int = END_OF_FILE) -> tuple[Symbol, ...]:
        if qualified not in self._table:
            return ()
        found = self._table[qualified]
        return tuple(s for s in found if (s.offset <= offset if s.path == self.path else s.path in self.files))

    def is_namespace(self, qualified: str) -> bool:
        return qualified in self.namespaces

    def is_own_namespace(self, qualified: str) -> bool:
        return self.is_namespace(qualified) and (not self._root or f"{qualified}::".startswith(f"{self._root}::"))

    def using_directives(self) -> Iterable[UsingDirective]:
        for path in sorted(self.files, key=self.path.__eq__):
            for scope, target, offset in self.files[path].using_namespaces:
                yield UsingDirective(scope, target, offset if path == self.path else 0)
