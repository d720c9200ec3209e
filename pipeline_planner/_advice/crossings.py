"""What lies behind each layering finding, and the refactorings that might remove it."""

from collections.abc import Iterator

from pipeline_planner._advice.candidate import Candidate, DropDep, DropInclude
from pipeline_planner._advice.helper_moves import helper_moves
from pipeline_planner._advice.pass_moves import moves_within_reach
from pipeline_planner._advice.reach import needed_symbols
from pipeline_planner._model.declared import Symbol
from pipeline_planner._model.dep_uses import DepUses
from pipeline_planner._model.labels import short_name
from pipeline_planner._model.layers import forbidden
from pipeline_planner._model.passes import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import CPP_SUFFIXES
from pipeline_planner._model.symbols import names_from
from pipeline_planner._model.targets import build_graph
from pipeline_planner._rules.finding import Finding


def is_about_dep(finding: Finding) -> bool:
    return finding.identity[0].startswith("//")


def symbols_behind(project: Project, path: str, header: str) -> list[Symbol]:
    """The names, from layers that are forbidden to a file, that it has through one include, in order of first use."""

    def find() -> list[Symbol]:
        uses = names_from(project, path, header) if path.endswith(CPP_SUFFIXES) else []
        needed = (symbol for use in uses for symbol in needed_symbols(project, use))
        return list({symbol.qualified: symbol for symbol in needed if forbidden(project, path, symbol.path)}.values())

    return project.memo((symbols_behind, path, header), find)


def candidates_for(project: Project, finding: Finding) -> Iterator[Candidate]:
    """Likeliest first. A dep that includes need has none of its own: it goes with the last of them."""
    if not is_about_dep(finding):
        return _for_include(project, *finding.identity)
    return iter(() if finding.serves else _for_dep(project, *finding.identity))


def _for_include(project: Project, path: str, header: str) -> Iterator[Candidate]:
    if not path.endswith(CPP_SUFFIXES):
        return
    behind, short = symbols_behind(project, path, header), project.profile.short
    passes = [pass_index(project).by_factory(symbol.qualified) for symbol in behind]
    if not behind:
        why = f"No name that the layer rules forbid is had through this include of {short(header)}."
        yield Candidate(DropInclude(short(header), (short(path),)), why)
    elif any(passes):
        moved = sorted({found.label: found for found in passes if found}.items())
        options = {f"{found.namespace}::{found.name}Options" for _, found in moved}
        if all(found or symbol.qualified in options for found, symbol in zip(passes, behind, strict=True)):
            yield from moves_within_reach(project, path, [found for _, found in moved])
    else:
        yield from helper_moves(project, path, sorted(behind, key=lambda symbol: (symbol.path, symbol.offset)))


def _for_dep(project: Project, label: str, dep: str) -> list[Candidate]:
    graph = build_graph(project)
    if dep not in graph.targets or DepUses(project, graph.targets[label]).may_need(graph.targets[dep]):
        return []
    why = "No file of the target includes a header of this dep, so it is a leftover."
    return [Candidate(DropDep(short_name(project, dep), (short_name(project, label),)), why)]
