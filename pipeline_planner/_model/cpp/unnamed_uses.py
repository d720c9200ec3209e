"""What code uses without naming it: operators, specialisations, functions found by argument, and type definitions.

Types are not worked out. Code is taken to handle each type that it names, or that the interface of what it names has.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._model.cpp.declared import FileSymbols, Part, Symbol, declared_in, is_forward
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.occurrences import occurrences
from pipeline_planner._model.cpp.sources import files_mentioning, outlines
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._model.upstream.known import implied_by, known_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_WORD = re.compile(r"[A-Za-z_]\w*")
# The functions that upstream's templates, or the language, look for beside a type.
_CUSTOMISATION_POINTS = frozenset({"begin", "end", "get", "hash_value", "swap", "PrintTo", "toJSON", "fromJSON"})

Evidence = Literal[
    "type",  # the code handles a type that it is for
    "sign",  # it is an operator for upstream's types, and the code has its sign
    "none",  # what it does is not known, so any code that sees it may depend on it
]


class UnnamedUse(NamedTuple):
    part: Part
    what: str  # as a sentence names it
    evidence: Evidence


def unnamed_uses(project: Project, path: str, code: Collection[Declaration]) -> list[UnnamedUse]:
    """What these declarations of `path` may use, of all that they see, besides the names that they spell."""
    return _unnamed_uses(project, path, *code)


@query
def _unnamed_uses(project: Project, path: str, *code: Declaration) -> list[UnnamedUse]:
    return list(_Code(project, path, code).uses())


def is_found_by_type(project: Project, function: Symbol) -> bool:
    """Whether callers that cannot qualify its name may rely on it, so that it must share its parameter's namespace."""
    if function.declaration is None or function.declaration.qualifier:
        return False
    if function.declaration.is_operator or function.name in _CUSTOMISATION_POINTS:
        return True
    users = outlines(project, files_mentioning(project, function.name))
    for path, found in users.items():
        templates = [d.span for d in found.declarations if d.is_template and function.name in d.interface.split()]
        calls = symbols(project).bindings_where(path, lambda r: r.called and r.parts == (function.name,))
        for use in calls if templates else ():
            is_generic = any(span.covers(use.reference.start) for span in templates)
            if is_generic and not (use.binding and function in use.binding.symbols):
                return True
    return False


