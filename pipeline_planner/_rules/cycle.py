"""`cycle`: build targets that depend on each other."""

from collections.abc import Iterator

from pipeline_planner._base.graphs import cyclic_groups
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.needs import needs_of
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import BuildGraph, build_graph
from pipeline_planner._model.file_kinds import BUILD_INPUTS
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    """One finding for each group of targets that all reach each other, with a shortest cycle through it."""
    if not scope.touches(*BUILD_INPUTS):
        return
    graph = build_graph(project)
    targets = graph.targets
    edges = {label: [dep.label for dep in target.deps if dep.label in targets] for label, target in targets.items()}
    for group in cyclic_groups(edges):
        chain = _likeliest_cycle(project, graph, group, scope)
        target, dep = chain[0]
        names = " -> ".join(short_name(project, label) for label in (target.label, *(d.label for _, d in chain)))
        # CMake lets static libraries depend on each other; only a build with shared libraries fails.
        tolerated = all(graph.targets[label].is_cmake for label in group)
        yield Finding(
            "cycle",
            "warning" if tolerated else "error",
            target.build_file,
            dep.line,
            dep.written,
            f"These targets depend on each other: {names}.",
            tuple(evidence for hop in chain for evidence in _evidence(project, *hop)),
            identity=tuple(sorted(group)),
        )


def _likeliest_cycle(project: Project, graph: BuildGraph, group: set[str], scope: Scope) -> list[tuple[Target, Dep]]:
    """The cycle starts at the dep that is most likely the mistake: a new one, a forbidden one, the least used one."""
    earlier = build_graph(project.base).targets if project.base else {}

    def rank(edge: tuple[Target, Dep]) -> tuple[bool, bool, bool, int, str, int]:
        target, dep = edge
        old = target.label in earlier and any(other.label == dep.label for other in earlier[target.label].deps)
        allowed = not forbidden(project, target.directory, graph.targets[dep.label].directory, as_dep=True)
        return old, not scope.covers(target.build_file), allowed, len(_uses(project, *edge)), target.label, dep.line

    edges = [(graph.targets[label], dep) for label in group for dep in graph.targets[label].deps if dep.label in group]
    target, dep = min(edges, key=rank)
    back = [] if dep.label == target.label else graph.path_between(dep.label, target.label) or []
    return [(target, dep), *back]


def _evidence(project: Project, target: Target, dep: Dep) -> Iterator[Evidence]:
    text = f"{short_name(project, target.label)} depends on {short_name(project, dep.label)}"
    yield Evidence(target.build_file, dep.line, text)
    yield from _uses(project, target, dep)[:1]


def _uses(project: Project, target: Target, dep: Dep) -> list[Evidence]:
    return [
        Evidence(need.path, need.include.line, f"includes {need.include.spelled}")
        for need in needs_of(project, target.files)
        if any(provider.label == dep.label for provider in need.providers)
    ]
