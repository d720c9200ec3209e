"""`unused-dep`: a dep on a library of the tree that nothing in the target needs."""

from collections.abc import Iterator

from pipeline_planner._model.build.dep_uses import DepUses
from pipeline_planner._model.build.kept_deps import why_kept
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._rules.build_scope import touched_code_targets
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    graph = build_graph(project)
    for target in touched_code_targets(graph, scope, with_dependents=False):
        # A target without sources is there to pass its deps on.
        if not target.sources or not all(path in project for path in target.sources):
            continue
        uses = DepUses(project, target)
        for dep in target.deps:
            library = graph.targets.get(dep.label)
            if library and _has_headers(library) and not uses.may_need(library) and not why_kept(project, target, dep):
                name = short_name(project, dep.label)
                yield Finding(
                    "unused-dep",
                    "warning",
                    target.build_file,
                    dep.line,
                    dep.written,
                    f"No file of {short_name(project, target.label)} includes a header of {name}, even indirectly.",
                    identity=(target.label, dep.label),
                )


def _has_headers(target: Target) -> bool:
    """Whether a target has headers. A library without headers can only be there to be linked."""
    headers = target.header_directories or any(path.endswith(HEADER_SUFFIXES) for path in target.files)
    return target.kind == "library" and target.complete and bool(headers)
