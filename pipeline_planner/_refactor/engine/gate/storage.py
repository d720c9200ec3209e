"""Checks that the program has each variable once, as before, and initialises it before it is read."""

from collections.abc import Iterable

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.occurrences import declared_by_macro
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._refactor.reconcile.cpp.intents import Intents
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.storage import holds_state, is_constant, runs_at_start


def check_storage(intents: Intents, paths: Iterable[str]) -> None:
    """Refuses a change that duplicates a variable or changes when it is initialised. `paths` are the C++ files that the
    draft has written."""
    draft = intents.draft
    for path in paths:
        for declaration in outline(draft.project, path).declarations:
            new = Part(path, declaration)
            if (old := intents.tracer.original(new)) is None or not declaration.defines:
                continue
            if old.path != draft.old_path(path):
                _check_moved_storage(intents, old, new)
            if runs_at_start(declaration):
                _check_order(intents, old, new)
        _check_own_copies(intents, path)


def _check_moved_storage(intents: Intents, old: Part, new: Part) -> None:
    draft, found = intents.draft, new.declaration
    has_state = found.kind in ("variable", "function", "class") and holds_state(draft.text(new.path), found)
    copies = [copy for copy in intents.tracer.copies(old) if copy.declaration.defines]
    if has_state and len(copies) > 1:
        reason = f"{found.name} holds state, and would exist twice"
        raise Refusal(RefusalKind.CONFLICT, reason, [f"{old}: defined here"])
    if new.path.endswith(HEADER_SUFFIXES) and not old.path.endswith(HEADER_SUFFIXES):
        defined = declared_by_macro(draft.project, new.path, found) if found.kind == "macro" else [found]
        for each in defined:
            if (has_state and each.internal) or _is_defined_by_each_includer(each):
                reason = f"each source that includes {new.path} would define its own {each.name}"
                raise Refusal(RefusalKind.CONFLICT, reason, [f"{old}: defined here"])


def _is_defined_by_each_includer(found: Declaration) -> bool:
    is_template = found.is_template and found.specialised_for is None
    if not found.defines or is_template or (not {"inline", "constexpr"}.isdisjoint(found.specifiers)):
        return False
    if found.kind == "variable":
        return not is_constant(found) or runs_at_start(found)
    return found.kind == "function" and not found.internal


def _check_order(intents: Intents, old: Part, new: Part) -> None:
    """Checks that a moved variable is still initialised in order. Only within one source is the order of initialisation
    fixed; an inline variable counts for each that sees it."""
    known = entities(intents.draft.base)
    for entity in known.reachable([old], lambda entity: any(part.path == old.path for part in known.parts(entity))):
        for part in known.parts(entity):
            is_earlier = part.path == old.path and part.declaration.span < old.declaration.span
            copies = [copy for copy in intents.tracer.copies(part) if copy.declaration.defines]
            is_late = bool(copies) and not any(_precedes(copy, new) for copy in copies)  # one that is gone is not read
            if is_earlier and runs_at_start(part.declaration) and is_late:
                reason = f"{old.declaration.name} could be initialised before {entity.name}, which it reads"
                raise Refusal(RefusalKind.BINDING, reason, [f"{part}: defined here", f"{old}: defined here"])


def _precedes(first: Part, second: Part) -> bool:
    if first.path == second.path:
        return first.declaration.span < second.declaration.span
    return first.path.endswith(HEADER_SUFFIXES)


def _check_own_copies(intents: Intents, path: str) -> None:
    """Checks the code that uses a header's `static` state. Each source has its own copy of a header's `static` state,
    so code that uses it cannot change its source."""
    draft = intents.draft
    for intent in intents.in_file(path) if path.endswith(SOURCE_SUFFIXES) else ():
        if intent.before and intent.before.path != draft.old_path(path) and intent.use.role == "use":
            for target in (t for t in intent.targets if t.path.endswith(HEADER_SUFFIXES)):
                found = target.declaration
                if found and found.internal and holds_state(draft.text(target.path), found):
                    reason = f"each source has its own {target.name}, and the moved code would use that of {path}"
                    place = draft.location(path, intent.reference.offsets[-1])
                    raise Refusal(RefusalKind.BINDING, reason, [f"{place}: used here"])
