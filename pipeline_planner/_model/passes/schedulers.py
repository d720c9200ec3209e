"""Which files schedule a pass, told from its factory's name alone.

This is a quick answer for every pass at once. It errs towards too many files where two factories share a name;
`_pipelines.sites` gives the exact calls of one pass.
"""

from collections.abc import Mapping

from pipeline_planner._base.locations import Location
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.sources import CPP_FILES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, inverted
from pipeline_planner._syntax.cpp.passes.mentions import read_pass_makers


def schedulers(project: Project, pass_: Pass) -> list[Location]:
    """The first place in each file, other than a test, that adds the pass to a pipeline."""
    names = {name.rpartition("::")[2] for name in (*pass_.factories, pass_.class_name)}
    places, is_test = inverted(project, pass_makers, _by_name), components(project).is_test
    return sorted(place for name in names for place in places.get(name, ()) if not is_test(place.path))


def scheduling_components(project: Project, pass_: Pass) -> set[Component]:
    return {components(project).of(place.path) for place in schedulers(project, pass_)}


def is_test_pass(pass_: Pass) -> bool:
    """Whether the pass exists only for lit tests to call."""
    return "test" in pass_.flag.split("-") or pass_.name.startswith("Test")


def pass_makers(project: Project) -> Mapping[str, tuple[tuple[str, int], ...]]:
    """The factories and classes with which each file adds passes."""
    return file_index(project, read_pass_makers, CPP_FILES)


def _by_name(path: str, makers: tuple[tuple[str, int], ...]) -> list[tuple[str, Location]]:
    return [(name, Location(path, line)) for name, line in makers]
