"""What the names in the tree's C++ mean."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pipeline_planner._model.declared import Symbol, declared_in, home_of
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.lookup import END_OF_FILE, Binding, FileScope
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._model.sources import files_mentioning, outline, references
from pipeline_planner._syntax.cpp.namespaces import Scope, scope_at, split_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.references import Reference, local_directives


class Use(NamedTuple):
    """A name where it is used."""

    path: str
    reference: Reference
    scope: Scope
    owner: Declaration | None  # the namespace-level declaration that it is in
    binding: Binding | None  # None for a name from upstream
    by_argument: tuple[Symbol, ...] = ()  # functions of that name that argument-dependent lookup may find

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return self.binding.symbols if self.binding else self.by_argument


class Symbols:
    """Reads a file's declarations when lookup first passes through it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._table: dict[str, list[Symbol]] = {}
        self._functions: dict[str, list[Symbol]] = defaultdict(list)
        self._loaded: set[str] = set()
        self._scopes: dict[str, FileScope] = {}
        self._uses: dict[str, tuple[Use, ...]] = {}

    def scope_of(self, path: str) -> FileScope:
        if path not in self._scopes:
            reached = include_graph(self._project).reached(path)
            files = declared_in(self._project, sorted(file for file in reached if file.endswith(CPP_SUFFIXES)))
            for file in files.keys() - self._loaded:
                self._load(files[file].symbols)
            self._loaded.update(files)
            self._scopes[path] = FileScope(path, files, self._table)
        return self._scopes[path]

    def resolve(self, path: str, scope: Scope | str, spelled: str, offset: int = END_OF_FILE) -> tuple[Symbol, ...]:
        """The declarations that `spelled` names when written in `scope` of `path`. None if it is from upstream, or
        is a member of a class or an enum: `scope_of(path).lookup` gives the class then."""
        parts, here = split_name(spelled), self.scope_of(path)
        scope = () if spelled.startswith("::") else split_name(scope) if isinstance(scope, str) else scope
        found = here.lookup(scope, parts, offset) if parts else None
        return (
            tuple(sorted(here.through_usings(found.symbols), key=_place))
            if found and found.length == len(parts)
            else ()
        )

    def named(self, name: str) -> list[Symbol]:
        """Every declaration and definition that is written in the tree and has this name, which may be qualified."""
        last = name.rpartition("::")[2]
        files = declared_in(self._project, files_mentioning(self._project, last))
        suffix = name if name.startswith("::") else f"::{name}"
        found = (symbol for declared in files.values() for symbol in declared.symbols if symbol.declaration)
        return [
            s for s in found if (f"::{s.qualified}" == name if name == suffix else f"::{s.qualified}".endswith(suffix))
        ]

    def bindings(self, path: str) -> tuple[Use, ...]:
        """Every name that `path` uses, but for locals and class members."""
        if path not in self._uses:
            self._uses[path] = tuple(self.bindings_where(path, lambda _: True))
        return self._uses[path]

    def lookup(self, path: str, scope: Scope, parts: Scope, offset: int) -> Binding | None:
        """As the file's scope has it, or else as a `using namespace` of an enclosing block does."""
        here = self.scope_of(path)
        if found := here.lookup(scope, parts, offset):
            return found
        directives = self._project.memo((local_directives, path), lambda: local_directives(self._project.read(path)))
        for namespace in (name for name, visible in directives if visible.covers(offset)):
            if (found := here.lookup(scope, (*namespace, *parts), offset)) and found.symbols:
                return found._replace(length=found.length - len(namespace))
        return None

    def bind(self, path: str, reference: Reference, scope: Scope, owner: Declaration | None = None) -> Use:
        binding = self.lookup(path, () if reference.absolute else scope, reference.parts, reference.start)
        if binding and not self._is_in_tree(binding, reference):
            binding = None
        candidates: Iterable[Symbol] = ()
        if binding is None and reference.called and len(reference.parts) == 1:
            reached = include_graph(self._project).reached(path)
            candidates = (s for s in self._functions.get(reference.parts[0], ()) if s.path in reached)
        by_argument = tuple(sorted((s for s in candidates if accepts(s, reference)), key=_place))
        if binding and len(binding.symbols) > 1:
            binding = binding._replace(symbols=tuple(sorted(binding.symbols, key=_place)))
        return Use(path, reference, scope, owner, binding, by_argument)

    def bindings_where(self, path: str, wanted: Callable[[Reference], bool]) -> Iterable[Use]:
        """Some of `bindings`, without looking up the others."""
        here, found = self.scope_of(path), outline(self._project, path)
        starts = [declaration.span.start for declaration in found.declarations]
        for reference in filter(wanted, references(self._project, path)):
            index = bisect_right(starts, reference.start) - 1
            owner = found.declarations[index] if index >= 0 else None
            if owner is None or not owner.span.covers(reference.start):
                yield self.bind(path, reference, scope_at(found.namespaces, reference.start))
                continue
            inside = reference.start > owner.name_offset
            use = self.bind(path, reference, home_of(owner) if inside else owner.scope, owner)
            if not (use.symbols and inside and _is_member(here, owner, reference)) or self._names_a_base(use):
                yield use

    def _names_a_base(self, use: Use) -> bool:
        """Constructors make a base's name that of a member too. It is still looked up outside the class in the base
        clause, and with template arguments, which may make the base a dependent one."""
        if use.owner is None or use.symbols[0].kind != "class":
            return False
        data, name = self._project.read(use.path), use.reference
        in_clause = use.owner.kind == "class" and b"{" not in data[use.owner.name_offset : name.start]
        return in_clause or data.startswith(b"<", name.end)

    def _is_in_tree(self, binding: Binding, reference: Reference) -> bool:
        if all(map(is_forward, binding.symbols)):
            # The tree reopens upstream's namespaces and announces its classes, which stay upstream's.
            root = self._project.profile.tree.root_namespace
            return bool(root) and f"{binding.qualified}::".startswith(f"{root}::")
        # A call that no overload here can take reaches upstream through its arguments.
        return len(reference.parts) > 1 or any(accepts(symbol, reference) for symbol in binding.symbols)

    def _load(self, declared: Iterable[Symbol]) -> None:
        for symbol in declared:
            if symbol.declaration is None or not symbol.declaration.qualifier:
                self._table.setdefault(symbol.qualified, []).append(symbol)
                if symbol.kind == "function":
                    self._functions[symbol.name].append(symbol)


