"""Tells which functions make passes or lists of them, and which run them."""

import re
from collections.abc import Iterator
from functools import cached_property

from pipeline_planner._base.locations import encode
from pipeline_planner._model.passes.structs import pass_shape
from pipeline_planner._pipelines.catalog import Catalog, KnownPass
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._profiles.lists import ListConvention
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, walk

_SEQUENCES = ("vector", "array", "deque", "list", "initializer_list")


class ListFunctions:
    def __init__(self, definitions: DefinitionIndex, catalog: Catalog) -> None:
        self.convention = definitions.project.profile.table(ListConvention)
        self._definitions = definitions
        self._catalog = catalog

    @cached_property
    def files(self) -> list[str]:
        """The files that may make a list or run a pass."""
        names = self.convention
        signs = [rf"{re.escape(names.pass_type)}\s*[>,]", rf"\}}\s*\.{re.escape(names.apply_method)}\("]
        pattern = "|".join([*signs, *map(re.escape, names.running_calls)])
        paths = (path for path in self._definitions.scans if not self._definitions.is_test(path))
        return [path for path, has in self._definitions.project.facts_of(_read_sign, paths, pattern).items() if has]

    def pipelines_in(self, path: str) -> Iterator[Pipeline]:
        for found in self._definitions.in_file(path):
            definition = found.definition
            if definition.kind != "function" or not definition.value:
                continue
            is_builder = self.is_list(definition.type, found.place) and not self._only_forwards(found)
            is_runner = found in self._runners(path)
            if is_builder or (
                is_runner and (self.is_apply(found) or self._runs_directly(self._definitions.body(found)))
            ):
                owners = self._definitions.lookup(f"::{definition.scope}", found.place)
                is_method = self.pass_of(found) or any(owner.definition.kind == "struct" for owner in owners)
                name = f"{last_name(definition.scope)}::{definition.name}" if is_method else definition.name
                yield Pipeline(
                    name, "builder" if is_builder else "runtime", definition.qualified, found.location, definition.start
                )

    def is_list(self, written: BodyNode, place: LookupContext) -> bool:
        """Whether a type is a sequence of passes."""
        if last_name(written.text) not in _SEQUENCES and written.kind == "name":
            own = self._definitions.lookup(written.text, place)
            written = next((each.definition.type for each in own if each.definition.kind == "alias"), written)
        element = last_name(written.children[0].text) if written.children else ""
        return last_name(written.text) in _SEQUENCES and element == self.convention.pass_type

    def pass_of(self, method: Found) -> KnownPass | None:
        """The pass that a method belongs to."""
        scope = method.definition.scope
        return dict(self._catalog.named(last_name(scope))).get(scope)

    def is_apply(self, function: Found) -> bool:
        return pass_shape(self.convention).is_apply(function.definition) and self.pass_of(function) is not None

    def matters(self, function: Found) -> bool:
        """Whether a function makes a pass, makes or takes a list, or runs one."""
        made, place = function.definition.type, function.place
        types = (made, *(parameter.children[0] for parameter in function.definition.members))
        makes_pass = last_name(made.text) == self.convention.pass_type or self._catalog.in_tree(made.text, place)
        return function.definition.kind == "function" and bool(
            makes_pass or any(self.is_list(each, place) for each in types) or function in self._runners(function.path)
        )

    def may_matter(self, name: str, path: str) -> bool:
        """Whether a function of this name is worth looking up from `path`, which parses the files that declare it."""
        others = [other for other, _ in self._definitions.files_declaring(name)]
        self._definitions.queries |= {("file", other) for other in others}
        return name in self._definitions.of_file(path).by_name or any(other in self.files for other in others)

    def runs_passes(self, code: BodyNode, path: str) -> bool:
        """Whether code of the file `path` runs a pass, itself or through that file's functions."""
        names = {found.definition.name for found in self._runners(path)} - {self.convention.apply_method}
        return self._runs_directly(code) or not names.isdisjoint(_words(code))

    def _runners(self, path: str) -> list[Found]:
        self._definitions.queries.add(("file", path))
        if path not in self.files:
            return []
        return self._definitions.remembered(("runners", path), lambda: self._find_runners(path))

    def _find_runners(self, path: str) -> list[Found]:
        """Leaves out the running calls themselves, whose behaviour is built in."""
        bodies = {
            found: self._definitions.body(found)
            for found in self._definitions.in_file(path)
            if found.definition.kind == "function" and found.definition.name not in self.convention.running_calls
        }
        words = {found: _words(body) - {self.convention.apply_method} for found, body in bodies.items()}
        runners = [found for found, body in bodies.items() if self._runs_directly(body)]
        for runner in runners:
            runners += [found for found in bodies if runner.definition.name in words[found] and found not in runners]
        return runners

    def _runs_directly(self, code: BodyNode) -> bool:
        chains = (node.children for node in walk(code) if node.kind == "chain")
        applied = (made.children[0] for made, link, *_ in chains if made.kind == "chain" and self.is_applying(link))
        return not _words(code).isdisjoint(self.convention.running_calls) or any(
            self._catalog.named(last_name(head.text)) for head in applied
        )

    def is_applying(self, link: BodyNode) -> bool:
        return link.kind == "method" and link.text == self.convention.apply_method

    def _only_forwards(self, function: Found) -> bool:
        """Whether a function returns what another object's method of the same name does, as an interface's does."""
        body = self._definitions.body(function)
        return any(node.kind == "method" and node.text == function.definition.name for node in walk(body))


def _words(code: BodyNode) -> set[str]:
    return {last_name(node.text) for node in walk(code) if node.kind in ("name", "method")}


def _read_sign(data: bytes, pattern: str) -> bool:
    return re.search(encode(pattern), data) is not None
