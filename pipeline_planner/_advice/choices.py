"""Why no command removes a layering finding, and what a person can do about it."""

from typing import NamedTuple

from pipeline_planner._advice.crossings import is_about_dep, symbols_behind, uses_behind
from pipeline_planner._advice.helper_moves import group_to_move_down
from pipeline_planner._advice.pass_moves import needs_of_pass
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import components
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.recovery.helper_groups import Immovable
from pipeline_planner._rules.finding import Finding


class Choices(NamedTuple):
    obstacle: str
    choices: tuple[str, ...]


def choices_for(project: Project, finding: Finding) -> Choices:
    found = _for_dep(project, finding) if is_about_dep(finding) else _for_include(project, *finding.identity)
    comment = "//" if finding.path.endswith((*CPP_SUFFIXES, ".td")) else "#"
    return found._replace(choices=(*found.choices, f"Accept it: `{comment} planner: allow(layering) REASON`."))


def _for_dep(project: Project, finding: Finding) -> Choices:
    if not finding.serves:
        obstacle = "No file includes its headers, but the target may need it through other headers, or to link."
        return Choices(obstacle, ("Delete the dep and build.",))
    files = listed(project.profile.short(path) for path, _ in finding.serves)
    return Choices(f"The includes of {files} need it.", ("Remove those first: each has a finding of its own.",))


def _for_include(project: Project, path: str, header: str) -> Choices:
    if not path.endswith(CPP_SUFFIXES):
        return Choices("No command moves TableGen records.", ("Move the records that both use to a file below both.",))
    behind, there = symbols_behind(project, path, header), components(project).of(header)
    if not behind:
        obstacle = "The file names nothing from there, but generated code or code under an #if may."
        return Choices(obstacle, ("Delete the include and build every configuration.",))
    names = listed(symbol.name for symbol in behind)
    owners = listed(use.owner.name for use in uses_behind(project, path, header) if use.owner and use.owner.name)
    move_up = f"Move {owners or 'the code that uses it'} to a library that may depend on {there}."
    if passes := [found for symbol in behind if (found := pass_index(project).by_factory(symbol.qualified))]:
        hook = f"Take a callback that adds {listed(p.name for p in passes)}, from a caller that may depend on {there}."
        return Choices(_why_passes_stay(project, path, passes), (hook, move_up))
    try:
        group = group_to_move_down(project, path, behind)
    except Immovable as error:
        obstacle = str(error)
    else:
        needs = listed(sorted({components(project).of(need).name for need in group.needs}))
        obstacle = f"No place that all their users may reach can have {listed(e.name for e in group.public)}"
        obstacle += f" with {needs}, which that code needs." if needs else "."
    if all(symbol.kind == "function" for symbol in behind):
        return Choices(obstacle, (f"Pass in what {names} computes, as an argument, option or attribute.", move_up))
    return Choices(obstacle, (f"Reach {names} through an interface, which {there} implements.", move_up))


def _why_passes_stay(project: Project, user: str, passes: list[Pass]) -> str:
    for found in passes:
        if blocked := [
            symbol.name for symbol in needs_of_pass(project, found) if forbidden(project, user, symbol.path)
        ]:
            return f"{found.name} cannot move within reach, since it needs {listed(blocked)}."
    return f"No component within reach can hold {listed(found.name for found in passes)}."
