"""The headers from outside the tree that a piece of code is known to need."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline, scans
from pipeline_planner._model.cpp.symbols import NameUse
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query, query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._model.upstream.candidates import candidate_headers, is_in_class
from pipeline_planner._model.upstream.headers import FRAGMENTS, GUESSED, UpstreamSymbol, upstream_headers
from pipeline_planner._model.upstream.known import implied_by, is_known_member, is_standard, known_headers, known_name
from pipeline_planner._model.upstream.lookup import upstream_scope
from pipeline_planner._syntax.cpp.headers.summary import HeaderSummary, read_header
from pipeline_planner._syntax.cpp.namespaces import split_name

DECLARES = "declares"
MAY_DECLARE = "may declare"
UNKNOWN = "may supply"

_CALLED = re.compile(r"(\w++)\s*+(?:\(|<[\w\s:,*<>]*>\s*\()")
_WORD = re.compile(r"\w+")
_ATTRIBUTES = frozenset({"maybe_unused", "no_unique_address", "deprecated"})
_IMPORTS = "mlir/Support/LLVM.h"
_DEFINITIONS = ("class", "generated")


class Requirement(NamedTuple):
    headers: frozenset[str]  # one of them must be reached
    name: str
    verb: str = DECLARES  # what the header does with the name


def reached_by(project: Project, includes: Collection[str]) -> frozenset[str]:
    """The headers that these includes from outside the tree are known to bring in, themselves among them."""
    return _reached_by(project, frozenset(includes))


@query_of(REAL_TREE)
def _reached_by(project: Project, includes: frozenset[str]) -> frozenset[str]:
    headers = upstream_headers(project)
    read = headers.reached(includes)
    return read | implied_by(header for header in read if not headers.get(header))


@query
def unconditional_includes(project: Project, path: str) -> frozenset[str]:
    """The includes from outside the tree that `path` reaches under no `#if`, as they are spelled."""
    files, found = [path], set()
    for file in files:
        for include in include_graph(project).of(file):
            if not include.conditional and include.header is None:
                found.add(include.spelled)
            elif not include.conditional and include.header and include.header not in files:
                files.append(include.header)
    return frozenset(found)


@query
def included_anywhere(project: Project) -> frozenset[str]:
    return frozenset(include.spelled for scan in scans(project).values() for include in scan.includes)


@query
def requirements(project: Project, origin: str) -> "Requirements":
    return Requirements(project, origin)


class Requirements:
    """Answers for code that compiled in the file `origin`."""

    def __init__(self, project: Project, origin: str) -> None:
        self._project = project
        self._origin = origin
        self._headers = upstream_headers(project)
        self._scope = upstream_scope(project, origin)
        self.had = reached_by(project, include_graph(project).upstream(origin))

    def of(self, use: NameUse) -> list[Requirement] | None:
        """What a name that the tree does not declare needs. None if it is not known where it is declared."""
        found = self._find(use)
        return found if found is not None and all(map(self._exists, found)) else None

    def candidates(self, use: NameUse, present: Collection[str]) -> list[Requirement]:
        """Lists the includes that a name may have come from, when its header is not known."""
        name = use.reference
        # What is included inside a declaration is a piece of that, and cannot stand at the top of a file.
        graph, items = include_graph(self._project), outline(self._project, self._origin)
        nested = {include.spelled for include in graph.of(self._origin) if items.declaration_at(include.span.start)}
        pool = [h for h in unconditional_includes(self._project, self._origin) - nested if not h.endswith(FRAGMENTS)]
        if is_in_class(use) and len(name.parts) == 1:
            pool = [header for header in pool if not self._headers.get(header)]
        elif name.parts[0] != "std":
            # A header that was read may still declare it in a way that was not understood, if no other can.
            unread = [header for header in pool if not self._headers.is_fully_read(header)]
            pool = unread if is_in_class(use) or not all(map(is_standard, unread)) else pool
        if len(name.parts) > 1 and name.parts[0] not in ("llvm", "mlir"):
            # Another library keeps its headers in a directory that is named after its namespace.
            pool = [header for header in pool if header.startswith(f"{name.parts[0]}/")] or pool
        if not self._may_be_llvms(use):
            pool = [header for header in pool if not header.startswith("llvm/")]
        found = candidate_headers(self._project, use, pool, present)
        return [Requirement(frozenset([header]), name.spelled, UNKNOWN) for header in sorted(found)]

    def is_inherited(self, use: NameUse) -> bool:
        """Whether a name in a class is taken for a member of a base class, which comes with that class."""
        first, *rest = use.reference.parts
        if not is_in_class(use):
            return False
        is_constructor = rest == [first]
        if (
            is_constructor
            or is_known_member(first)
            or any(first in summary.results for summary in self._summaries(self.had))
        ):
            return True
        call = re.compile(rb"(?:\.|->)%s\s*[(<]" % re.escape(encode(first)))
        return not rest and any(call.search(self._project.read(p)) for p in files_mentioning(self._project, first))

    def unnamed(self, code: str, present: Collection[str]) -> Iterator[Requirement]:
        """What `code` may use without naming it, where it reaches only the headers `present`."""
        called = set(_CALLED.findall(code))
        for header, known in known_headers().items():
            if known.completes and header not in present and not self._headers.get(header):
                for function in sorted(filter(re.compile(known.completes).fullmatch, called)):
                    if self._exists(need := Requirement(frozenset([header]), function, "may define the result of")):
                        yield need
        if not self._headers or not (lost := self.had.difference(present)):
            return
        results = self._results(called, present)
        for type_, function in results.items():
            symbols = self._headers.symbols(type_, self.had)
            present_namespaces = {symbol.namespace for symbol in symbols if symbol.header in present}
            for symbol in symbols:
                if symbol.kind in _DEFINITIONS and symbol.header in lost and symbol.namespace in present_namespaces:
                    yield Requirement(frozenset([symbol.header]), function, "may define the result of")
        yield from self._extensions(code, {*_WORD.findall(code), *results}, lost, present)

    def _find(self, use: NameUse) -> list[Requirement] | None:
        name = use.reference
        is_namespace = use.owner is not None and use.owner.kind in ("using-namespace", "namespace-alias")
        if not is_namespace and not self._may_be_upstream(use):
            return []
        scope, by_argument = () if name.absolute else use.scope, name.called and len(name.parts) == 1
        known = known_name(name.parts)
        # Upstream defines some of the standard's macros itself, for platforms that lack them.
        is_standard_name = name.parts[0] == "std" or (known and is_standard(known.header) and known.name.isupper())
        if not is_standard_name and (found := self._scope.lookup(scope, name.parts, by_argument=by_argument)):
            last = name.parts.index(found[0].name) if found[0].name in name.parts else len(name.parts)
            return list(self._of_symbols(found, "::".join(name.parts[: last + 1]), set()))
        if is_namespace and (own := [h for h in self.had if h.startswith(f"{name.spelled.strip(':')}/")]):
            return [Requirement(frozenset(own), f"the namespace {name.spelled}")]
        if unread := self._scope.unread(name.parts):
            return [Requirement(frozenset([symbol.header]), name.spelled, MAY_DECLARE) for symbol in unread]
        if known is None or (self._headers.get(known.header) and not self._scope.has_gaps):
            return [] if self.is_inherited(use) else None
        found_in = [Requirement(frozenset([known.header]), known.name)]
        # Only MLIR's `using` declarations make LLVM's types usable without their namespace.
        is_type = name.parts[0][0].isupper() or not name.called
        if known.name == f"llvm::{name.parts[0]}" and is_type and _IMPORTS in self.had:
            found_in.append(Requirement(frozenset([_IMPORTS]), name.parts[0], "has the `using` for"))
        return found_in

    def _exists(self, need: Requirement) -> bool:
        """Whether a required header exists. The table may name a header that the tree's version of upstream does not
        have."""
        return any(h in self.had or is_standard(h) or h in included_anywhere(self._project) for h in need.headers)

    def _may_be_llvms(self, use: NameUse) -> bool:
        """Whether a name may come from one of LLVM's headers. LLVM's headers include none of MLIR's, and the names that
        MLIR takes over from them are in the table."""
        first, *rest = use.reference.parts
        if first in ("llvm", "std") or use.scope[:1] == ("llvm",) or self._scope.uses_namespace("llvm"):
            return True
        is_macro_or_c = first.isupper() or first.startswith("LLVM") or "_" in first
        return known_name(use.reference.parts) is not None or (not rest and (use.reference.called or is_macro_or_c))

    def _may_be_upstream(self, use: NameUse) -> bool:
        """A bare lower-case word that is not called is a variable or a member that lookup could not see."""
        name, first = use.reference, use.reference.parts[0]
        if first in _ATTRIBUTES or first.startswith("__") or first in self._own_macros:
            return False
        return name.called or len(name.parts) > 1 or first[0].isupper() or ("_" in first and not first.endswith("_"))

    @cached_property
    def _own_macros(self) -> set[str]:
        found, reached = scans(self._project), include_graph(self._project).reached(self._origin)
        return {define.name for path in reached if path in found for define in found[path].defines}

    def _of_symbols(
        self, symbols: list[UpstreamSymbol], spelled: str, seen: set[UpstreamSymbol]
    ) -> Iterator[Requirement]:
        symbols = [symbol for symbol in symbols if symbol not in seen]
        seen.update(symbols)
        aliases = [symbol for symbol in symbols if symbol.kind == "alias"]
        for alias in aliases:
            for name in alias.names:
                scope = () if name.startswith("::") else split_name(alias.namespace)
                yield from self._of_symbols(self._scope.lookup(scope, split_name(name)), spelled, seen)
        if overloads := [symbol for symbol in symbols if symbol.kind == "function"]:
            yield from (Requirement(frozenset([header]), spelled) for header in self._overloading(overloads))
        if headers := _headers_of(symbols, ("class", "value", "macro")) or _headers_of(aliases, ("alias",)):
            yield Requirement(headers, spelled)
        elif _headers_of(symbols, ("generated",) if overloads else GUESSED):
            yield from (
                Requirement(frozenset([h]), spelled, MAY_DECLARE) for h in sorted(_headers_of(symbols, GUESSED))
            )
        elif special := _headers_of(symbols, ("specialization",)):
            yield Requirement(special & _headers_of(symbols, ("forward",)) or special, spelled)
        elif not overloads and (headers := _headers_of(symbols, ("forward", "namespace"))):
            yield Requirement(headers, spelled)

    def _overloading(self, overloads: list[UpstreamSymbol]) -> list[str]:
        """Chooses the headers that a use of an overloaded function may need. An overload for a class of its own header
        comes with that class, to code that has such an object."""

        def takes_own_class(overload: UpstreamSymbol) -> bool:
            types = (symbol for name in overload.names for symbol in self._headers.symbols(name, [overload.header]))
            return bool(_headers_of(types, _DEFINITIONS))

        headers = sorted({overload.header for overload in overloads})
        general = sorted({overload.header for overload in overloads if not takes_own_class(overload)})
        return general if len(headers) > 1 and general else headers

    def _results(self, called: set[str], present: Collection[str]) -> dict[str, str]:
        """The types that the called functions may return, each with such a function."""
        reached = include_graph(self._project).reached(self._origin)
        own = sorted(path for path in reached if path.endswith(CPP_SUFFIXES))
        found: dict[str, str] = {}
        for summary in (*self._project.facts_of(read_header, own).values(), *self._summaries(present)):
            for function in sorted(called & summary.results.keys()):
                for type_ in summary.results[function]:
                    found.setdefault(type_, function)
        return found

    def _extensions(
        self, code: str, words: set[str], lost: Collection[str], present: Collection[str]
    ) -> Iterator[Requirement]:
        """The lost operators and specializations that are for types which the code has."""
        for header in sorted(lost):
            for what, *types in (found for summary in self._summaries([header]) for found in summary.extensions):
                is_template = what.isidentifier()
                if self._may_instantiate(what, words, present) if is_template else what in code:
                    subjects = [name for name in types if self._is_subject(name)]
                    defined = (symbol for name in subjects for symbol in self._headers.symbols(name, [header]))
                    if subjects and words.issuperset(subjects) and not _headers_of(defined, _DEFINITIONS):
                        verb = f"specializes {what} for" if is_template else f"declares operator{what} for"
                        yield Requirement(frozenset([header]), subjects[-1], verb)

    def _may_instantiate(self, template: str, words: set[str], present: Collection[str]) -> bool:
        """Whether code names the template, or something of the same library whose header includes the template's."""
        homes = _headers_of(self._headers.symbols(template, present), _DEFINITIONS)
        libraries = tuple(f"{home.partition('/')[0]}/" for home in homes)
        named = (symbol for word in words for symbol in self._headers.symbols(word, present))
        users = [header for header in _headers_of(named, ("class", "function")) if header.startswith(libraries)]
        return not homes.isdisjoint(self._headers.reached(users))

    def _is_subject(self, name: str) -> bool:
        """Whether a name is a type that an operator or function is meant for. A stream is not one, since code writes to
        it without naming its type; nor is a template's parameter."""
        standard = known_name(("std", name))
        is_type = (standard and standard.header != "type_traits") or self._headers.symbols(name, self.had)
        return bool(is_type) and not name.endswith("ostream")

    def _summaries(self, headers: Iterable[str]) -> Iterator[HeaderSummary]:
        for name in sorted(headers):
            yield from header.summaries if (header := self._headers.get(name)) else ()


def _headers_of(symbols: Iterable[UpstreamSymbol], kinds: Collection[str]) -> frozenset[str]:
    return frozenset(symbol.header for symbol in symbols if symbol.kind in kinds)
