"""The names that one file declares, written by hand or generated into it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX
from pipeline_planner._model.generated import generated_declarations, generated_names
from pipeline_planner._model.includes import Include, include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import outline, outlines
from pipeline_planner._model.tablegen.backends import GeneratedName
from pipeline_planner._model.targets import tablegen_outputs
from pipeline_planner._syntax.cpp.namespaces import Scope, qualified_scope, scope_at
from pipeline_planner._syntax.cpp.outline import Declaration


class Symbol(NamedTuple):
    """One declaration of a name."""

    qualified: str
    kind: str  # a Declaration's, `enumerator`, or what TableGen generated
    path: str  # for a generated name, the file that includes the generated code
    line: int
    offset: int  # from where on it is known in `path`
    declaration: Declaration | None = None
    generated_from: Location | None = None

    @property
    def name(self) -> str:
        return self.qualified.rpartition("::")[2]

    @property
    def location(self) -> Location:
        return self.generated_from or Location(self.path, self.line)


class Declared(NamedTuple):
    symbols: tuple[Symbol, ...]
    namespaces: frozenset[str]
    using_namespaces: tuple[Declaration, ...]


def declared_in(project: Project, paths: Iterable[str]) -> dict[str, Declared]:
    known: dict[str, Declared] = project.memo(declared_in, dict)
    paths = list(paths)
    missing = [path for path in paths if path not in known]
    if project.base and (unchanged := [path for path in missing if _is_as_in_base(project, path)]):
        known.update(declared_in(project.base, unchanged))
    for path in outlines(project, [path for path in missing if path not in known]):
        known[path] = _read(project, path)
    return {path: known[path] for path in paths}


def home_of(declaration: Declaration) -> Scope:
    """The scope that a declaration's name belongs to, which for `A::name` is not the one it is written in."""
    return qualified_scope(declaration.scope, declaration.qualifier)


def qualified_name(declaration: Declaration) -> str:
    return "::".join((*home_of(declaration), declaration.name))


def _is_as_in_base(project: Project, path: str) -> bool:
    if path in project.changed:
        return False
    edited = project.memo(_is_as_in_base, lambda: {p.rpartition("/")[0] for p in project.changed if p.endswith(".td")})
    return not any(str(include.header).rpartition("/")[0] in edited for include in _generated_includes(project, path))


def _read(project: Project, path: str) -> Declared:
    found = outline(project, path)
    symbols = [symbol for declaration in found.declarations for symbol in _written(path, declaration)]
    scopes = {namespace.scope for namespace in found.namespaces}
    for include in _generated_includes(project, path):
        here = "::".join(scope_at(found.namespaces, include.span.start))
        for made in _generated_by(project, str(include.header), include.macros):
            qualified = f"{here if made.namespace is None else made.namespace}::{made.name}".removeprefix("::")
            symbols.append(Symbol(qualified, made.kind, path, include.line, include.span.start, None, made.location))
    scopes.update(
        tuple(home.split("::")) for home in {s.qualified.rpartition("::")[0] for s in symbols if s.generated_from}
    )
    namespaces = frozenset("::".join(scope[: depth + 1]) for scope in scopes for depth in range(len(scope)))
    return Declared(tuple(symbols), namespaces, tuple(d for d in found.declarations if d.kind == "using-namespace"))


def _generated_by(project: Project, header: str, macros: tuple[str, ...]) -> list[GeneratedName]:
    # A component that a refactoring is creating has its passes before it has build rules.
    beside = f"{header.removesuffix('.h.inc')}.td"
    return generated_declarations(project, header, macros) or (
        generated_names(project, beside, ["--gen-pass-decls"], macros)
        if header not in tablegen_outputs(project)
        else []
    )


def _written(path: str, declaration: Declaration) -> Iterator[Symbol]:
    place = (path, declaration.line, declaration.span.start, declaration)
    if declaration.name:
        yield Symbol(qualified_name(declaration), declaration.kind, *place)
    if declaration.leaks_members:
        yield from (Symbol("::".join((*declaration.scope, name)), "enumerator", *place) for name in declaration.members)


def _generated_includes(project: Project, path: str) -> list[Include]:
    return [i for i in include_graph(project).of(path) if i.header and i.header.endswith(GENERATED_SUFFIX)]
