"""What the names in the tree's C++ mean."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from pipeline_planner._model.cpp.declared import Symbol, declared_in, is_forward
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.lookup import END_OF_FILE, Binding, FileScope
from pipeline_planner._model.cpp.occurrences import occurrences
from pipeline_planner._model.cpp.sources import file_names, files_mentioning, outline
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._syntax.cpp.namespaces import Scope, scope_at, split_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.references import BlockDeclaration, Reference

Role = Literal[
    "use",
    "declarator",  # the name in `int A::f() {...}`, or that of a specialisation
    "friend",  # an unqualified one, which declares the name in the class's own namespace
    "redeclared",  # a function or variable that an enclosing block declares for itself
    "definition",  # in the body of a header's macro, as seen where that is defined
]


class NameUse(NamedTuple):
    """A name where it is used."""

    path: str
    reference: Reference
    scope: Scope
    owner: Declaration | None  # the namespace-level declaration that it is in
    binding: Binding | None  # None for a name from upstream
    by_argument: tuple[Symbol, ...] = ()  # other functions of that name that argument-dependent lookup may find
    role: Role = "use"
    # As in Occurrence.
    ordinal: int = 0
    spelled_at: tuple[str, Reference] | None = None
    fixed: bool = False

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
        self._uses: dict[str, tuple[NameUse, ...]] = {}

    def scope_of(self, path: str) -> FileScope:
        if path not in self._scopes:
            reached = include_graph(self._project).reached(path)
            files = declared_in(self._project, sorted(file for file in reached if file.endswith(CPP_SUFFIXES)))
            for file in sorted(files.keys() - self._loaded):
                self._load(files[file].symbols)
            self._loaded.update(files)
            self._scopes[path] = FileScope(path, files, self._table, root_namespace(self._project))
        return self._scopes[path]

    def resolve(self, path: str, scope: Scope | str, spelled: str, offset: int = END_OF_FILE) -> tuple[Symbol, ...]:
        """The declarations that `spelled` names when written in `scope` of `path`. None if it is from upstream, or
        is a member of a class or an enum: `scope_of(path).lookup` gives the class then."""
        parts, here = split_name(spelled), self.scope_of(path)
        scope = () if spelled.startswith("::") else split_name(scope) if isinstance(scope, str) else scope
        found = here.lookup(scope, parts, offset) if parts else None
        declared = found.symbols if found and found.length == len(parts) else ()
        return tuple(sorted((symbol for symbol in declared if symbol.kind != "using"), key=_place))

    def named(self, name: str, suffixes: tuple[str, ...] = CPP_SUFFIXES) -> list[Symbol]:
        """Every declaration and definition that is written in such files and has this name, which may be qualified."""
        last = name.rpartition("::")[2]
        paths = files_mentioning(self._project, last if last.isidentifier() else "operator")
        files = declared_in(self._project, (path for path in paths if path.endswith(suffixes)))
        suffix = name if name.startswith("::") else f"::{name}"
        found = (symbol for declared in files.values() for symbol in declared.symbols if symbol.declaration)
        return [
            s for s in found if (f"::{s.qualified}" == name if name == suffix else f"::{s.qualified}".endswith(suffix))
        ]

    def bindings(self, path: str) -> tuple[NameUse, ...]:
        """Every name that `path` uses, but for locals and class members."""
        if path not in self._uses:
            self._uses[path] = tuple(self.bindings_where(path, lambda _: True))
        return self._uses[path]

    def lookup(self, path: str, scope: Scope, parts: Scope, offset: int) -> Binding | None:
        """Looks a name up in the file's scope, with what the enclosing blocks bring in."""
        here = self.scope_of(path)
        nominated: list[Scope] = []
        found = None
        for statement in self._in_blocks(path, offset):
            if statement.kind == "using-namespace":
                named = here.lookup(scope, statement.target, offset, nominated)
                nominated.append(split_name(named.qualified) if named else statement.target)
            elif statement.name == parts[0] and statement.target and statement.span.end <= offset:
                named = here.lookup(scope, statement.target, offset, nominated)
                if not named or not (named.symbols or here.is_namespace(named.qualified)):
                    return None
                symbols = dict.fromkeys((*(found.symbols if found else ()), *named.symbols))
                found = named._replace(length=1, symbols=tuple(symbols))
        return here.continued(found, parts, offset) if found else here.lookup(scope, parts, offset, nominated)

    def bind(self, path: str, reference: Reference, scope: Scope, owner: Declaration | None = None) -> NameUse:
        if reference.absolute:
            binding = self.scope_of(path).lookup((), reference.parts, reference.offsets[0])
        else:
            binding = self.lookup(path, scope, reference.parts, reference.start)
        if binding and not self._is_in_tree(binding, reference):
            binding = None
        if binding and len(binding.symbols) > 1:
            ordered = tuple(sorted(binding.symbols, key=_place))
            binding = binding._replace(qualified=ordered[0].qualified, symbols=ordered)
        return NameUse(path, reference, scope, owner, binding, self._by_argument(path, reference, binding))

    def bindings_where(self, path: str, wanted: Callable[[Reference], bool]) -> Iterator[NameUse]:
        """Yields the wanted part of `bindings`, without looking up the others."""
        found = outline(self._project, path)
        starts = [declaration.span.start for declaration in found.declarations]
        for occurrence in occurrences(self._project, path):
            reference = occurrence.reference
            if not wanted(reference):
                continue
            position = bisect_right(starts, reference.offsets[0]) - 1
            owner = found.declarations[position] if position >= 0 else None
            if occurrence.in_definition:
                late = reference._replace(offsets=(END_OF_FILE,) * len(reference.parts))
                use = self.bind(path, late, scope_at(found.namespaces, reference.start))
                yield use._replace(reference=reference, role="definition", spelled_at=occurrence.spelled_at)
            elif owner is None or not owner.span.covers(reference.offsets[0]):
                yield self.bind(path, reference, scope_at(found.namespaces, reference.start))
            elif inner := self._bind_within(path, reference, owner):
                if occurrence.ordinal or occurrence.fixed:
                    inner = inner._replace(
                        ordinal=occurrence.ordinal, spelled_at=occurrence.spelled_at, fixed=occurrence.fixed
                    )
                yield inner

    def is_member(self, path: str, owner: Declaration | None, name: str) -> bool:
        """Whether, inside the definition `owner`, the name is that of a member which is declared somewhere else."""
        if owner is None or not (owner.qualifier or owner.bases):
            return False
        here = self.scope_of(path)
        if owner.bases and here.class_has(owner, name):
            return True
        found = here.lookup(owner.scope, owner.qualifier) if owner.qualifier else None
        if found is None:
            return False
        classes = [symbol.declaration for symbol in found.symbols if symbol.declaration and symbol.kind == "class"]
        inner = classes
        for part in owner.qualifier[found.length :]:
            inner = [child for outer in inner for child in outer.children if child.name == part]
            classes = classes + inner
        return any(here.class_has(class_, name) for class_ in classes)

    def takes_own_type(self, function: Symbol) -> bool:
        """Whether a parameter has a type of the function's namespace, through which a call from elsewhere finds it."""
        return bool(self.own_types(function))

    def own_types(self, function: Symbol) -> list[Symbol]:
        """The classes and enums of a function's own namespace that its parameters name."""
        namespace, here = function.qualified.rpartition("::")[0], self.scope_of(function.path)
        words = function.declaration.parameter_words if function.declaration else ()
        found = (symbol for word in words for symbol in here.declarations(f"{namespace}::{word}".removeprefix("::")))
        return [symbol for symbol in found if symbol.kind not in ("function", "variable", "enumerator", "using")]

    def _bind_within(self, path: str, reference: Reference, owner: Declaration) -> NameUse | None:
        """Resolves a reference inside a definition; None for the name of a member."""
        plain = len(reference.parts) == 1 and not reference.absolute
        if plain and any(f.name_offset == reference.start for f in (owner.friends if owner.children else ())):
            return self._bind_declaring(NameUse(path, reference, owner.scope, owner, None, role="friend"))
        if plain and any(s.name == reference.parts[0] and not s.target for s in self._in_blocks(path, reference.start)):
            return self._bind_declaring(NameUse(path, reference, owner.scope, owner, None, role="redeclared"))
        inside = reference.offsets[0] > owner.name_offset
        scope = self.scope_of(path).home_of(owner) if inside and owner.qualifier else owner.scope
        use = self.bind(path, reference, scope, owner)
        if owner.name and owner.kind != "using" and not inside and _is_declarator(reference, owner):
            return use._replace(role="declarator", by_argument=())
        is_member = (
            use.symbols and inside and not reference.absolute and self.is_member(path, owner, reference.parts[0])
        )
        return use if not is_member or self._names_a_base(use) else None

    def _bind_declaring(self, use: NameUse) -> NameUse:
        """Resolves a name that is being declared. A friend or a redeclaration means what has its name in its namespace,
        whether that is in sight or not."""
        name, here = use.reference.parts[0], self.scope_of(use.path)
        qualified = "::".join((*use.scope, name))
        earlier = here.lookup(use.scope, (name,), use.reference.start)
        if use.role == "friend" and earlier and earlier.symbols and earlier.symbols[0].kind != "function":
            return use._replace(binding=earlier if self._is_in_tree(earlier, use.reference) else None)
        linked = [s for s in self.named(f"::{qualified}") if s.declaration and not s.declaration.qualifier]
        linked = [s for s in linked if s.path in here.files or not (s.declaration and s.declaration.internal)]
        found = [s for s in linked if s.path.endswith(HEADER_SUFFIXES)] or linked or here.declarations(qualified)
        return use._replace(binding=Binding(qualified, 1, tuple(found)) if found else None)

    def _by_argument(self, path: str, reference: Reference, binding: Binding | None) -> tuple[Symbol, ...]:
        if not reference.called or len(reference.parts) > 1 or reference.absolute:
            return ()
        if reference.parts[0] not in self._functions or (
            binding and any(s.kind != "function" for s in binding.symbols)
        ):
            return ()
        files = self.scope_of(path).files
        found = [s for s in self._functions[reference.parts[0]] if s.path in files and accepts(s, reference)]
        if binding:
            seen = {symbol.qualified for symbol in binding.symbols}
            found = [symbol for symbol in found if symbol.qualified not in seen and self.takes_own_type(symbol)]
        return tuple(sorted(found, key=_place))

    def _in_blocks(self, path: str, offset: int) -> list[BlockDeclaration]:
        statements = file_names(self._project, path).block_declarations
        return [statement for statement in statements if statement.span.start <= offset < statement.end]

    def _names_a_base(self, use: NameUse) -> bool:
        """Constructors make a base's name that of a member too. It is still looked up outside the class in the base
        clause, and with template arguments, which may make the base a dependent one."""
        if use.owner is None or use.symbols[0].kind != "class":
            return False
        in_clause = use.owner.kind == "class" and use.owner.body and use.reference.start < use.owner.body.start
        return bool(in_clause) or self._project.read(use.path).startswith(b"<", use.reference.end)

    def _is_in_tree(self, binding: Binding, reference: Reference) -> bool:
        if all(map(is_forward, binding.symbols)):
            # The tree reopens upstream's namespaces and announces its classes, which stay upstream's.
            root = root_namespace(self._project)
            return bool(root) and f"{binding.qualified}::".startswith(f"{root}::")
        # A call that no overload here can take reaches upstream through its arguments.
        return len(reference.parts) > 1 or any(accepts(symbol, reference) for symbol in binding.symbols)

    def _load(self, declared: Iterable[Symbol]) -> None:
        for symbol in declared:
            found = symbol.declaration
            if found is None or (not found.qualifier and found.specialised_for is None):
                self._table.setdefault(symbol.qualified, []).append(symbol)
                if symbol.kind == "function":
                    self._functions[symbol.name].append(symbol)


