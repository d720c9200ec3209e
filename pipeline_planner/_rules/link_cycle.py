"""`link-cycle`: a library that needs a definition from one that depends on it."""

from collections.abc import Iterator

from pipeline_planner._model.build.back_references import BackReference, back_references
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import CODE_AND_BUILD_INPUTS, SHARED_BUILD_INPUTS
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if scope.touches(*CODE_AND_BUILD_INPUTS):
        yield from (_finding(project, reference) for reference in back_references(project, _touched(project, scope)))


def _touched(project: Project, scope: Scope) -> tuple[str, ...] | None:
    """The targets beside a changed file, or that compile one. None for all of them."""
    if scope.is_whole or scope.touches(*SHARED_BUILD_INPUTS):
        return None
    graph = build_graph(project)
    changed = [path for path in scope.paths if path.endswith(CODE_AND_BUILD_INPUTS)]
    beside = (t for path in changed if (package := graph.package_of(path)) for t in package.targets)
    compiling = (t for path in {*changed, *include_graph(project).dependents(*changed)} for t in graph.owners(path))
    return tuple(sorted({target.label for target in (*beside, *compiling)}))


def _finding(project: Project, reference: BackReference) -> Finding:
    name, user, definer = reference.name, short_name(project, reference.user), short_name(project, reference.definer)
    need = f"The vtable that {user} holds needs {name}" if reference.through_vtable else f"{user} needs {name}"
    hops = (
        Evidence(
            target.build_file,
            dep.line,
            f"{short_name(project, target.label)} depends on {short_name(project, dep.label)}",
        )
        for target, dep in build_graph(project).path_between(reference.definer, reference.user) or ()
    )
    return Finding(
        "link-cycle",
        "warning",
        *reference.use,
        name,
        f"{need}, which is defined in {definer}, a library that depends on it.",
        (Evidence(*reference.definition, f"defines {name}"), *hops),
        identity=(reference.use.path, name),
    )
