"""Finds where a library's code needs a definition that only a library above it has.

Quick readings of every file give the suspects, and only those are parsed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Location, encode, line_at
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import cpp_files, outline, words_of
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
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


class _Suspects(NamedTuple):
    """The functions that `source` defines and `declarer` may declare."""

    source: str
    declarer: str


def back_references(project: Project) -> list[BackReference]:
    return list(dict.fromkeys(_BackReferenceSearch(project).run()))


class _BackReferenceSearch:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._graph = build_graph(project)
        self._names = project.facts_of(read_linked_names, cpp_files(project))
        self._libraries = {
            path: owners[0]
            for path in self._names
            if len(owners := self._graph.owners(path)) == 1 and owners[0].kind == "library"
            if owners[0].complete and path in owners[0].sources
        }
        self._reached: dict[str, set[str]] = {}
        self._definers: dict[str, set[str]] = defaultdict(set)
        for path, names in self._names.items():
            for _, name in names.defined:
                self._definers[name].add(path)

    def run(self) -> Iterator[BackReference]:
        includes = include_graph(self._project)
        for (source, declarer), functions in self._suspects().items():
            above = self._libraries[source]
            users = [
                path
                for label in sorted(self._linked_by(above) - {above.label})
                if (below := self._graph.targets.get(label)) and above.label not in self._linked_by(below)
                for path in below.sources
                if path in self._libraries and declarer in includes.reached(path)
            ]
            for user, words in words_of(self._project, users).items():
                for owner, name in functions:
                    if f" {owner or name} ".encode() in words and not self._has_own(user, owner, name):
                        yield from self._confirmed(user, _Suspects(source, declarer), owner, name)

    def _suspects(self) -> dict[_Suspects, list[tuple[str, str]]]:
        """Each function with its class, if any. A library's own header is out of the reach of those below it."""
        declarers = defaultdict(list)
        for path, names in self._names.items():
            for name in names.declared:
                declarers[name].append(path)
        found = defaultdict(list)
        for source, library in self._libraries.items():
            for qualifier, name in self._names[source].defined:
                owner = qualifier if qualifier in declarers else ""
                for declarer in declarers.get(owner or name, ()):
                    if any(other is not library for other in self._graph.owners(declarer)):
                        found[_Suspects(source, declarer)].append((owner, name))
        for pass_ in pass_index(self._project).all:
            if pass_.source in self._libraries and pass_.header and pass_.factory:
                found[_Suspects(pass_.source, pass_.header)].append(("", pass_.factory.rpartition("::")[2]))
        return found

    def _linked_by(self, library: Target) -> set[str]:
        if library.label not in self._reached:
            self._reached[library.label] = self._graph.reached([library.label])
        return self._reached[library.label]

    def _has_own(self, user: str, owner: str, name: str) -> bool:
        """Whether something that the user links may define the function too, or another overload of it."""
        linked = self._linked_by(self._libraries[user])
        return any(
            target.label in linked
            for path in self._definers.get(name, ())
            if not owner or (owner, name) in self._names[path].defined
            for target in self._graph.owners(path)
        )

    def _confirmed(self, user: str, suspects: _Suspects, owner: str, name: str) -> Iterator[BackReference]:
        labels = self._libraries[user].label, self._libraries[suspects.source].label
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
