"""Every pass of the tree, from TableGen or written by hand, with its C++."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from pipeline_planner._base.locations import Location, Span
from pipeline_planner._base.naming import choose, most_common
from pipeline_planner._model.components import Component, Components, components
from pipeline_planner._model.cpp.sources import files_mentioning, outlines, words_of
from pipeline_planner._model.file_kinds import CODE_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.flags.prefixes import common_prefix, hyphenated
from pipeline_planner._model.passes.names import DECLARE_ALL, REGISTER_ALL, definition_macro
from pipeline_planner._model.passes.records import PassRecord, pass_records
from pipeline_planner._model.passes.structs import LocatedStruct, pass_structs, uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query, query_of
from pipeline_planner._model.queries.inputs import LISTING, Answer, Files
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._profiles.profile import Profile
from pipeline_planner._syntax.cpp.passes.reader import GeneratedSection, PassCode, PassOption, read_pass_code

_NAME = attrgetter("name")
_SENTENCE_END = re.compile(r"(?<=\.)\s+|\n\n")
_CALLED = re.compile(r"(?:::)?((?:\w+::)*\w+)\s*(?:<[^()]*>)?\s*\(")


class Pass(NamedTuple):
    name: str  # of the TableGen def, or of the hand-written class
    flag: str  # empty for a hand-written pass without one
    component: Component
    definition: Location
    span: Span  # of the record or class, in `definition.path`
    source: str | None  # the file that implements it
    header: str | None  # the file that declares its factory
    namespace: str
    class_name: str
    factory: str  # qualified, without a leading `::`; empty when there is none
    factories: tuple[str, ...]  # `factory`, and other functions of its source that make it
    anchor: str  # the C++ op or interface that it runs on, as written; empty for any op
    on_interface: bool
    options: tuple[PassOption, ...]
    dependent_dialects: tuple[str, ...]
    summary: str
    description: str = ""
    constructor: str = ""
    conditions: tuple[str, ...] = ()  # the `#ifdef`s around its record
    hand_written: bool = False

    @property
    def label(self) -> str:
        """A name that means only this pass."""
        return self.flag or f"{self.component.name}:{self.name}"

    @property
    def step_name(self) -> str:
        """What the steps of a pipeline call it."""
        return self.flag or self.name


class PassIndex:
    def __init__(self, passes: Iterable[Pass], directory: Components, profile: Profile) -> None:
        self.all = sorted(passes, key=lambda found: (found.component, found.definition))
        self.by_flag = {found.flag: found for found in self.all if found.flag}
        self._components = directory
        self._profile = profile
        self._by_component: dict[Component, list[Pass]] = defaultdict(list)
        self._by_source: dict[str | None, list[Pass]] = defaultdict(list)
        for found in self.all:
            self._by_component[found.component].append(found)
            self._by_source[found.source].append(found)

    def find(self, name: str) -> Pass:
        """The pass that a user named by its flag, its TableGen name or `Component:Name`."""
        # Outside MLIR a flag may hold `::`.
        place, own = ("", name) if "::" in name else name.rpartition(":")[::2]
        candidates = self.filed_under(place) if place else self.all
        own = own.lstrip("-")
        # `Foo` means the def Foo before it means FooPass.
        exact = [found for found in candidates if own in (found.flag, found.name)]
        return choose("pass", own, exact or candidates, _names, lambda found: f"{found.component}:{found.name}")

    def knows(self, name: str) -> bool:
        return any(name.lstrip("-").casefold() in map(str.casefold, _names(found)) for found in self.all)

    def by_factory(self, qualified: str) -> Pass | None:
        return self._by_factory.get(qualified.removeprefix("::"))

    def in_component(self, component: Component) -> list[Pass]:
        return self._by_component.get(component, [])

    def filed_under(self, name: str) -> list[Pass]:
        """The passes of the component that a user named, and those whose records it holds."""
        component = self._components.find(name)
        return [p for p in self.all if component in (p.component, self._components.of(p.definition.path))]

    def in_source(self, path: str) -> list[Pass]:
        return self._by_source.get(path, [])

    def prefix(self, component: Component) -> str:
        """What most of its flags start with, or what those of a new component should."""
        if flags := [found.flag for found in self.in_component(component) if found.flag]:
            return common_prefix(flags, component.name)
        return f"{self._profile.table(Passes).flag_stem}-{hyphenated(_own_name(component))}-".lstrip("-")

    def namespace(self, component: Component) -> str:
        """The namespace of most of its passes; empty if it has none."""
        return most_common(found.namespace for found in self._generated_first(component)) or ""

    def header(self, component: Component) -> str | None:
        """The file that declares its factories."""
        return most_common(found.header for found in self._generated_first(component))

    def tablegen_file(self, component: Component) -> str | None:
        """The file that holds most of its records."""
        return most_common(found.definition.path for found in self.in_component(component) if not found.hand_written)

    def _generated_first(self, component: Component) -> list[Pass]:
        passes = self.in_component(component)
        return [found for found in passes if not found.hand_written] or passes

    @cached_property
    def _by_factory(self) -> dict[str, Pass]:
        by_any = {factory: found for found in self.all for factory in found.factories}
        return by_any | {found.factory: found for found in self.all if found.factory}


@query_of(Files(CODE_SUFFIXES))
def pass_index(project: Project) -> PassIndex:
    return PassIndex(_read_passes(project), components(project), project.profile)


@query_of(Files(CODE_SUFFIXES), stored=True)
def _read_passes(project: Project) -> list[Pass]:
    if uses_lists(project):
        return [_struct_pass(found, components(project)) for found in pass_structs(project)]
    return _matched(project)


@query
def _pass_code(project: Project) -> dict[str, PassCode]:
    sources = Files(tuple(suffix for suffix in CODE_SUFFIXES if suffix != ".td"))
    return {path: facts for path, facts in file_index(project, read_pass_code, sources).items() if facts}


@query_of(Answer(_pass_code), Files((".td", *HEADER_SUFFIXES)), LISTING)
def _matched(project: Project) -> list[Pass]:
    matcher = _Matcher(project, pass_records(project), _pass_code(project))
    return [*map(matcher.generated, pass_records(project)), *matcher.hand_written()]


def _struct_pass(found: LocatedStruct, directory: Components) -> Pass:
    struct = found.struct
    summary, description = (*_SENTENCE_END.split(struct.comment, 1), "")[:2]
    return Pass(
        name=struct.name,
        flag=found.own_name,
        component=directory.of(found.source or found.path),
        definition=Location(found.path, struct.line),
        span=struct.span,
        source=found.source,
        header=found.path,
        namespace=struct.namespace,
        class_name=struct.name,
        factory="",
        factories=(f"{struct.namespace}::{struct.name}".lstrip(":"),),
        anchor=found.runs_on,
        on_interface=False,
        options=struct.fields,
        dependent_dialects=(),
        summary=" ".join(summary.split()),
        description=description,
        hand_written=True,
    )


class _Matcher:
    """Finds the C++ of each record. Def names repeat across files, so each use is matched with the nearest def."""

    def __init__(self, project: Project, records: list[PassRecord], code: dict[str, PassCode]) -> None:
        self._project = project
        self._code = code
        self._component_of = components(project).of
        self._defining: dict[str, list[str]] = defaultdict(list)
        for record in records:
            self._defining[record.name.upper()].append(record.definition.path)
        self._files_by_ending: dict[str, list[str]] = defaultdict(list)
        for file in sorted({record.definition.path for record in records}):
            for ending in _endings(file):
                self._files_by_ending[ending].append(file)
        self._sources: dict[tuple[str, str], tuple[str, str]] = {}
        self._classes: dict[tuple[str, str], tuple[str, str, str]] = {}
        self._headers: dict[str, tuple[str, str]] = {}
        self._own_headers: dict[tuple[str, str], tuple[str, str]] = {}
        for path, facts in code.items():
            self._note(path, facts)

    def generated(self, record: PassRecord) -> Pass:
        file = record.definition.path
        key = (file, record.name.upper())
        class_file, class_namespace, class_name = self._classes.get(key, (None, "", ""))
        source, source_namespace = self._sources.get(key, (None, ""))
        header, header_namespace = self._own_headers.get(key) or self._headers.get(file) or (None, "")
        header = self._factory_header(record, header or self._header_beside(file))
        source = class_file or source
        namespace = source_namespace or header_namespace or class_namespace
        namespace = namespace if key in self._sources else namespace or _factory(record, "").rpartition("::")[0]
        factory = _factory(record, namespace)
        return Pass(
            **record._asdict(),
            component=self._component_of(source or file),
            source=source,
            header=header,
            namespace=namespace,
            class_name=class_name,
            factory=factory,
            factories=tuple(dict.fromkeys(filter(None, (factory, *self._factories(source, class_name))))),
        )

    def hand_written(self) -> Iterator[Pass]:
        tests = self._project.profile.table(PipelineConventions).tests
        for path, facts in self._code.items():
            if any(fnmatchcase(path, pattern) for pattern in tests):
                continue
            for found in facts.classes:
                if found.hand_written:
                    source = self._source_beside(path)
                    factories = self._factories(path, found.name) or self._factories(source, found.name)
                    written = found.hand_written._asdict()
                    definition = Location(path, written.pop("line"))
                    yield Pass(
                        **written,
                        name=found.name,
                        component=self._component_of(path),
                        definition=definition,
                        source=source,
                        header=self._header_beside(path),
                        namespace=found.namespace,
                        class_name=found.name,
                        factory=factories[0] if factories else "",
                        factories=factories,
                        hand_written=True,
                    )

    def _note(self, path: str, facts: PassCode) -> None:
        defined_here: dict[str, str] = {}
        for section in facts.sections:
            for macro in section.macros:
                name = macro.removeprefix(definition_macro(""))
                if name in self._defining:
                    defined_here[name] = file = self._nearest(self._defining[name], path, section)
                    self._sources.setdefault((file, name), (path, section.namespace))
                elif macro.startswith(DECLARE_ALL) and path.endswith((".h", ".hpp")):
                    self._note_header(path, macro, section)
        for found in facts.classes:
            for name in map(str.upper, found.generated_bases):
                if name in defined_here:
                    self._classes[defined_here[name], name] = (path, found.namespace, found.name)
                elif name in self._defining:  # the macro is in a shared header, as it was in PassDetail.h
                    key = (self._nearest(self._defining[name], path, None), name)
                    self._classes.setdefault(key, (path, found.namespace, found.name))

    def _note_header(self, path: str, macro: str, section: GeneratedSection) -> None:
        candidates = self._generating(section)
        if defining := self._defining.get(name := macro.removeprefix(f"{DECLARE_ALL}_")):
            candidates = [file for file in defining if file in candidates]
        file = self._nearest(candidates, path, section) if candidates else ""
        if file and defining:
            if (file, name) not in self._own_headers or REGISTER_ALL not in self._macros_of(path):
                self._own_headers[file, name] = (path, section.namespace)
        elif file and macro == DECLARE_ALL and (file not in self._headers or _stem(path) == _stem(file)):
            self._headers[file] = (path, section.namespace)

    def _macros_of(self, path: str) -> set[str]:
        return {macro for section in self._code[path].sections for macro in section.macros}

    def _factory_header(self, record: PassRecord, usual: str | None) -> str | None:
        """The header that declares a factory which is written by hand."""
        name = record.factory_name
        if not record.constructor or (usual and f" {name} ".encode() in words_of(self._project, [usual])[usual]):
            return usual
        headers = [path for path in files_mentioning(self._project, name) if path.endswith(HEADER_SUFFIXES)]
        declaring = [
            p for p, found in outlines(self._project, headers).items() if name in map(_NAME, found.declarations)
        ]
        return max(
            declaring, key=lambda path: len(posixpath.commonprefix([path, record.definition.path])), default=usual
        )

    def _nearest(self, files: list[str], user: str, section: GeneratedSection | None) -> str:
        generating = self._generating(section) if section and len(files) > 1 else ()
        if section and (included := [file for file in files if file in generating]):
            files = [file for file in included if _stem(section.spelled) == _stem(file)] or included

        def closeness(file: str) -> int:
            return len(posixpath.commonprefix([f"{self._component_of(file).directory}/", user]))

        return files[0] if len(files) == 1 else max(files, key=closeness)

    def _generating(self, section: GeneratedSection) -> list[str]:
        """The TableGen files whose output the section's include may be."""
        return self._files_by_ending.get(posixpath.dirname(f"/{section.spelled}").rstrip("/"), [])

    def _factories(self, source: str | None, class_name: str) -> tuple[str, ...]:
        made = self._code[source].factories if source in self._code else ()
        return tuple(dict.fromkeys(function for function, made_class in made if made_class == class_name))

    def _header_beside(self, path: str) -> str | None:
        header = f"{posixpath.splitext(path)[0]}.h"
        return header if header in self._project else None

    def _source_beside(self, path: str) -> str:
        source = f"{posixpath.splitext(path)[0]}.cpp"
        return source if source in self._project else path


def _endings(file: str) -> list[str]:
    """Lists the endings of a file's directory. For `a/b/Passes.td` they are `/a/b`, `/b` and the empty one."""
    parts = file.split("/")[:-1]
    return ["".join(f"/{part}" for part in parts[start:]) for start in range(len(parts) + 1)]


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _factory(record: PassRecord, namespace: str) -> str:
    if not record.constructor:
        return f"{namespace}::create{record.name}".lstrip(":")
    called = _CALLED.match(record.constructor)
    if not called or called[1].startswith("std::"):
        return ""
    outer, written = namespace.split("::") if namespace else [], called[1].split("::")
    if record.constructor.startswith("::"):
        return called[1]
    if written[0] in outer:
        return "::".join([*outer[: outer.index(written[0])], *written])
    return "::".join([*outer, *written]) if len(written) == 1 else called[1]


def _names(found: Pass) -> list[str]:
    short = found.name.removesuffix("Pass")
    return [name for name in (found.flag, short, f"{short}Pass") if name]


def _own_name(component: Component) -> str:
    return posixpath.basename(component.topic)
