"""Finds definitions, parsing only the files that may hold them, and notes what each answer rests on."""

from collections.abc import Callable, Hashable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from pipeline_planner._model.cpp.sources import cpp_settings
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.definition_files import DefinitionFiles, Found, LookupContext, Query
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._source.facts import digest
from pipeline_planner._syntax.cpp.bodies.definitions import UNREAD, Definition, read_body
from pipeline_planner._syntax.cpp.bodies.macro_uses import macro_uses, marked, replacement_words
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode
from pipeline_planner._syntax.cpp.scan import read_directives

if TYPE_CHECKING:
    from pipeline_planner._pipelines.name_lookup import NameLookup

T = TypeVar("T")


class DefinitionIndex(DefinitionFiles):
    """Adds name lookup, function bodies and macros to the definitions of the files."""

    def __init__(self, project: Project, paths: list[str] | None = None) -> None:
        super().__init__(project, paths)
        self.conventions = project.profile.table(PipelineConventions)
        self._memo: dict[Hashable, tuple[object, set[Query]]] = {}

    @cached_property
    def builder_files(self) -> list[str]:
        return [path for path, scan in self.scans.items() if scan.is_interesting]

    def is_test(self, path: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in self.conventions.tests)

    def outline(self, path: str) -> dict[str, str]:
        """Digests, for each name that a file declares, all that decides whether a lookup from another file finds it."""
        file = self.unrecorded(path)
        return {
            name: digest([(d.kind, d.scope, d.is_private, _lookup_facts(d)) for d in same], file.using_namespaces)
            for name, same in file.by_name.items()
        }

    def nest_names(self) -> set[str]:
        """What a nest may be called. Looking up the type of every parameter would parse most headers."""
        self.queries.add(("nests", ""))
        return self._nest_names

    def is_near(self, name: str, path: str) -> bool:
        """Whether this file, or one that builds pipelines, declares `name`."""
        others = (other for other, _ in self.files_declaring(name))
        return name in self.of_file(path).by_name or any(self.scans[other].is_interesting for other in others)

    def body(self, function: Found) -> BodyNode:
        """Returns a function's body, parsing it if that has not been done."""
        value = function.definition.value or NOTHING
        if value.kind != UNREAD:
            return value
        return self.project.facts(read_body, function.path, cpp_settings(self.project), value.start, value.end)

    def runnable_body(self, function: Found) -> BodyNode:
        """The body, with a `macro` node at each place that the preprocessor changes."""
        return self.remembered(("body", function.path, function.definition.start), lambda: self._marked(function))

    def header_macros(self) -> dict[str, list[str]]:
        """The headers that define each macro."""
        self.queries.add(("macros", ""))
        return self._header_macros

    def macro_words(self, name: str, path: str) -> list[str]:
        """The words that a macro may stand for in the file `path`, with those of the macros among them."""
        words = [name]
        for word in words:
            own = word in self.scans[path].macros
            for definer in [path] if own else self.header_macros().get(word, ()):
                self.queries.add(("file", definer))
                defines = (each for each in self.project.facts(read_directives, definer).defines if each.name == word)
                replacement = (new for define in defines for new in replacement_words(define))
                words += [new for new in dict.fromkeys(replacement) if new not in words]
        return words[1:]

    def in_file(self, path: str) -> list[Found]:
        """Lists everything that a file defines, in order."""
        definitions = (d for same in self.of_file(path).by_name.values() for d in same)
        return self.remembered(path, lambda: [Found(path, d) for d in sorted(definitions, key=lambda d: d.start)])

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Calls `compute` once for each key; every caller is charged with the queries behind it."""
        if key not in self._memo:
            outer, self.queries = self.queries, set()
            try:
                self._memo[key] = compute(), self.queries
            finally:
                self.queries = outer
        value, queries = self._memo[key]
        self.queries |= queries
        return value  # type: ignore[return-value]

    def choose(self, spelled: str, place: LookupContext, names: Iterable[str]) -> str:
        """The one of these qualified names that `spelled` means at `place`; empty if it means none."""
        return self._names.choose(spelled, place, names)

    def lookup(self, spelled: str, place: LookupContext) -> list[Found]:
        """What `spelled` means at `place`: one definition, or the overloads of a function."""
        return self.remembered(("lookup", spelled, place), lambda: self._names.lookup(spelled, place))

    def members(self, struct: Found, name: str) -> list[Found]:
        """The methods or static fields called `name` that `struct` itself declares."""
        return self._names.members(struct, name)

    def _marked(self, function: Found) -> BodyNode:
        path, body = function.path, self.body(function)
        body = body._replace(end=max(node.end for node in (body, *body.children)))
        data = self.project.read(path)
        macros = {*self.scans[path].macros, *self.header_macros()}.difference(self.conventions.silent_calls)
        for use in list(macro_uses(data, body, macros, lambda name: self.macro_words(name, path))):
            body = marked(data, body, use)
        return body

    @cached_property
    def _header_macros(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, scan in self.scans.items():
            for name in scan.macros if path.endswith(HEADER_SUFFIXES) else ():
                found.setdefault(name, []).append(path)
        return found

    @cached_property
    def _names(self) -> "NameLookup":
        # A remembered pipeline needs no lookup, and so need not import the model of names.
        from pipeline_planner._pipelines.name_lookup import NameLookup

        return NameLookup(self)

    @cached_property
    def _nest_names(self) -> set[str]:
        nests = self.conventions.nests
        return {*nests, *(alias for each in self.scans.values() for alias, target in each.aliases if target in nests)}


def _lookup_facts(definition: Definition) -> object:
    item = definition.item
    return item and (item.kind, item.scope, item.qualifier, item.target)


@query
def definition_index(project: Project) -> DefinitionIndex:
    return DefinitionIndex(project)
