"""Which of upstream's passes the tree's tools register, and so take in a textual pipeline."""

import re

from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.catalog import upstream_table
from pipeline_planner._pipelines.definition_index import definition_index
from pipeline_planner._profiles.experiments import Experiments
from pipeline_planner._syntax.cpp.bodies.name_scan import read_registration_calls
from pipeline_planner._syntax.cpp.bodies.nodes import last_name

_EVERYTHING = "registerAllPasses"


def is_registered(project: Project, flag: str, factory: str) -> bool | None:
    """Whether the tree calls the function that registers an upstream pass, or its group. None when that group is not
    known, or the tree registers none of upstream's in a way that is recognised."""
    table, calls = upstream_table(), _upstream_calls(project)
    factories = [factory, *(name for name, own in (table["passes"] | table["registers"]).items() if own == flag)]
    if _EVERYTHING in calls or {_stem(name) for name in factories} & {_stem(call) for call in calls}:
        return True
    groups = {name: flags for name, flags in table["registrations"].items() if _is_called(name, calls)}
    if any(flag in flags for flags in groups.values()):
        return True
    is_recognised = groups or {_stem(name) for name in table["passes"]} & {_stem(call) for call in calls}
    return False if is_recognised and any(flag in flags for flags in table["registrations"].values()) else None


def _is_called(function: str, calls: frozenset[str]) -> bool:
    """A call may leave out the namespace that it stands in."""
    return function in calls or last_name(function) in calls


def _stem(function: str) -> str:
    """What `createFooPass` and `registerFoo` share."""
    return re.sub("^(?:create|register)|Pass$", "", last_name(function))


@query
def _upstream_calls(project: Project) -> frozenset[str]:
    definitions = definition_index(project)
    tools = tuple(f"{directory}/" for directory in project.profile.table(Experiments).tool_directories)
    paths = (path for path in project.source.paths if project.is_modelled(path) or path.startswith(tools))
    sources = (path for path in paths if path.endswith(CPP_SUFFIXES) and not definitions.is_test(path))
    calls = {call for found in project.facts_of(read_registration_calls, sources).values() for call in found}
    own = {call for call in calls if "::" not in call and definitions.files_declaring(call)}
    return frozenset(call.removeprefix("mlir::") for call in calls - own)
