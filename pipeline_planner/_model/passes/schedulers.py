"""Which files schedule a pass, told from its factory's name alone.

This is a quick answer for every pass at once. It errs towards too many files where two factories share a name;
`_pipelines.sites` gives the exact calls of one pass.
"""

from collections import defaultdict

from pipeline_planner._base.locations import Location
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.sources import CPP_FILES
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._syntax.cpp.passes.mentions import read_pass_makers


def schedulers(project: Project, pass_: Pass) -> list[Location]:
    """The first place in each file, other than a test, that adds the pass to a pipeline."""
    names = {name.rpartition("::")[2] for name in (*pass_.factories, pass_.class_name)}
    return sorted(place for name in names for place in _places_by_name(project).get(name, ()))


def scheduling_components(project: Project, pass_: Pass) -> set[Component]:
    return {components(project).of(place.path) for place in schedulers(project, pass_)}


def is_test_pass(pass_: Pass) -> bool:
    """Whether the pass exists only for lit tests to call."""
    return "test" in pass_.flag.split("-") or pass_.name.startswith("Test")


@query_of(Files(CPP_SUFFIXES))
def _places_by_name(project: Project) -> dict[str, list[Location]]:
    places = defaultdict(list)
    for path, makers in file_index(project, read_pass_makers, CPP_FILES).items():
        if makers and not components(project).is_test(path):
            for name, line in makers:
                places[name].append(Location(path, line))
    return dict(places)