@per_project
def symbols(project: Project) -> Symbols:
    return Symbols(project)


def names_from(project: Project, path: str, header: str) -> list[Use]:
    """The uses in `path` of names that `header` declares, or that only `header` brings in."""
    graph = include_graph(project)
    others = {i.header for i in graph.of(path) if i.header and i.header != header}
    elsewhere = {path}.union(*map(graph.reached, others)) - {header}
    brought = graph.reached(header) - elsewhere
    declared = declared_in(project, sorted(file for file in brought if file.endswith(CPP_SUFFIXES))).values()
    names = {symbol.name for file in declared for symbol in file.symbols}
    uses = symbols(project).bindings_where(path, lambda reference: not names.isdisjoint(reference.parts))
    return [use for use in uses if needed_files(use) & brought and not _has(use, elsewhere)]


def meant_by(use: Use) -> tuple[Symbol, ...]:
    """The declarations that a use needs: a class's definition rather than its announcements, the overloads that fit."""
    full = tuple(symbol for symbol in use.symbols if not is_forward(symbol))
    return tuple(symbol for symbol in full if accepts(symbol, use.reference)) or full or use.symbols


def needed_files(use: Use) -> set[str]:
    return {symbol.path for symbol in meant_by(use)}


def is_forward(symbol: Symbol) -> bool:
    return symbol.kind in ("class", "enum") and symbol.declaration is not None and not symbol.declaration.defines


def accepts(symbol: Symbol, reference: Reference) -> bool:
    """Whether the number of arguments, where it is known, fits."""
    if symbol.kind != "function" or symbol.declaration is None or reference.arguments is None:
        return True
    fewest, most = symbol.declaration.arity
    return fewest <= reference.arguments <= most


def _has(use: Use, files: set[str]) -> bool:
    """Overloads may each be the one that is meant; of anything else one declaration is enough."""
    needed = needed_files(use)
    return needed <= files if use.symbols[0].kind == "function" else bool(needed & files)


def _is_member(here: FileScope, owner: Declaration, reference: Reference) -> bool:
    if reference.absolute or not (owner.qualifier or owner.bases):
        return False
    classes = here.lookup(owner.scope, owner.qualifier or (owner.name,))
    return classes is not None and here.has_member(classes.symbols, reference.parts[0])


def _place(symbol: Symbol) -> tuple[str, int]:
    return symbol.path, symbol.offset
