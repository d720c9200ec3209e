"""Checks that each name of upstream is still declared where it is used."""

from collections.abc import Iterator

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.cpp.symbols import NameUse
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._model.upstream.headers import GUESSED
from pipeline_planner._model.upstream.known import is_of_core
from pipeline_planner._model.upstream.lookup import announcements_behind, upstream_declares, upstream_scope
from pipeline_planner._model.upstream.requirements import UNKNOWN, reached_by, requirements
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import intents_of
from pipeline_planner._syntax.cpp.namespaces import split_name


def check_upstream(draft: Draft) -> None:
    """Refuses if code no longer sees a declaration of upstream that it saw where it came from."""
    faults: dict[tuple[str, str], str] = {}
    for path in _affected_files(draft):
        for before, after in _carried_uses(draft, path):
            checks = (
                check(draft, before, after)
                for check in (_lost_header, _lost_announcement, _lost_namespace, _left_namespace)
            )
            if fault := next(filter(None, checks), None):
                place = draft.location(path, after.reference.offsets[-1])
                faults.setdefault((before.reference.spelled, path), f"{place}: {fault}")
    if faults:
        names, paths = listed(name for name, _ in faults), listed(path for _, path in faults)
        raise Refusal(RefusalKind.BINDING, f"{paths} could no longer see the declaration of {names}", faults.values())


def _affected_files(draft: Draft) -> list[str]:
    """The changed files, and those that reach fewer outside includes than they did."""
    before, after = include_graph(draft.base), include_graph(draft.project)

    def has_lost_includes(path: str) -> bool:
        return not before.upstream(draft.old_path(path) or path) <= after.upstream(path)

    changed = [path for path in draft.changes().paths if path in scans(draft.project)]
    thinned = [path for path in changed if path.endswith(HEADER_SUFFIXES) and has_lost_includes(path)]
    return sorted({*changed, *filter(has_lost_includes, after.dependents(*thinned) if thinned else ())})


def _carried_uses(draft: Draft, path: str) -> Iterator[tuple[NameUse, NameUse]]:
    """Each name in `path` that the tree does not declare, as it was in the base and as it is."""
    for intent in intents_of(draft).in_file(path):
        before, after = intent.before, intent.use
        if before and not (before.binding or before.by_argument or after.binding or after.by_argument):
            yield before, after


def _lost_header(draft: Draft, before: NameUse, after: NameUse) -> str | None:
    known, present = requirements(draft.base, before.path), _reached(draft.project, after.path)
    if known.had <= present:
        return None
    needs = known.of(before)
    for need in known.candidates(before, present) if needs is None else needs:
        if need.headers.isdisjoint(present):
            header = min(need.headers & known.had or need.headers)
            if need.verb == UNKNOWN:
                return f"it is not known which header declares {need.name}, and {after.path} would not include {header}"
            return f"{header} {need.verb} {need.name}, and {after.path} would not include it"
    return None


def _lost_announcement(draft: Draft, before: NameUse, after: NameUse) -> str | None:
    """Finds the forward declaration that was all that a header had of a class of upstream's."""
    had = announcements_behind(draft.base, before) if before.path.endswith(HEADER_SUFFIXES) else []
    if not had or announcements_behind(draft.project, after) or not after.path.endswith(HEADER_SUFFIXES):
        return None
    if upstream_declares(draft.project, after.path, had[0].qualified):
        return None
    return f"{had[0].location} announces {had[0].name}, and {after.path} would not see that"


def _lost_namespace(draft: Draft, before: NameUse, after: NameUse) -> str | None:
    """Finds the namespace that a moved use of an upstream name no longer sees. The header may be there, and yet the
    name be out of scope."""
    if (before.path, before.scope) == (draft.old_path(after.path), after.scope) or before.reference.absolute:
        return None
    was = upstream_scope(draft.base, before.path).lookup(before.scope, before.reference.parts)
    was = [symbol for symbol in was if symbol.kind not in (*GUESSED, "macro")]
    by_argument = after.reference.called and len(after.reference.parts) == 1
    now = upstream_scope(draft.project, after.path)
    if not was or now.lookup(after.scope, after.reference.parts, by_argument=by_argument):
        return None
    if requirements(draft.base, before.path).is_inherited(before):
        return None
    return f"{before.reference.spelled} meant {was[0].namespace}::{was[0].name}, which is not in scope in {after.path}"


def _left_namespace(draft: Draft, before: NameUse, after: NameUse) -> str | None:
    """Without upstream's headers, any name may have come from a namespace of upstream's that the code has left."""
    root = split_name(root_namespace(draft.base))
    # The scope of a member's definition ends in its class, which goes wherever the member does.
    namespace = before.owner.scope if before.owner else before.scope
    has_left = namespace[: len(root)] != root and after.scope[: len(namespace)] != namespace
    if not has_left or before.reference.absolute or before.reference.parts[0] in ("std", "llvm", *root[:1]):
        return None
    qualified = "::".join((*namespace, before.reference.parts[0]))
    if upstream_declares(draft.base, before.path, qualified) is not None or is_of_core(before.reference.parts[0]):
        return None
    return f"{before.reference.spelled} may mean {qualified}, which is not in scope in {after.path}"


@query
def _reached(project: Project, path: str) -> frozenset[str]:
    return reached_by(project, include_graph(project).upstream(path))
