"""`drop-include`: removes an include that its file does not need.

Before                          After
#include "Flow/IR/FlowOps.h"    #include "Util/IR/UtilOps.h"
Util::GlobalOp global;          Util::GlobalOp global;
"""

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.reconcile.cpp.includes import FileIncludes
from pipeline_planner._refactor.reconcile.cpp.intents import intents_of
from pipeline_planner._refactor.reconcile.cpp.needs import needs_of
from pipeline_planner._refactor.requests.drop_include import DropInclude


def drop_include(project: Project, request: DropInclude, trial: bool = False) -> Plan:
    require_refactorable(project)
    paths = [project.find_file(name) for name in request.places]
    header, short = _included_header(project, request.header, paths), project.profile.short
    draft = Draft(project)
    draft.unwanted_includes = {(path, header): "nothing here uses it" for path in paths}
    plan = finish(draft, f"Drop the include of {short(header)} from {listed(map(short, paths))}", request.allow, trial)
    for path in paths:
        for include in include_graph(draft.project).of(path):
            if include.header == header:
                raise _still_needed(draft, path, include)
    return plan


def _included_header(project: Project, name: str, paths: list[str]) -> str:
    """A header may be named as any file is, or as the include spells it."""
    graph = include_graph(project)
    header = next((i.header for i in graph.of(paths[0]) if i.spelled == name), None) or project.find_file(name)
    for path in paths:
        if all(include.header != header for include in graph.of(path)):
            raise InputError(f"{path} does not include {header}")
    return header


def _still_needed(draft: Draft, path: str, include: Include) -> Refusal:
    intents = intents_of(draft)
    reason = FileIncludes(intents, path).reason_to_keep(include) or f"{path} needs {include.header}"
    uses = [need.intent for need in needs_of(intents, path) if need.intent and include.header in need.files]
    places = {use.reference.spelled: draft.location(use.path, use.reference.start) for use in uses}
    evidence = [f"{place}: {spelled}" for spelled, place in places.items()]
    return Refusal(RefusalKind.BINDING, reason, evidence or [str(draft.location(path, include.span.start))])