class _Code:
    def __init__(self, project: Project, path: str, code: Collection[Declaration]) -> None:
        data = project.read(path)
        self._path, self._code = path, code
        self._files: Mapping[str, FileSymbols] = symbols(project).scope_of(path).files
        self._text = " ".join(decode(blank_comments_and_strings(each.span.of(data))) for each in code)
        brought = (o.reference for o in occurrences(project, path) if o.ordinal)
        expanded = (part for r in brought if any(each.span.covers(r.start) for each in code) for part in r.parts)
        self._spelled = {*_WORD.findall(self._text), *expanded}
        self._generic: set[str] = set()  # the words of the templates that it may instantiate
        self._met: dict[Part, None] = {}
        self._types = {name for file in self._files.values() for name in file.types}
        self._words = self._closure()

    def uses(self) -> Iterator[UnnamedUse]:
        for part in self._met:
            found = part.declaration
            if found.kind in ("class", "enum") and found.defines and found.name not in self._spelled:
                yield UnnamedUse(part, f"the definition of {found.name}", "type")
            elif found.kind == "function" and self._may_be_called(found):
                yield UnnamedUse(part, f"{found.name} (through a template)", "type")
        for path, file in self._files.items():
            for found in file.unnamed:
                is_own = path == self._path and found in self._code
                if not is_own and (use := self._use_of(Part(path, found))):
                    yield use
            for name in _CUSTOMISATION_POINTS & file.named.keys():
                overloads = (d for d in file.named[name] if self._types & self._words & {*d.parameter_words})
                yield from (UnnamedUse(Part(path, d), f"{name} (through a template)", "type") for d in overloads)

    def _closure(self) -> set[str]:
        words: set[str] = set()
        fresh = self._spelled
        while fresh:
            words |= fresh
            met = [
                Part(path, found)
                for path, file in self._files.items()
                for name in sorted(fresh.intersection(file.named))
                for found in file.named[name]
                if path != self._path or found not in self._code
                # A method is reached through its class, and not by whoever has one of the same name.
                if self._types.isdisjoint(found.qualifier[-1:])
            ]
            self._met |= dict.fromkeys(met)
            self._generic.update(w for _, found in met if found.is_template for w in found.interface.split())
            fresh = {word for _, found in self._met for word in self._interface(found)} - words
        return words

    def _interface(self, found: Declaration) -> Iterator[str]:
        """Yields the names in a declaration's interface: its own, and that of each member which the code may reach."""
        yield from found.interface.split()
        for member in found.children:
            if member.name in self._spelled or member.name in self._generic or member.is_operator:
                yield from self._interface(member)

    def _may_be_called(self, function: Declaration) -> bool:
        types = self._types.intersection(function.parameter_words)
        return function.name in self._generic and not function.qualifier and not types.isdisjoint(self._words)

    def _use_of(self, part: Part) -> UnnamedUse | None:
        found = part.declaration
        if found.is_operator:
            types, what = found.parameter_words, found.name
        elif found.specialised_for is not None:
            types, what = found.specialised_for, f"a specialisation of {found.name}"
        elif found.kind in ("macro", "instantiation"):
            types, what = tuple(found.interface.split()), (*found.target, "an explicit instantiation")[0]
        else:
            return UnnamedUse(part, _described(found), "none")
        # What is for several types serves only code that handles them all.
        if own := self._types.intersection(types) - {found.name}:
            is_used = not own.isdisjoint(self._words) if found.is_operator else own <= self._words
            is_used = is_used and (found.name in self._words or found.name not in self._types)
            return UnnamedUse(part, what, "type") if is_used else None
        if found.is_operator:
            return self._use_of_operator(part)
        if found.name and any(d.specialised_for is None for d in self._named(found.name)):
            return UnnamedUse(part, what, "type") if found.name in self._words else None
        return UnnamedUse(part, what, "none")

    def _use_of_operator(self, part: Part) -> UnnamedUse | None:
        """Finds a use of an operator whose operands are not the tree's types."""
        name, operands = part.declaration.name, {word for word in part.declaration.parameter_words if len(word) > 2}
        sign = name.removeprefix("operator").strip()
        if sign.startswith('""'):
            is_used = re.search(rf'[\d."]{sign[2:].strip()}\b', self._text)
            return UnnamedUse(part, name, "type") if is_used else None
        if sign.rstrip(")]") not in self._text:
            return None
        return UnnamedUse(part, name, "type" if operands and operands <= self._words else "sign")

    def _named(self, name: str) -> Iterable[Declaration]:
        return (found for file in self._files.values() for found in file.named.get(name, ()))


def names_from_sibling_include(project: Project, includer: str, header: str, sibling: str) -> list[str]:
    """The names of `sibling` that `header` uses without including it, and gets because `includer` includes both."""
    offered = {symbol.name for symbol in declared_in(project, [sibling])[sibling].symbols}
    found = []
    for use in symbols(project).bindings_where(header, lambda reference: not offered.isdisjoint(reference.parts)):
        is_own = use.symbols or (
            (own := symbols(project).scope_of(header).lookup(use.scope, use.reference.parts)) and own.symbols
        )
        binding = None if is_own else symbols(project).scope_of(includer).lookup(use.scope, use.reference.parts)
        is_generic = use.owner is not None and use.owner.is_template and use.reference.called
        if binding and all(map(is_forward, binding.symbols)) and _has_otherwise(project, header, sibling, use):
            continue
        if binding and use.role == "use" and not is_generic and any(s.path == sibling for s in binding.symbols):
            found.append(binding.symbols[0].name)
    return found


def _has_otherwise(project: Project, header: str, sibling: str, use: NameUse) -> bool:
    """Whether a header does without a class that `sibling` only announces: it includes upstream's, or some source
    compiles it without the sibling."""
    graph, known = include_graph(project), known_name(use.reference.parts)
    if known and known.header in implied_by(graph.upstream(header)):
        return True
    sources = (path for path in graph.includers(header) if not path.endswith(HEADER_SUFFIXES))
    return known is not None and any(sibling not in graph.reached(path) for path in sources)


def _described(found: Declaration) -> str:
    if found.kind == "using-namespace":
        return f"using namespace {'::'.join(found.target)}"
    return f"the initialiser of {found.name}" if found.name and found.understood else "code that was not understood"
