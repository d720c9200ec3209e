"""Groups declarations into the things that they declare, and says which of those use which."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._model.declared import Symbol, is_forward, qualified_name
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._model.sources import files_mentioning, outline
from pipeline_planner._model.symbols import Use, meant_by, symbols
from pipeline_planner._syntax.cpp.outline import Declaration


class Part(NamedTuple):
    """One declaration, in its file."""

    path: str
    declaration: Declaration

    def __str__(self) -> str:
        return f"{self.path}:{self.declaration.line}"


class Entity(NamedTuple):
    """A class with its operators and members, an enum, a variable, or the overloads that one file declares."""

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
        self._users: dict[Entity, list[Use]] = {}
        self._parts: dict[Entity, list[Part]] = {}
        self._uses_in: dict[Part, list[Use]] = {}

    def in_file(self, path: str) -> list[Part]:
        return [Part(path, declaration) for declaration in outline(self._project, path).declarations]

    def of(self, part: Part) -> Entity | None:
        """None for what has no name, such as `using namespace`, and for announcing another file's class."""
        if part not in self._of:
            self._of[part] = self._identify(part)
        return self._of[part]

    def of_symbol(self, symbol: Symbol) -> Entity | None:
        """None for a generated name."""
        return self.of(Part(symbol.path, symbol.declaration)) if symbol.declaration else None

    def parts(self, entity: Entity) -> list[Part]:
        """In the order of their files, the home first."""
        if entity not in self._parts:
            candidates = (part for path in self._seeing(entity) for part in self.in_file(path))
            named = (
                p
                for p in candidates
                if entity.name in (p.declaration.name, *p.declaration.qualifier, *p.declaration.signature)
                or not p.declaration.name
            )
            self._parts[entity] = [part for part in named if self.of(part) == entity]
        return self._parts[entity]

    def announcements(self, entity: Entity) -> list[Part]:
        """The forward declarations of a class in other files."""
        if not any(part.declaration.kind in ("class", "enum") for part in self.parts(entity)):
            return []
        named = (symbol for symbol in self._symbols.named(f"::{entity.qualified}") if symbol.path != entity.home)
        return [Part(symbol.path, symbol.declaration) for symbol in named if symbol.declaration and is_forward(symbol)]

    def uses_in(self, part: Part) -> list[Use]:
        if part not in self._uses_in:
            start, end = part.declaration.span
            self._uses_in[part] = list(self._symbols.bindings_where(part.path, lambda r: start <= r.offsets[0] < end))
        return self._uses_in[part]

    def needed_by(self, parts: Iterable[Part]) -> list[Entity]:
        return list(dict.fromkeys(e for part in parts for use in self.uses_in(part) for e in self.meant_by(use)))

    def meant_by(self, use: Use) -> list[Entity]:
        return list(filter(None, map(self.of_symbol, meant_by(use))))

    def users(self, entity: Entity) -> list[Use]:
        """The uses outside the entity itself."""
        if entity not in self._users:
            parts = self.parts(entity)
            names = {entity.name, *(m for p in parts if p.declaration.leaks_members for m in p.declaration.members)}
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

    def with_operators(self, parts: Collection[Part], eligible: Callable[[Entity], bool]) -> list[Entity]:
        """`reachable`, and the private operators that this code may use. No name leads to those, so any whose sign it
        has counts, if it names one of the operand types or says `auto`."""
        found = self.reachable(parts, eligible)
        using = [*parts, *(part for entity in found for part in self.parts(entity))]
        code = " ".join(decode(part.declaration.span.of(self._project.read(part.path))) for part in using)
        words, operators = set(re.findall(r"\w+", code)), []
        for part in (part for path in dict.fromkeys(p.path for p in using) for part in self.in_file(path)):
            name, types = part.declaration.name, {word for word in part.declaration.signature if word[0].isupper()}
            is_used = name.removeprefix("operator").strip() in code and not words.isdisjoint({"auto", *types})
            if re.match(r"operator\W", name) and is_used and (entity := self.of(part)) and eligible(entity):
                operators.append(entity)
        needed = self.reachable((part for entity in operators for part in self.parts(entity)), eligible)
        return list(dict.fromkeys([*found, *operators, *needed]))

    def serving_only(self, parts: Iterable[Part], eligible: Callable[[Entity], bool]) -> list[Entity]:
        """Those of `reachable` that nothing else uses."""
        parts = list(parts)
        kept = self.reachable(parts, eligible)
        while True:
            inside = {(p.path, p.declaration.span) for p in (*parts, *(p for e in kept for p in self.parts(e)))}
            own = [e for e in kept if all((u.path, u.owner and u.owner.span) in inside for u in self.users(e))]
            if own == kept:
                return kept
            kept = self.reachable(parts, own.__contains__)

    def _seeing(self, entity: Entity, *names: str) -> list[str]:
        if entity.is_private:
            return [entity.home]
        graph = include_graph(self._project)
        naming = files_mentioning(self._project, *(names or [entity.name]))
        return [entity.home, *(path for path in naming if path != entity.home and entity.home in graph.reached(path))]

    def _identify(self, part: Part) -> Entity | None:
        path, declaration = part
        if not declaration.name:
            return self._instantiated(part)
        if declaration.kind in ("using", "namespace-alias"):
            return Entity(qualified_name(declaration), path)
        if declaration.kind in ("class", "enum") and not declaration.defines:
            defined = (
                d for _, d in self.in_file(path) if d.defines and qualified_name(d) == qualified_name(declaration)
            )
            return Entity(qualified_name(declaration), path) if any(defined) else None
        if declaration.name.startswith("operator") and not declaration.qualifier and (operand := self._operand(part)):
            return operand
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
        paths = sorted({symbol.path for symbol in homes}, key=lambda p: (not p.endswith(HEADER_SUFFIXES), p != path, p))
        return Entity(found.qualified, paths[0] if paths else path)

    def _operand(self, operator: Part) -> Entity | None:
        """An operator is found through its operands, so it belongs to the type beside which it is declared."""
        name, signature = operator.declaration.name, operator.declaration.signature
        types = (entity for entity in self.needed_by([operator]) if entity.name in signature)
        beside = (t for t in types if any((d.name, d.signature) == (name, signature) for _, d in self.in_file(t.home)))
        return next(beside, None)

    def _instantiated(self, part: Part) -> Entity | None:
        """An explicit instantiation belongs to its template."""
        if self._project.read(part.path).startswith(b"template", part.declaration.span.start):
            functions = (use for use in self.uses_in(part) if use.symbols and use.symbols[0].kind == "function")
            return next((entity for use in functions for entity in self.meant_by(use)), None)
        return None


@per_project
def entities(project: Project) -> Entities:
    return Entities(project)


def _same_overload(candidates: list[Symbol], declaration: Declaration) -> list[Symbol]:
    """A definition may spell a parameter's type otherwise than its declaration does, so their number may have to do."""
    others = [
        s for s in candidates if s.declaration is not declaration and not (s.declaration and s.declaration.defines)
    ]
    exact = [s for s in others if s.declaration and s.declaration.signature == declaration.signature]
    if exact or not declaration.defines:
        return exact if declaration.defines else [s for s in candidates if s.declaration == declaration]
    return [s for s in others if s.declaration is None or s.declaration.arity[1] == declaration.arity[1]]