@query
def symbols(project: Project) -> Symbols:
    return Symbols(project)


def names_from(project: Project, path: str, header: str) -> list[NameUse]:
    """The uses in `path` of names that `header` declares, or that only `header` brings in."""
    graph = include_graph(project)
    others = {i.header for i in graph.of(path) if i.header and i.header != header}
    elsewhere = {path}.union(*map(graph.reached, others)) - {header}
    brought = graph.reached(header) - elsewhere
    declared = declared_in(project, sorted(file for file in brought if file.endswith(CPP_SUFFIXES))).values()
    names = {symbol.name for file in declared for symbol in file.symbols}
    uses = symbols(project).bindings_where(path, lambda reference: not names.isdisjoint(reference.parts))
    return [use for use in uses if needed_files(use) & brought and not _has(use, elsewhere)]


def meant_by(use: NameUse) -> tuple[Symbol, ...]:
    """The declarations that a use needs: a class's definition rather than its announcements, the overloads that fit."""
    full = tuple(symbol for symbol in use.symbols if not is_forward(symbol))
    return tuple(symbol for symbol in full if accepts(symbol, use.reference)) or full or use.symbols


def needed_files(use: NameUse) -> set[str]:
    return {symbol.path for symbol in meant_by(use)}


def accepts(symbol: Symbol, reference: Reference) -> bool:
    """Whether the number of arguments, where it is known, fits."""
    found = symbol.declaration
    if found is None or found.kind != "function" or reference.arguments is None:
        return True
    return found.arity[0] <= reference.arguments <= found.arity[1]


def _is_declarator(reference: Reference, owner: Declaration) -> bool:
    """Whether it is the declared name itself, with its qualifier."""
    parts = (*owner.qualifier, owner.name)
    is_whole = reference.offsets[-1] == owner.name_offset
    return is_whole or (owner.is_operator and reference.parts == (*parts[:-1], "operator"))


def _has(use: NameUse, files: set[str]) -> bool:
    """Whether `files` declare what a use means. Overloads may each be the one that is meant; of anything else one
    declaration is enough."""
    needed = needed_files(use)
    return needed <= files if use.symbols[0].kind == "function" else bool(needed & files)


def _place(symbol: Symbol) -> tuple[str, int]:
    return symbol.path, symbol.offset
