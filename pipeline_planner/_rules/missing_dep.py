"""`missing-dep`: an include of a header whose target is not among the deps."""

from collections.abc import Iterator, Sequence

from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.needs import DepNeed, available_to, best_provider, compilers_of, needs_of_target
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import BUILD_GRAPH, BuildGraph, build_graph
from pipeline_planner._model.cpp.includes import INCLUDES
from pipeline_planner._model.project import Project
from pipeline_planner._rules.build_scope import touched_code_targets
from pipeline_planner._rules.finding import Evidence, Finding, Severity
from pipeline_planner._rules.scope import Scope, stored_for_whole_tree


@stored_for_whole_tree(*INCLUDES, *BUILD_GRAPH)
def find(project: Project, scope: Scope) -> Iterator[Finding]:
    graph = build_graph(project)
    for target in touched_code_targets(graph, scope, with_dependents=True):
        available = available_to(graph, [target])
        for need in needs_of_target(project, target, target.files):
            if any(provider.label in available for provider in need.providers):
                continue
            owners = compilers_of(graph, need.path, target)
            if owners[0] is target and (severity := _severity(graph, need, owners)):
                yield _finding(project, need, target, severity)


def _severity(graph: BuildGraph, need: DepNeed, owners: Sequence[Target]) -> Severity | None:
    """Returns the severity of a missing dep, or None if some target that lists the file has the dep."""
    providers = {provider.label for provider in need.providers}
    if not providers.isdisjoint(available_to(graph, owners)) or not all(owner.complete for owner in owners):
        return None
    indirect = not providers.isdisjoint(graph.reached(owner.label for owner in owners))
    compiled = any(owner.sources for owner in owners)
    if owners[0].is_cmake:
        # CMake finds every header, and a static build links whatever any part of the program asks for.
        linked = [provider.label for provider in need.providers if provider.sources]
        avoidable = linked and owners[0].label not in graph.reached(linked)
        return "note" if avoidable and need.path in owners[0].sources and not indirect else None
    # Bazel checks a header's includes only while it compiles a source of the same target.
    rejected = compiled and (graph.package_with(owners[0]).checks_layering or not indirect)
    return "error" if rejected and not need.include.conditional else "warning"


def _finding(project: Project, need: DepNeed, user: Target, severity: Severity) -> Finding:
    provider = best_provider(build_graph(project), need, user)
    user_name, provider_name = short_name(project, user.label), short_name(project, provider.label)
    return Finding(
        "missing-dep",
        severity,
        need.path,
        need.include.line,
        need.include.spelled,
        f"This header belongs to {provider_name}, which is not a dep of {user_name}.",
        (
            Evidence(user.build_file, user.line, f"{user_name} lists {need.path.rpartition('/')[2]}"),
            Evidence(provider.build_file, provider.line, f"{provider_name} provides the header"),
        ),
        identity=(need.path, need.header),
    )
