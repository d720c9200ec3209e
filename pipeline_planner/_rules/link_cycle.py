"""`link-cycle`: a library that needs a definition from one that depends on it."""

from collections.abc import Iterator
from functools import partial

from pipeline_planner._model.build.back_references import BackReference, back_references
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import BUILD_INPUTS, CODE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Evidence, Finding
from pipeline_planner._rules.scope import Scope

_INPUTS = (*CODE_SUFFIXES, *BUILD_INPUTS)


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if scope.touches(*_INPUTS):
        found = project.remember("back references", project.files(*_INPUTS), partial(back_references, project))
        yield from (_finding(project, reference) for reference in found)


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
