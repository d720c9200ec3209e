"""What lies behind each layering finding, and the refactorings that might remove it."""

from collections.abc import Iterator

from pipeline_planner._advice.candidate import Candidate
from pipeline_planner._advice.helper_moves import moves_down, moves_up
from pipeline_planner._advice.pass_moves import moves_within_reach
from pipeline_planner._model.build.dep_uses import DepUses
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.declared import Symbol, declared_in
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.symbols import NameUse, names_from
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, GENERATED_SUFFIX
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.layering.reach import needed_symbols
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.names import MACRO_PREFIX
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._refactor.requests.drop_dep import DropDep
from pipeline_planner._refactor.requests.drop_include import DropInclude
from pipeline_planner._rules.finding import Finding


def is_about_dep(finding: Finding) -> bool:
    return finding.identity[0].startswith("//")


def symbols_behind(project: Project, path: str, header: str) -> list[Symbol]:
    """The names, from layers that are forbidden to a file, that it has through one include, in order of first use."""
    needed = (symbol for use in uses_behind(project, path, header) for symbol in needed_symbols(project, use))
    return list({symbol.qualified: symbol for symbol in needed}.values())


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
        if _can_be_dropped(project, path, header):
            why = f"The include of {short(header)} is forbidden, and the code does not need it."
            yield Candidate(DropInclude(short(header), (short(path),)), why)
    elif any(passes):
        moved = sorted({found.label: found for found in passes if found}.items())
        options = {f"{found.namespace}::{found.name}Options" for _, found in moved}
        if all(found or symbol.qualified in options for found, symbol in zip(passes, behind, strict=True)):
            yield from moves_within_reach(project, path, [found for _, found in moved])
    else:
        yield from moves_down(project, path, behind)
        yield from moves_up(project, uses_behind(project, path, header))


def _can_be_dropped(project: Project, path: str, header: str) -> bool:
    """For an include whose names the file does not use. Code under an `#if`, or generated code, may."""
    includes = include_graph(project).of(path)
    if any(include.conditional for include in includes if include.header == header):
        return False
    generated = [include for include in includes if include.spelled.endswith(GENERATED_SUFFIX)]
    if all(any(macro.startswith(MACRO_PREFIX) for macro in include.macros) for include in generated):
        return True
    from pipeline_planner._refactor.reconcile.cpp.generated_uses import generated_words

    words = generated_words(project, path)
    return not any(symbol.name in words for symbol in declared_in(project, [header])[header].symbols)


@query
def uses_behind(project: Project, path: str, header: str) -> list[NameUse]:
    uses = names_from(project, path, header) if path.endswith(CPP_SUFFIXES) else []
    return [use for use in uses if any(forbidden(project, path, s.path) for s in needed_symbols(project, use))]


def _for_dep(project: Project, label: str, dep: str) -> list[Candidate]:
    graph = build_graph(project)
    if dep not in graph.targets or DepUses(project, graph.targets[label]).may_need(graph.targets[dep]):
        return []
    why = f"The dep on {short_name(project, dep)} is forbidden, and a leftover: no file includes its headers."
    return [Candidate(DropDep(short_name(project, dep), (short_name(project, label),)), why)]
