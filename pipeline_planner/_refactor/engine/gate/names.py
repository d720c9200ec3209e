"""Checks that each name resolves to the declarations that it meant where its text came from."""

from collections.abc import Iterable

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import listed
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents
from pipeline_planner._refactor.reconcile.cpp.meaning import competing_declarations, holds
from pipeline_planner._refactor.reconcile.cpp.tracing import place_of


def check_names(intents: Intents, paths: Iterable[str]) -> None:
    """Refuses unless each name resolves to what it did. `paths` are the files in which a name may have changed its
    meaning."""
    broken = [intent for path in paths for intent in intents.in_file(path) if not holds(intents, intent)]
    if orphans := [intent for intent in broken if intent.is_orphaned]:
        names = listed(intent.qualified or intent.reference.spelled for intent in orphans)
        evidence = dict.fromkeys(f"{_place(intents, intent)}: uses {intent.reference.spelled}" for intent in orphans)
        raise Refusal(RefusalKind.BINDING, f"{names} would be gone, and is still used", evidence)
    if broken:
        others = dict.fromkeys(f"{_place(intents, intent)}: uses {intent.reference.spelled}" for intent in broken)
        reason, declarations = _explained(intents, broken[0])
        raise Refusal(RefusalKind.BINDING, reason, [*others, *declarations])


def _explained(intents: Intents, intent: Intent) -> tuple[str, list[str]]:
    draft, place, spelled = intents.draft, _place(intents, intent), intent.reference.spelled
    meant = [f"{place_of(draft, symbol)}: declares what it must mean" for symbol in intent.targets]
    found = intent.use.binding.symbols if intent.use.binding else ()
    if len({target.qualified for target in intent.targets}) > 1:
        return f"the overloads of {spelled} would be parted, and {place} could mean either", meant
    others = competing_declarations(intents, intent, intent.use) or [
        s for s in found if s.qualified != intent.qualified
    ]
    if others:
        instead = [f"{place_of(draft, symbol)}: declares what it could come to mean" for symbol in others]
        return f"{spelled} at {place} could come to mean another {others[0].qualified}", [*meant, *instead]
    homes = {target.path for target in intent.targets}
    if homes and intent.use.path not in homes and not any(home.endswith(HEADER_SUFFIXES) for home in homes):
        return f"{intent.qualified} is private to {min(homes)}, and {intent.use.path} would use it", meant
    return f"{intent.qualified or spelled} could not be named from {place}", meant


def _place(intents: Intents, intent: Intent) -> Location:
    return intents.draft.location(intent.path, intent.reference.offsets[-1])
