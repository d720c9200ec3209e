"""Follows declarations from the base to where the draft has put them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from pipeline_planner._base.locations import Location
from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in, is_forward
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.linkage import real_declarations
from pipeline_planner._model.cpp.sources import cpp_files, files_mentioning, outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, GENERATED_SUFFIX, HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import generated_header
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin


class Tracer:
    """Maps declarations of the base to those of the draft. Invalid after the draft's next edit."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._after = draft.project
        self._changed = draft.changes().paths
        self._followed: dict[Symbol, tuple[Symbol, ...]] = {}

    def follow(self, symbol: Symbol) -> tuple[Symbol, ...]:
        """What a declaration of the base has become: nothing if it was deleted, several if it was copied."""
        if symbol not in self._followed:
            self._followed[symbol] = tuple(self._follow(symbol))
        return self._followed[symbol]

    def original(self, part: Part) -> Part | None:
        """The declaration of the base that one of the draft is, or is a copy of."""
        if part.path not in self._changed:
            return part
        origin = self._draft.text(part.path).origin_of(part.declaration.name_offset)
        if origin is None or not origin.path.endswith(CPP_SUFFIXES):
            return None
        found = outline(self._draft.base, origin.path).declaration_at(origin.offset)
        return Part(origin.path, found) if found else None

    def copies(self, part: Part) -> list[Part]:
        """The reverse of `original`. Unlike `follow`, it also takes a declaration without a name."""
        if part.path not in self._changed:
            return [part]
        origin = Origin(part.path, part.declaration.name_offset)
        places = ((path, offset) for path in self._written_cpp for offset in self._draft.text(path).offsets_of(origin))
        return [Part(path, d) for path, offset in places if (d := outline(self._after, path).declaration_at(offset))]

    def definitions(self, type_: Symbol) -> Sequence[Symbol]:
        """Where the draft defines a type that the base defined or declared."""
        return (self.real_declarations(type_) if is_forward(type_) else ()) or self.follow(type_)

    def renamed(self, qualified: str) -> str:
        for old, new in self._draft.renamed_symbols.items():
            if qualified == old or qualified.startswith(f"{old}::"):
                return new + qualified[len(old) :]
        return qualified

    def locate(self, qualified: str) -> list[Symbol]:
        """The declarations of a name anywhere in the draft, without those that only announce a class."""
        found = _declaring(self._after, self._around_edited_records(self._after), qualified)
        found = found or [s for s in symbols(self._after).named(f"::{qualified}") if _declares(s)]
        return found or _declaring(self._after, _generating_headers(self._after), qualified)

    @cached_property
    def displaced(self) -> list[Symbol]:
        """The declarations of the base that other files could see, and that are no longer what or where they were."""
        return self._only_in(self._draft.base, self._after)

    def real_declarations(self, forward: Symbol) -> list[Symbol]:
        """Where the draft has what a forward declaration or a redeclaration of the base stood for."""
        return [new for real in real_declarations(self._draft.base, forward) for new in self.follow(real)]

    @cached_property
    def renamed_types(self) -> dict[str, Symbol]:
        """The base's types that are in another namespace now, by their last name."""
        return {old.name: old for old in self.displaced if old.kind in ("class", "enum") and self._has_new_name(old)}

    @cached_property
    def parted_from_types(self) -> list[Symbol]:
        """The base's functions that calls found through a type of their namespace which has left it."""
        base = self._draft.base
        naming = [path for path in files_mentioning(base, *self.renamed_types) if path.endswith(HEADER_SUFFIXES)]
        names = {old.qualified for old in self.renamed_types.values()}
        return [
            function
            for file in declared_in(base, naming).values()
            for function in file.symbols
            if function.kind == "function" and not self._has_new_name(function)
            if any(type_.qualified in names for type_ in symbols(base).own_types(function))
        ]

    def _has_new_name(self, symbol: Symbol) -> bool:
        return any(new.qualified != symbol.qualified for new in self.follow(symbol))

    @cached_property
    def arrived(self) -> list[Symbol]:
        """The reverse of `displaced`. Each may hide an outer name that is spelled the same."""
        return self._only_in(self._after, self._draft.base)

    def _only_in(self, project: Project, other: Project) -> list[Symbol]:
        paths = {*self._changed, *self._around_edited_records(project)}

        def declared(where: Project) -> list[Symbol]:
            headers = sorted(path for path in paths if path.endswith(HEADER_SUFFIXES) and path in where)
            return [symbol for file in declared_in(where, headers).values() for symbol in file.symbols]

        shared = set(map(_likeness, declared(other)))
        return [symbol for symbol in declared(project) if _likeness(symbol) not in shared and not is_forward(symbol)]

    def _follow(self, symbol: Symbol) -> Iterable[Symbol]:
        if symbol.declaration and symbol.path not in self._changed:
            return [symbol]
        wanted = self.renamed(symbol.qualified)
        if symbol.declaration:
            found = list(self._carried(symbol, Origin(symbol.path, symbol.declaration.name_offset)))
            # A definition that has got a qualifier declares nothing any more.
            found = [new for new in found if _declares(new)] or found if _declares(symbol) else found
            # A declaration may give way to the definition, when a helper becomes private to one file.
            return found or (self.locate(wanted) if symbol.qualified in self._draft.renamed_symbols else [])
        path = self._draft.new_path(symbol.path)
        return _declaring(self._after, [path] if path else [], wanted) or self.locate(wanted)

    def _carried(self, symbol: Symbol, origin: Origin) -> Iterable[Symbol]:
        names = (symbol.name, self.renamed(symbol.qualified).rpartition("::")[2])
        for path in self._written_cpp:
            for offset in self._draft.text(path).offsets_of(origin):
                for found in declared_in(self._after, [path])[path].symbols:
                    if found.declaration and found.declaration.name_offset == offset and found.name in names:
                        yield found

    @cached_property
    def _written_cpp(self) -> list[str]:
        return sorted(path for path in self._changed if path in self._after and path.endswith(CPP_SUFFIXES))

    def _around_edited_records(self, project: Project) -> list[str]:
        """The files that include what an edited TableGen file generates."""
        graph = include_graph(project)
        outputs = (generated_header(project, path) for path in self._changed if path.endswith(".td"))
        includers = {path for output in outputs for path in graph.includers(output)}
        return sorted(path for path in includers if path.endswith(HEADER_SUFFIXES) or path in self._changed)


def place_of(draft: Draft, symbol: Symbol) -> Location:
    """Where the user finds a declaration of the draft."""
    return draft.location(symbol.path, symbol.declaration.name_offset) if symbol.declaration else symbol.location


def _declaring(project: Project, paths: Iterable[str], qualified: str) -> list[Symbol]:
    files = declared_in(project, paths).values()
    return [s for declared in files for s in declared.symbols if s.qualified == qualified and _declares(s)]


def _declares(symbol: Symbol) -> bool:
    return not is_forward(symbol) and not (symbol.declaration and symbol.declaration.qualifier)


def _generating_headers(project: Project) -> list[str]:
    graph = include_graph(project)
    headers = (path for path in cpp_files(project) if path.endswith(HEADER_SUFFIXES))
    return [path for path in headers if any(include.spelled.endswith(GENERATED_SUFFIX) for include in graph.of(path))]


def _likeness(symbol: Symbol) -> tuple[str, str, tuple[str, ...]]:
    return symbol.qualified, symbol.path, symbol.declaration.signature if symbol.declaration else ()
