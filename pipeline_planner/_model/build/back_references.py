"""Finds where a library's code needs a definition that only a library above it has.

Quick readings of every file give the suspects, and only those are parsed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.graphs import reachable
from pipeline_planner._base.locations import Location, encode, line_at
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import CPP_FILES, outline, words_of
from pipeline_planner._model.file_kinds import CODE_AND_BUILD_INPUTS
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._syntax.cpp.linked_names import read_linked_names
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_VIRTUAL = re.compile(rb"\b(?:virtual|override|final)\b")
_PURE = re.compile(rb"=\s*0\s*;")


class BackReference(NamedTuple):
    name: str  # of the function, with its class
    use: Location
    definition: Location
    user: str  # the label of the library below
    definer: str
    through_vtable: bool = False  # `use` is the class's key function, beside which the compiler puts the vtable


class _Function(NamedTuple):
    source: str
    owner: str  # its class, if any
    name: str


class _Suspects(NamedTuple):
    """The functions that `source` defines and `declarer` may declare."""

    source: str
    declarer: str


@query_of(Files(CODE_AND_BUILD_INPUTS), stored=True)
def back_references(project: Project, labels: tuple[str, ...] | None = None) -> list[BackReference]:
    """With `labels`, only those to a definition in one of these libraries, or in a library that depends on one."""
    return list(dict.fromkeys(_BackReferenceSearch(project).run(labels)))


class _BackReferenceSearch:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._graph = build_graph(project)
        self._names = file_index(project, read_linked_names, CPP_FILES)
        self._reached: dict[str, set[str]] = {}

    def run(self, labels: tuple[str, ...] | None) -> Iterator[BackReference]:
        dependents = self._graph.dependents
        chosen = set(reachable(labels or (), lambda label: (target.label for target in dependents(label))))
        targets = (target for label, target in self._graph.targets.items() if labels is None or label in chosen)
        for above in targets:
            for declarer, functions in self._suspects(above).items():
                for user in self._users(above, declarer):
                    words = words_of(self._project, [user])[user]
                    for source, owner, name in functions:
                        if f" {owner or name} ".encode() in words and not self._has_own(user, owner, name):
                            yield from self._confirmed(user, _Suspects(source, declarer), owner, name)

    def _library(self, path: str) -> Target | None:
        """The one library that compiles a source."""
        owners = self._graph.owners(path)
        is_plain = len(owners) == 1 and owners[0].kind == "library" and owners[0].complete and path in self._names
        return owners[0] if is_plain and path in owners[0].sources else None

    def _suspects(self, library: Target) -> dict[str, list[_Function]]:
        """What a library defines, by the file that may declare it. Its own headers are out of the reach of those
        below it."""
        found = defaultdict(list)
        for source in (path for path in library.sources if self._library(path) is library):
            for qualifier, name in self._names[source].defined:
                owner = qualifier if qualifier in self._declarers else ""
                for declarer in self._declarers.get(owner or name, ()):
                    if any(other is not library for other in self._graph.owners(declarer)):
                        found[declarer].append(_Function(source, owner, name))
            for pass_ in pass_index(self._project).in_source(source):
                if pass_.header and pass_.factory:
                    found[pass_.header].append(_Function(source, "", pass_.factory.rpartition("::")[2]))
        return found

    def _users(self, above: Target, declarer: str) -> Iterator[str]:
        """The sources below a library that see the declarations."""
        for path in sorted({declarer, *include_graph(self._project).dependents(declarer)}):
            below = self._library(path)
            if below and below is not above and below.label in self._linked_by(above):
                yield from [path] if above.label not in self._linked_by(below) else []

    @cached_property
    def _declarers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, names in self._names.items():
            for name in names.declared:
                found[name].append(path)
        return found

    @cached_property
    def _definers(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for path, names in self._names.items():
            for qualifier, name in names.defined:
                found[name].append((path, qualifier))
        return found

    def _linked_by(self, library: Target) -> set[str]:
        if library.label not in self._reached:
            self._reached[library.label] = self._graph.reached([library.label])
        return self._reached[library.label]

    def _has_own(self, user: str, owner: str, name: str) -> bool:
        """Whether something that the user links may define the function too, or another overload of it."""
        linked = self._linked_by(self._graph.owners(user)[0])
        return any(
            target.label in linked
            for path, qualifier in self._definers.get(name, ())
            if owner in ("", qualifier)
            for target in self._graph.owners(path)
        )

    def _confirmed(self, user: str, suspects: _Suspects, owner: str, name: str) -> Iterator[BackReference]:
        labels = self._graph.owners(user)[0].label, self._graph.owners(suspects.source)[0].label
        if not owner:
            if found := self._call(user, suspects, name):
                yield BackReference(name, *found, *labels)
        elif definition := self._definition(suspects.source, owner, name):
            place = Location(suspects.source, definition.line)
            classes = (d for d in outline(self._project, suspects.declarer).declarations if d.name == owner)
            members = [member for class_ in classes for member in class_.children if member.kind == "function"]
            virtual = [member.name for member in members if self._is_virtual(suspects.declarer, member)]
            if name in virtual and (key := self._definition(user, owner, virtual[0])):
                yield BackReference(f"{owner}::{name}", Location(user, key.line), place, *labels, through_vtable=True)
            elif name not in (*virtual, owner) and (use := self._member_call(user, owner, name)):
                yield BackReference(f"{owner}::{name}", use, place, *labels)

    def _call(self, user: str, suspects: _Suspects, name: str) -> tuple[Location, Location] | None:
        """Where `user` names the very function that the suspected source defines, and where that is defined."""
        from pipeline_planner._model.cpp.declared import qualified_name
        from pipeline_planner._model.cpp.symbols import meant_by, symbols

        written = (d for d in outline(self._project, suspects.source).declarations if d.name == name)
        defined = {qualified_name(d): Location(suspects.source, d.line) for d in written if not d.internal}
        for pass_ in pass_index(self._project).in_source(suspects.source):
            defined.setdefault(pass_.factory, Location(suspects.source, 1))
        for use in symbols(self._project).bindings_where(user, lambda reference: reference.parts[-1] == name):
            meant = meant_by(use) if use.role == "use" else ()
            is_inline = any(symbol.declaration and symbol.declaration.defines for symbol in meant)
            if meant and not is_inline and meant[0].qualified in defined:
                line = line_at(self._project.read(user), use.reference.start)
                return Location(user, line), defined[meant[0].qualified]
        return None

    def _member_call(self, user: str, owner: str, name: str) -> Location | None:
        """The types of expressions are not known, so only a call that names the class, or is in a member, counts."""
        code = blank_comments_and_strings(self._project.read(user))
        found = re.search(rb"\b%s::%s\b" % (encode(owner), encode(name)), code)
        own_call = re.compile(rb"(?:this->|(?<![\w.>:]))%s\(" % encode(name))
        bodies = (d.body for d in outline(self._project, user).declarations if d.body and d.qualifier[-1:] == (owner,))
        found = found or next(filter(None, (own_call.search(code, *body) for body in bodies)), None)
        return Location(user, line_at(code, found.start())) if found else None

    def _definition(self, path: str, owner: str, name: str) -> Declaration | None:
        declarations = outline(self._project, path).declarations
        return next((d for d in declarations if d.defines and (d.qualifier[-1:], d.name) == ((owner,), name)), None)

    def _is_virtual(self, path: str, member: Declaration) -> bool:
        """Whether it is virtual and is defined outside its class. The first such is the key function."""
        text = blank_comments_and_strings(member.span.of(self._project.read(path)))
        return not member.defines and bool(_VIRTUAL.search(text)) and not _PURE.search(text)
