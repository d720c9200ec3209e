"""`unused-dep`: a dep on a library that nothing in the target needs."""

from collections.abc import Iterator

from pipeline_planner._model.build.dep_uses import DepUses, behind_alias
from pipeline_planner._model.build.kept_deps import why_kept
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.needs import available_to
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import BUILD_GRAPH, build_graph
from pipeline_planner._model.cpp.includes import INCLUDES
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.inputs import Answer
from pipeline_planner._model.upstream.overlay import overlay_version
from pipeline_planner._rules.build_scope import touched_code_targets
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.scope import Scope, stored_for_whole_tree


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    for label, dep, how in _not_included(project, scope):
        if not why_kept(project, target := build_graph(project).targets[label], dep):
            yield Finding(
                "unused-dep",
                "warning",
                target.build_file,
                dep.line,
                dep.written,
                f"No file of {short_name(project, label)} includes a header of {short_name(project, dep.label)}{how}",
                identity=(label, dep.label),
            )


@stored_for_whole_tree(*INCLUDES, *BUILD_GRAPH, Answer(overlay_version))
def _not_included(project: Project, scope: Scope) -> Iterator[tuple[str, Dep, str]]:
    for target in touched_code_targets(build_graph(project), scope, with_dependents=False):
        # A target without sources is there to pass its deps on.
        if target.sources and all(path in project for path in target.sources):
            uses = DepUses(project, target)
            found = ((target.label, dep, _how_unused(project, uses, target, dep)) for dep in target.deps)
            yield from (each for each in found if each[2])


def _how_unused(project: Project, uses: DepUses, target: Target, dep: Dep) -> str:
    """The end of the finding's message; empty if the dep may be needed."""
    graph = build_graph(project)
    library = graph.targets.get(dep.label)
    if library is None:
        # Only Bazel's layering check makes a target name every outside library that it needs.
        is_checked = dep.label.startswith("@") and graph.package_with(target).checks_layering
        return "." if is_checked and not uses.may_need_outside(dep.label) else ""
    actual = behind_alias(graph, library)
    is_in_tree = not actual or available_to(graph, [library]) <= graph.targets.keys()
    has_headers = all(_has_headers(project, each) for each in actual or [library])
    is_unused = is_in_tree and has_headers and not uses.may_need(library)
    return ", even indirectly." if is_unused else ""


def _has_headers(project: Project, target: Target) -> bool:
    """Whether a target's headers are known. A library without headers can only be there to be linked, and one that
    names a directory that does not exist has them somewhere else."""
    listed = any(path.endswith(HEADER_SUFFIXES) for path in target.files)
    named = target.header_directories and all(map(project.is_directory, target.header_directories))
    return target.kind == "library" and target.complete and bool(listed or named)
