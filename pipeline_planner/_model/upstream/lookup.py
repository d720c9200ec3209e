"""Looks names up among upstream's headers."""

from functools import cached_property

from pipeline_planner._model.cpp.declared import Symbol, is_forward
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import file_names, outlines, scans
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._model.upstream.headers import ANY_NAME, GUESSED, UpstreamSymbol, upstream_headers
from pipeline_planner._model.upstream.known import implied_by, is_standard, known_name
from pipeline_planner._syntax.cpp.namespaces import Scope, enclosing_prefixes, split_name

_PRIVATE_NAMESPACES = frozenset({"detail", "impl", "internal"})


class UpstreamScope:
    """The names of upstream that one file of the tree can see."""

    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._path = path
        self._headers = upstream_headers(project)
        self._named: dict[str, list[UpstreamSymbol]] = {}
        self.reached = self._headers.reached(include_graph(project).upstream(path))

    @cached_property
    def unread_headers(self) -> list[str]:
        return [header for header in self.reached if not self._headers.get(header)]

    @cached_property
    def has_gaps(self) -> bool:
        """Whether the tree's files include a header that could not be read, other than the standard library's."""
        included = include_graph(self._project).upstream(self._path)
        return any(header in included and not is_standard(header) for header in self.unread_headers)

    def lookup(self, scope: Scope, parts: Scope, *, by_argument: bool = False) -> list[UpstreamSymbol]:
        """The declarations of a name that is written in `scope`; for a member, those of its class.

        With `by_argument`, a function that no enclosing namespace has is looked for in all the others.
        """
        if len(parts) == 1 and (macros := [s for s in self._symbols(parts[0]) if s.kind == "macro"]):
            return macros
        used, aliases = self._directives
        parts = (*aliases.get(parts[0], parts[:1]), *parts[1:])
        prefixes = enclosing_prefixes("::".join(scope))
        found = next(filter(None, (self.qualified(parts, split_name(prefix)) for prefix in prefixes)), [])
        if all(symbol.kind in ("function", "maybe") for symbol in found):
            starts = dict.fromkeys((*split_name(prefix), *name) for name in used for prefix in [*prefixes, "mlir"])
            found += [symbol for start in starts for symbol in self.qualified(parts, start)]
        if by_argument and not found:
            functions = (symbol for symbol in self._symbols(parts[0]) if symbol.kind == "function")
            found = [symbol for symbol in functions if _PRIVATE_NAMESPACES.isdisjoint(symbol.namespace.split("::"))]
        return list(dict.fromkeys(found))

    def qualified(self, parts: Scope, start: Scope = ()) -> list[UpstreamSymbol]:
        """The declarations of a name below the namespace `start`. Where a part is a type, the rest is not looked at."""
        found: list[UpstreamSymbol] = []
        for length, part in enumerate(parts):
            namespace = "::".join((*start, *parts[:length]))
            found = [s for s in self._symbols(part) if s.namespace == namespace and s.kind != "macro"]
            if length < len(parts) - 1:
                found = [symbol for symbol in found if symbol.kind not in ("namespace", "function", "value")]
                if any(symbol.kind != "maybe" for symbol in found):
                    break
        return found

    def unread(self, parts: Scope) -> list[UpstreamSymbol]:
        """The headers that may declare a qualified name in generated code that is not there."""
        namespaces = ("::".join(parts[:length]) for length in range(1, len(parts)))
        endings = tuple(f"::{namespace}" for namespace in namespaces if namespace != "mlir")
        return [symbol for symbol in self._symbols(ANY_NAME) if f"::{symbol.namespace}".endswith(endings)]

    def uses_namespace(self, name: str) -> bool:
        """Whether a `using namespace` or an alias anywhere in sight names this top-level namespace or one in it."""
        used, aliases = self._directives
        return any(target[:1] == (name,) for target in (*used, *aliases.values()))

    def _symbols(self, name: str) -> list[UpstreamSymbol]:
        if name not in self._named:
            self._named[name] = self._headers.symbols(name, self.reached)
        return self._named[name]

    @cached_property
    def _directives(self) -> tuple[list[Scope], dict[str, Scope]]:
        """The `using namespace` directives and namespace aliases of the file and its headers, whatever their scope."""
        reached = sorted(
            path for path in include_graph(self._project).reached(self._path) if path in scans(self._project)
        )
        found = [each for outline in outlines(self._project, reached).values() for each in outline.declarations]
        used = [each.target for each in found if each.kind == "using-namespace"]
        in_blocks = file_names(self._project, self._path).block_declarations if self._path in reached else ()
        used += [each.target for each in in_blocks if each.kind == "using-namespace"]
        return list(dict.fromkeys(used)), {each.name: each.target for each in found if each.kind == "namespace-alias"}


@query
def upstream_scope(project: Project, path: str) -> UpstreamScope:
    return UpstreamScope(project, path)


def upstream_declares(project: Project, path: str, qualified: str) -> bool | None:
    """Whether a header from outside the tree that `path` reaches declares this full name, such as `mlir::Value`.

    None where that is not known: some of those headers, or generated parts of them, are not there to be read.
    """
    scope, parts = upstream_scope(project, path), split_name(qualified)
    if found := scope.qualified(parts):
        return any(symbol.kind not in GUESSED and symbol.name == parts[-1] for symbol in found) or None
    if (known := known_name(parts)) and known.header in implied_by(scope.unread_headers):
        # The table leaves out `mlir::`, and does not tell a macro from a name in that namespace.
        full = known.name if known.name.startswith(("llvm::", "std::")) else f"mlir::{known.name}"
        may_be_global = "::" not in known.name and (not known.header.startswith("mlir/") or known.name.isupper())
        if qualified == full and known.is_spelled_out and not may_be_global:
            return True
    partly_read = (symbol.namespace for symbol in upstream_headers(project).symbols(ANY_NAME, scope.reached))
    may_be_standard = parts[0] == "std" or len(parts) == 1
    has_gaps = scope.has_gaps or (may_be_standard and bool(scope.unread_headers))
    return None if has_gaps or "::".join(parts[:-1]) in partly_read else False


def announcements_behind(project: Project, use: NameUse) -> list[Symbol]:
    """The tree's forward declarations of the class of upstream's that a use names, unless its file is known to include
    the class itself."""
    found = (
        None if use.binding else symbols(project).lookup(use.path, use.scope, use.reference.parts, use.reference.start)
    )
    if not (found and found.symbols and all(map(is_forward, found.symbols))):
        return []
    return [] if upstream_declares(project, use.path, found.qualified) else list(found.symbols)
