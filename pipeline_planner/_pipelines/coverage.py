"""Accounts for every place in the tree that adds a pass, so that none is dropped silently."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Lines, Location
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.evaluator.adding import add_methods
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Gap
from pipeline_planner._syntax.cpp.bodies.nodes import last_name
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

Status = Literal["understood", "llvm", "test", "nest", "silent", "not-understood"]


class AddingPlace(NamedTuple):
    """A place in the code that adds a pass, and its status. `llvm`: one of LLVM's own pass managers. `nest`: inside a
    nest class, whose behaviour is built in. `silent`: in the definition of a macro that adds nothing in an ordinary
    build, or under `#if 0`."""

    location: Location
    status: Status
    reason: str = ""


def adding_places(project: Project) -> list[AddingPlace]:
    """Lists each place that adds a pass. The places are found in the text, apart from the parser, and matched with
    those that evaluations ran."""
    index = pipelines(project)
    evaluations = index.everything()
    ran = {(path, offset): is_foreign for each in evaluations for path, offset, is_foreign in each.places}
    gaps = {gap.location: gap for each in evaluations for gap in each.gaps}
    return [
        place for path in index.definitions.builder_files for place in _places_in(index.definitions, path, ran, gaps)
    ]


def _places_in(
    definitions: DefinitionIndex, path: str, ran: dict[tuple[str, int], bool], gaps: dict[Location, Gap]
) -> Iterator[AddingPlace]:
    data = definitions.project.read(path)
    code, lines = blank_comments_and_strings(data), Lines(data)
    names = "|".join(map(re.escape, add_methods(definitions.conventions))).encode()
    exempt = list(_exempt_ranges(definitions, path))
    for call in re.finditer(rb"(?:\.|->)\s*+(?:template\s++)?(%s)\s*+[<(]" % names, code):
        location = Location(path, lines.at(call.start(1)))
        if definitions.is_test(path):
            yield AddingPlace(location, "test")
        elif status := next((status for start, end, status in exempt if start <= call.start() < end), None):
            yield AddingPlace(location, status)
        elif location in gaps:
            yield AddingPlace(location, "not-understood", gaps[location].message)
        elif (path, call.start()) in ran:
            yield AddingPlace(location, "llvm" if ran[path, call.start()] else "understood")
        else:
            yield AddingPlace(location, "not-understood", "a pass is added here, in code that no evaluation reached")


def _exempt_ranges(definitions: DefinitionIndex, path: str) -> Iterator[tuple[int, int, Status]]:
    scan = definitions.project.facts(read_directives, path)
    yield from ((*each.span, "silent") for each in scan.defines if each.name in definitions.conventions.silent_calls)
    yield from ((branch.start, branch.end, "silent") for branch in scan.conditionals if branch.is_dead)
    for _, definition in definitions.in_file(path):
        if definition.value and last_name(definition.scope) in definitions.conventions.nests:
            yield definition.start, definition.value.end, "nest"
