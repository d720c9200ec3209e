"""The names that one file declares, written by hand or generated into it."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Location, decode
from pipeline_planner._model.build.targets import tablegen_outputs
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.occurrences import declared_by_macro, fragment_expansion, fragments_in, is_fragment
from pipeline_planner._model.cpp.sources import outline, outlines
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import LISTING, NamedFiles
from pipeline_planner._model.tablegen.backends import GeneratedName, NameKind
from pipeline_planner._model.tablegen.generated import generated_declarations, generated_names
from pipeline_planner._syntax.cpp.namespaces import Scope, qualified_scope, scope_at
from pipeline_planner._syntax.cpp.outline import Declaration, DeclarationKind
from pipeline_planner._syntax.cpp.storage import runs_at_start

_ENUMERATOR = re.compile(r"(?:^|,)\s*([A-Za-z_]\w*)")

SymbolKind = DeclarationKind | NameKind | Literal["generated", "struct"]
"""The kind of a declaration or of a name that TableGen generates; `generated` if only the name is known.
The pipeline evaluator calls a class a `struct`."""


class Part(NamedTuple):
    """One declaration, in its file."""

    path: str
    declaration: Declaration

    def __str__(self) -> str:
        return f"{self.path}:{self.declaration.line}"


class Symbol(NamedTuple):
    """One declaration of a name."""

    qualified: str
    kind: SymbolKind
    path: str  # for a generated name, the file that includes the generated code
    line: int
    offset: int  # from where on it is known in `path`
    declaration: Declaration | None = None
    generated_from: Location | None = None
    is_announced: bool = False  # generated, and only as a forward declaration

    @property
    def name(self) -> str:
        return self.qualified.rpartition("::")[2]

    @property
    def part(self) -> Part | None:
        return Part(self.path, self.declaration) if self.declaration else None

    @property
    def location(self) -> Location:
        return self.generated_from or Location(self.path, self.line)


class FileSymbols(NamedTuple):
    symbols: tuple[Symbol, ...]
    namespaces: frozenset[str]
    using_namespaces: tuple[tuple[Scope, Scope, int], ...]  # where each is written, what it names, and its offset
    named: dict[str, list[Declaration]]  # what is written, by its last name
    types: frozenset[str]  # the last names of the types among those
    unnamed: tuple[Declaration, ...]  # what code may use, or be affected by, without naming it


def declared_in(project: Project, paths: Iterable[str]) -> dict[str, FileSymbols]:
    paths = list(paths)
    outlines(project, paths)  # together is quicker than one by one
    return {path: _declared(project, path) for path in paths}


def qualified_name(declaration: Declaration) -> str:
    """Returns a declaration's qualified name, judged by its spelling alone. `Resolver.home_of` also follows a qualifier
    through `using namespace`."""
    return "::".join((*qualified_scope(declaration.scope, declaration.qualifier), declaration.name))


def is_forward(symbol: Symbol) -> bool:
    found = symbol.declaration
    return symbol.is_announced or (found is not None and symbol.kind in ("class", "enum") and not found.defines)


def _inputs(project: Project, path: str) -> list[str]:
    """The file, and the TableGen files beside the generated code that it includes."""
    homes = (str(include.header).rpartition("/")[0] for include in _generated_includes(project, path))
    return [path, *(file for home in homes for file in _tablegen_by_directory(project).get(home, ()))]


@query_of(LISTING)
def _tablegen_by_directory(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.files(".td"):
        found.setdefault(path.rpartition("/")[0], []).append(path)
    return found


@query_of(NamedFiles(_inputs))
def _declared(project: Project, path: str) -> FileSymbols:
    if is_fragment(project, path):
        return FileSymbols((), frozenset(), (), {}, frozenset(), ())
    found = outline(project, path)
    symbols = [symbol for declaration in found.declarations for symbol in _written(project, path, declaration)]
    scopes = {namespace.scope for namespace in found.namespaces}
    for include in _generated_includes(project, path):
        here = "::".join(scope_at(found.namespaces, include.span.start))
        for made in _generated_by(project, str(include.header), include.macros):
            qualified = f"{here if made.namespace is None else made.namespace}::{made.name}".removeprefix("::")
            place = (path, include.line, include.span.start)
            symbols.append(Symbol(qualified, made.kind, *place, None, made.location, made.is_announced))
    scopes.update(
        tuple(home.split("::")) for home in {s.qualified.rpartition("::")[0] for s in symbols if s.generated_from}
    )
    namespaces = frozenset("::".join(scope[: depth + 1]) for scope in scopes for depth in range(len(scope)))
    directives = [(n.scope[:-1], n.scope[-1:], 0) for n in found.namespaces if n.inline and n.names]
    directives += [(d.scope, d.target, d.span.end) for d in found.declarations if d.kind == "using-namespace"]
    named: dict[str, list[Declaration]] = {}
    for symbol in symbols:
        if symbol.declaration:
            named.setdefault(symbol.name, []).append(symbol.declaration)
    declaring = {symbol.offset for symbol in symbols if symbol.declaration}
    unnamed = (
        d for d in found.declarations if _acts_unnamed(d) or (d.kind == "macro" and d.span.start not in declaring)
    )
    return FileSymbols(
        tuple(symbols),
        namespaces,
        tuple(directives),
        named,
        frozenset(s.name for s in symbols if _is_type(s)),
        tuple(unnamed),
    )


def _is_type(symbol: Symbol) -> bool:
    is_specialisation = symbol.declaration is not None and symbol.declaration.specialised_for is not None
    return symbol.kind in ("class", "enum", "alias") and not is_specialisation


def _acts_unnamed(found: Declaration) -> bool:
    if found.kind in ("using-namespace", "instantiation", "other") or not found.understood:
        return True
    return (found.is_operator and not found.qualifier) or found.specialised_for is not None or runs_at_start(found)


def _generated_by(project: Project, header: str, macros: tuple[str, ...]) -> list[GeneratedName]:
    # A component that a refactoring is creating has its passes before it has build rules.
    beside = f"{header.removesuffix('.h.inc')}.td"
    return generated_declarations(project, header, macros) or (
        generated_names(project, beside, ["--gen-pass-decls"], macros)
        if header not in tablegen_outputs(project)
        else []
    )


def _written(project: Project, path: str, declaration: Declaration) -> Iterator[Symbol]:
    """What a macro or a fragment declares has the declaration that holds its use."""
    place = (path, declaration.line, declaration.span.start, declaration)
    found = declared_by_macro(project, path, declaration) if declaration.kind == "macro" else [declaration]
    for each in found:
        if each is not declaration:
            if each.qualifier or each.specialised_for is not None:
                continue
            each = each._replace(scope=(*declaration.scope, *each.scope))
        if each.name:
            yield Symbol(qualified_name(each), each.kind, *place)
        if each.leaks_members:
            listed = (fragment_expansion(project, path, i).code for i in fragments_in(project, path, declaration.span))
            names = (*each.members, *(name for code in listed for name in _ENUMERATOR.findall(decode(code))))
            yield from (Symbol("::".join((*each.scope, name)), "enumerator", *place) for name in names)


def _generated_includes(project: Project, path: str) -> list[Include]:
    return [i for i in include_graph(project).of(path) if i.header and i.header.endswith(GENERATED_SUFFIX)]
