"""Runs the checks of the C++. It takes nothing from the repair, not even which files to look at."""

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.gate.conflicts import check_conflicts
from pipeline_planner._refactor.engine.gate.includes import check_include_targets, check_includes
from pipeline_planner._refactor.engine.gate.leftovers import check_leftovers
from pipeline_planner._refactor.engine.gate.names import check_names
from pipeline_planner._refactor.engine.gate.preprocessor import check_conditions, check_guards, check_macros
from pipeline_planner._refactor.engine.gate.storage import check_storage
from pipeline_planner._refactor.engine.gate.upstream import check_upstream
from pipeline_planner._refactor.reconcile.cpp.intents import Intents, intents_of
from pipeline_planner._refactor.reconcile.cpp.operators import unfound_operators
from pipeline_planner._refactor.reconcile.cpp.placement import misplaced
from pipeline_planner._refactor.reconcile.cpp.tracing import place_of


def check_code(draft: Draft) -> None:
    intents = intents_of(draft)
    written = [path for path in draft.changes().written if path in scans(draft.project)]
    paths = intents.affected_files
    check_include_targets(draft)
    check_guards(draft, written)
    check_conflicts(draft)
    check_names(intents, paths)
    _check_placement(intents)
    check_macros(draft, paths)
    check_includes(intents, paths)
    _check_operators(intents, paths)
    check_conditions(intents, written)
    check_storage(intents, written)
    check_leftovers(intents)
    check_upstream(draft)


def _check_operators(intents: Intents, paths: list[str]) -> None:
    for (path, user), operator in unfound_operators(intents, paths):
        reason = f"{user.name or 'the code'} may use {operator.qualified}, and would not find it"
        evidence = [
            f"{intents.draft.location(path, user.name_offset)}: may use it",
            f"{place_of(intents.draft, operator)}: declared here",
        ]
        raise Refusal(RefusalKind.BINDING, reason, evidence)


def _check_placement(intents: Intents) -> None:
    for (path, declaration), scope, why in misplaced(intents):
        reason = f"{declaration.name or 'this code'} must be in namespace {'::'.join(scope) or '::'}, since {why}"
        raise Refusal(RefusalKind.BINDING, reason, [str(intents.draft.location(path, declaration.name_offset))])
