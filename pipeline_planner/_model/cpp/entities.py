"""Groups declarations into the things that they declare, and says which of those use which."""

import posixpath
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from pipeline_planner._base.locations import Span
from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in, is_forward, qualified_name
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.cpp.symbols import NameUse, meant_by, symbols
from pipeline_planner._model.cpp.unnamed_uses import is_found_by_type, unnamed_uses
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._syntax.cpp.outline import Declaration


class Entity(NamedTuple):
    """A class with what belongs to it, an enum, a variable, or the overloads that one file declares."""

    qualified: str
    home: str  # the header that declares it, or the source that it is private to

    @property
    def name(self) -> str:
        return self.qualified.rpartition("::")[2]

    @property
    def is_private(self) -> bool:
        return not self.home.endswith(HEADER_SUFFIXES)


class Entities:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._symbols = symbols(project)
        self._of: dict[Part, Entity | None] = {}
        self._users: dict[Entity, list[NameUse]] = {}
        self._parts: dict[Entity, list[Part]] = {}
        self._uses_in: dict[Part, list[NameUse]] = {}

    def in_file(self, path: str) -> list[Part]:
        return [Part(path, declaration) for declaration in outline(self._project, path).declarations]

    def of(self, part: Part) -> Entity | None:
        """Returns the entity that a declaration belongs to. None for what has no name, such as `using namespace`, and
        for declaring another file's class ahead."""
        if part not in self._of:
            self._of[part] = self._identify(part)
        return self._of[part]

    def of_symbol(self, symbol: Symbol) -> Entity | None:
        """Returns the entity that a symbol belongs to; None for a generated name."""
        return self.of(symbol.part) if symbol.part else None

    def named(self, name: str) -> list[Entity]:
        """The entities that a user may mean by this name, which may be qualified."""
        declared = (s for s in self._symbols.named(name) if not is_forward(s) and s.kind != "using")
        found = filter(None, map(self.of_symbol, declared))
        return sorted({entity for entity in found if entity.name.partition("<")[0] == name.rpartition("::")[2]})

    def parts(self, entity: Entity) -> list[Part]:
        """Lists an entity's declarations in the order of their files, its own file first."""
        if entity not in self._parts:
            word, paths = entity.name.partition("<")[0], self._seeing(entity)
            if not entity.is_private and any(
                d.kind == "function" and d.name == word for _, d in self.in_file(entity.home)
            ):
                # A source can define a function without including its header.
                paths = [entity.home, *(p for p in files_mentioning(self._project, word) if p != entity.home)]
            candidates = (part for path in paths for part in self.in_file(path))
            named = (p for p in candidates if p.path == entity.home or word in p.declaration.interface)
            self._parts[entity] = [part for part in named if self.of(part) == entity]
        return self._parts[entity]

    def forward_declarations(self, entity: Entity) -> list[Part]:
        """Lists the forward declarations of a class in other files."""
        if not any(part.declaration.kind in ("class", "enum") for part in self.parts(entity)):
            return []
        named = (symbol for symbol in self._symbols.named(f"::{entity.qualified}") if symbol.path != entity.home)
        return [symbol.part for symbol in named if symbol.part and is_forward(symbol)]

    def uses_in(self, part: Part) -> list[NameUse]:
        if part not in self._uses_in:
            start, end = part.declaration.span
            self._uses_in[part] = list(self._symbols.bindings_where(part.path, lambda r: start <= r.offsets[0] < end))
        return self._uses_in[part]

    def needed_by(self, parts: Iterable[Part]) -> list[Entity]:
        return list(dict.fromkeys(e for part in parts for use in self.uses_in(part) for e in self.meant_by(use)))

    def meant_by(self, use: NameUse) -> list[Entity]:
        return list(filter(None, map(self.of_symbol, meant_by(use))))

    def users(self, entity: Entity) -> list[NameUse]:
        """The uses outside the entity itself."""
        if entity not in self._users:
            parts = self.parts(entity)
            declared = declared_in(self._project, [entity.home])[entity.home].symbols
            names = {entity.name, *(s.name for s in declared if s.part in parts)}
            naming = (
                use
                for path in self._seeing(entity, *names)
                for use in self._symbols.bindings_where(path, lambda reference: not names.isdisjoint(reference.parts))
            )
            own = {(part.path, part.declaration.span) for part in parts}
            self._users[entity] = [
                use
                for use in naming
                if entity in self.meant_by(use) and (use.path, use.owner and use.owner.span) not in own
            ]
        return self._users[entity]

    def reachable(self, parts: Iterable[Part], eligible: Callable[[Entity], bool]) -> list[Entity]:
        """The eligible entities that `parts` need, directly or through each other."""
        found: dict[Entity, None] = {}
        todo = list(parts)
        while todo:
            fresh = [entity for entity in self.needed_by(todo) if entity not in found and eligible(entity)]
            found.update(dict.fromkeys(fresh))
            todo = [part for entity in fresh for part in self.parts(entity)]
        return list(found)

    def may_use(
        self, parts: Collection[Part], eligible: Callable[[Entity], bool], transitive: bool = True
    ) -> list[Entity]:
        """Finds what `reachable` does, and what this code may use without naming it, such as an operator."""
        found: dict[Entity, None] = {}
        todo = list(parts)
        while todo:
            needed = dict.fromkeys([*self.needed_by(todo), *self.unnamed_by(todo)])
            fresh = [entity for entity in needed if entity not in found and eligible(entity)]
            found.update(dict.fromkeys(fresh))
            todo = [part for entity in fresh for part in self.parts(entity) if transitive]
        return list(found)

    def attached(self, type_: Entity) -> list[Entity]:
        """The functions beside a class that must share its namespace: its friends, and those that templates call."""
        friends = {friend.name for part in self.parts(type_) for friend in part.declaration.friends}
        found = (
            self.of_symbol(symbol)
            for symbol in declared_in(self._project, [type_.home])[type_.home].symbols
            if symbol.kind == "function" and {t.qualified for t in self._symbols.own_types(symbol)} == {type_.qualified}
            if symbol.name in friends or is_found_by_type(self._project, symbol)
        )
        # Overloads for other types stay with those.
        return [
            entity
            for entity in dict.fromkeys(found)
            if entity and entity != type_
            if all(type_.name in part.declaration.parameter_words for part in self.parts(entity))
        ]

    def serving_only(self, parts: Iterable[Part], eligible: Callable[[Entity], bool]) -> list[Entity]:
        """Finds the entities of `may_use` that nothing else may use."""
        parts = list(parts)
        kept = self.may_use(parts, lambda e: eligible(e) and e.is_private)
        kept = list(
            dict.fromkeys([*self.reachable([*parts, *(p for e in kept for p in self.parts(e))], eligible), *kept])
        )
        while True:
            inside = {(p.path, p.declaration.span) for p in (*parts, *(p for e in kept for p in self.parts(e)))}
            own = [e for e in kept if all((u.path, u.owner and u.owner.span) in inside for u in self.users(e))]
            own = [e for e in own if not (e.is_private and e in self._unnamed_outside(e.home, inside))]
            if own == kept:
                return kept
            kept = self.may_use(parts, own.__contains__)

    def unnamed_by(self, parts: Collection[Part]) -> list[Entity]:
        found = (
            use
            for path in dict.fromkeys(part.path for part in parts)
            for use in unnamed_uses(self._project, path, [part.declaration for part in parts if part.path == path])
        )
        return [entity for use in found if use.evidence != "none" and (entity := self.of(use.part))]

    def _unnamed_outside(self, path: str, inside: Collection[tuple[str, Span]]) -> list[Entity]:
        others = [part for part in self.in_file(path) if (path, part.declaration.span) not in inside]
        return _unnamed_by(self._project, *others)

    def _seeing(self, entity: Entity, *names: str) -> list[str]:
        if entity.is_private:
            return [entity.home]
        graph = include_graph(self._project)
        naming = files_mentioning(self._project, *(names or [entity.name.partition("<")[0]]))
        return [entity.home, *(path for path in naming if path != entity.home and entity.home in graph.reached(path))]

    def _identify(self, part: Part) -> Entity | None:
        path, declaration = part
        if not declaration.name:
            return self._nameless(part)
        if declaration.specialised_for is not None and (found_for := self._specialised(part)):
            return found_for
        if declaration.kind in ("using", "namespace-alias"):
            return Entity(qualified_name(declaration), path)
        if declaration.kind in ("class", "enum") and not declaration.defines:
            defined = (
                d for _, d in self.in_file(path) if d.defines and qualified_name(d) == qualified_name(declaration)
            )
            return Entity(qualified_name(declaration), path) if any(defined) else None
        if not declaration.qualifier and declaration.kind == "function" and (owner := self._operand(part)):
            return owner
        if declaration.internal and not declaration.qualifier:
            return Entity(qualified_name(declaration), path)
        if path.endswith(HEADER_SUFFIXES) and not declaration.qualifier and declaration.kind != "function":
            return Entity(qualified_name(declaration), path)
        found = self._symbols.scope_of(path).lookup(declaration.scope, (*declaration.qualifier, declaration.name))
        if found is None or not found.symbols:
            return Entity(qualified_name(declaration), path)
        homes = [symbol for symbol in found.symbols if not is_forward(symbol)] or list(found.symbols)
        if homes[0].kind == "function":
            homes = _same_overload(homes, declaration)
            homes += (
                []
                if any(s.path.endswith(HEADER_SUFFIXES) for s in homes)
                else self._unseen_header(found.qualified, part)
            )
        paths = sorted({symbol.path for symbol in homes}, key=lambda p: (not p.endswith(HEADER_SUFFIXES), p != path, p))
        return Entity(found.qualified, paths[0] if paths else path)

    def _unseen_header(self, qualified: str, function: Part) -> list[Symbol]:
        """The one declaration in a header of a function whose source does not include that header."""
        if function.declaration.internal or function.declaration.qualifier:
            return []
        declared = [
            symbol
            for symbol in self._symbols.named(f"::{qualified}")
            if symbol.path.endswith(HEADER_SUFFIXES) and (other := symbol.declaration) and not other.defines
            if other.signature == function.declaration.signature
        ]
        return declared if len(declared) == 1 else []

    def _operand(self, function: Part) -> Entity | None:
        """An operator belongs to the type beside which it is declared; so does a friend that no header declares."""
        found = function.declaration
        if not found.is_operator and (found.internal or function.path.endswith(HEADER_SUFFIXES)):
            return None
        here = self._symbols.scope_of(function.path)
        types = (here.lookup(found.scope, (word,)) for word in found.parameter_words)
        named = [s for binding in types if binding for s in binding.symbols if s.kind == "class" and s.declaration]
        for type_ in named:
            friends = type_.declaration.friends if type_.declaration else ()
            is_friend = any((f.name, f.signature) == (found.name, found.signature) for f in friends)
            if is_friend and (
                found.is_operator or all(s.path == function.path for s in here.declarations(qualified_name(found)))
            ):
                return self.of_symbol(type_)
        if not found.is_operator:
            return None
        operands = (entity for entity in self.needed_by([function]) if entity.name in found.signature)
        same = (found.name, found.signature)
        return next((t for t in operands if any((d.name, d.signature) == same for _, d in self.in_file(t.home))), None)

    def _specialised(self, part: Part) -> Entity | None:
        """A specialisation belongs to its one argument or its template, if that is declared beside it. None for the
        member of a class that is not itself specialised."""
        path, found = part
        name = found.qualifier[-1] if found.qualifier and found.kind not in ("class", "enum") else found.name
        words = found.specialised_for or ()
        whole = (d for _, d in self.in_file(path) if d.kind == "class" and (d.name, d.specialised_for) == (name, words))
        if (class_ := next(whole, found)) != found:
            return self.of(Part(path, class_))
        head = [use for use in self.uses_in(part) if not found.body or use.reference.start < found.body.start]
        types = self._beside(path, (u for u in head if u.role != "declarator" and u.reference.parts[-1] in words))
        templates = self._beside(path, (use for use in head if use.role == "declarator"))
        if owners := (types if len(types) == 1 else templates):
            return owners[0]
        if found.kind != "class" and any(use.symbols for use in head if use.role == "declarator"):
            return None
        own = f"{found.name}<{' '.join(words)}>"
        return Entity("::".join((*found.scope, own)), path)

    def _nameless(self, part: Part) -> Entity | None:
        """Finds the entity of a declaration without a name. An enum or a macro is named after the first name that it
        declares; anything else belongs to what it is about."""
        path, found = part
        declared = (s for s in declared_in(self._project, [path])[path].symbols if s.declaration == found)
        if first := next(declared, None):
            others = self._symbols.scope_of(path).declarations(first.qualified)
            return Entity(first.qualified, next((s.path for s in others if s.path.endswith(HEADER_SUFFIXES)), path))
        if found.kind == "instantiation":
            templates = (
                u for u in self.uses_in(part) if any(s.declaration and s.declaration.is_template for s in u.symbols)
            )
            return next((entity for use in templates for entity in self.meant_by(use)), None)
        if found.kind == "macro" and found.body is None:
            types = self._beside(path, (u for u in self.uses_in(part) if u.symbols and u.symbols[0].kind == "class"))
            return types[0] if len(types) == 1 else None
        return None

    def _beside(self, path: str, uses: Iterable[NameUse]) -> list[Entity]:
        """Finds the entities that `uses` mean and that `path` or its own header declares."""
        meant = dict.fromkeys(entity for use in uses for entity in self.meant_by(use))
        return [e for e in meant if posixpath.splitext(e.home)[0] == posixpath.splitext(path)[0]]


@query
def entities(project: Project) -> Entities:
    return Entities(project)


def _same_overload(candidates: list[Symbol], declaration: Declaration) -> list[Symbol]:
    """Finds the candidates that declare the same overload. A definition may spell a parameter's type otherwise than its
    declaration does, so their number may have to do."""
    others = [
        s for s in candidates if s.declaration is not declaration and not (s.declaration and s.declaration.defines)
    ]
    exact = [s for s in others if s.declaration and s.declaration.signature == declaration.signature]
    if exact or not declaration.defines:
        return exact if declaration.defines else [s for s in candidates if s.declaration == declaration]
    return [s for s in others if s.declaration is None or s.declaration.arity[1] == declaration.arity[1]]


@query
def _unnamed_by(project: Project, *parts: Part) -> list[Entity]:
    return entities(project).unnamed_by(parts)
