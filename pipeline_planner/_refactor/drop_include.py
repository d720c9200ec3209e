"""`drop-include`: removes an include that its file does not need.

Before                          After
#include "Flow/IR/FlowOps.h"    #include "Util/IR/UtilOps.h"
Util::GlobalOp global;          Util::GlobalOp global;
"""

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.symbols import needed_files, symbols
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.finish import finish, require_refactorable
from pipeline_planner._refactor.plan import Plan
from pipeline_planner._refactor.requests import DropInclude


def drop_include(project: Project, request: DropInclude, trial: bool = False) -> Plan:
    require_refactorable(project)
    paths = [project.find_file(name) for name in request.places]
    header, short = _included_header(project, request.header, paths), project.profile.short
    draft = Draft(project)
    draft.unwanted_includes = {(path, header): "nothing here uses it" for path in paths}
    plan = finish(draft, f"Drop the include of {short(header)} from {listed(map(short, paths))}", request.allow, trial)
    for path in paths:
        if any(include.header == header for include in include_graph(draft.project).of(path)):
            raise _still_needed(project, path, header)
    return plan


def _included_header(project: Project, name: str, paths: list[str]) -> str:
    """A header may be named as any file is, or as the include spells it."""
    graph = include_graph(project)
    header = next((i.header for i in graph.of(paths[0]) if i.spelled == name), None) or project.find_file(name)
    for path in paths:
        if all(include.header != header for include in graph.of(path)):
            raise InputError(f"{path} does not include {header}")
    return header


def _still_needed(project: Project, path: str, header: str) -> Refusal:
    uses = {use.reference.spelled: use for use in symbols(project).bindings(path) if header in needed_files(use)}
    if uses:
        evidence = [f"{path}:{use.reference.line}: {spelled}" for spelled, use in uses.items()]
        return Refusal(RefusalKind.BINDING, f"{path} uses {listed(uses)}, which {header} declares", evidence)
    reason = f"the include of {header} is conditional, or is that of {path}'s own header, or generated code needs it"
    return Refusal(RefusalKind.BINDING, reason)
