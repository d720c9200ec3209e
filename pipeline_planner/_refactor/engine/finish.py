"""Turns a draft into a plan: mends what its steps broke, reads the result again, and refuses a new error."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import Location, line_at
from pipeline_planner._compare.comparison import Comparison, compare
from pipeline_planner._compare.moved_calls import flag_sentences
from pipeline_planner._compare.sentences import pipeline_sentences
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.parallel import on_second_core
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.profile import CONFIG_FILE
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.gate.builds import check_builds
from pipeline_planner._refactor.engine.gate.code import check_code
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.reconcile.build.targets import reconcile_builds
from pipeline_planner._refactor.reconcile.cpp.copies import make_copies_private
from pipeline_planner._refactor.reconcile.cpp.formatting import format_edited_files
from pipeline_planner._refactor.reconcile.cpp.friends import reconcile_friends
from pipeline_planner._refactor.reconcile.cpp.generated_uses import reconcile_generated_uses
from pipeline_planner._refactor.reconcile.cpp.guards import guard_repeated_headers
from pipeline_planner._refactor.reconcile.cpp.includes import follow_moved_headers, reconcile_includes
from pipeline_planner._refactor.reconcile.cpp.intents import intents_of
from pipeline_planner._refactor.reconcile.cpp.macros import delete_unused_macros, reconcile_macros
from pipeline_planner._refactor.reconcile.cpp.names import reconcile_names
from pipeline_planner._refactor.reconcile.cpp.operators import reconcile_operators
from pipeline_planner._refactor.reconcile.cpp.placement import reconcile_placement
from pipeline_planner._refactor.reconcile.cpp.tidying import delete_emptied_frames, retitle_renamed_files
from pipeline_planner._refactor.reconcile.cpp.usings import delete_orphaned_directives, delete_stale_declarations
from pipeline_planner._refactor.recovery.obstacles import refusal_for, refuse_circular_headers
from pipeline_planner._refactor.steps.cpp.understood import require_understood
from pipeline_planner._rules.catalog import RULES
from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.matching import Matching, with_old_edges_carried

_ALLOWABLE = ("layering",)
_DEPENDENCY_RULES = ("layering", "cycle")


class _Effects(NamedTuple):
    """What a change does to the pipelines and flags, and the draft's warnings once its code is checked."""

    sentences: tuple[str, ...] = ()
    changes_order: bool = False
    warnings: tuple[str, ...] = ()


def finish(draft: Draft, title: str, allow: Collection[str] = (), trial: bool = False) -> Plan:
    """A `trial` only finds out whether the dependencies permit the change: it is not formatted or fully compared."""
    for rule in allow:
        if rule not in _ALLOWABLE:
            raise InputError(f"--allow takes only {', '.join(_ALLOWABLE)}, not {rule!r}: other errors break the build")
    reconcile_code(draft)
    _require_sound_originals(draft)
    if trial:
        check_code(draft)
        matchings, effects = [_reconcile_builds(draft, allow)], _Effects()
    else:
        matchings, effects = _reconcile_and_check(draft, allow)
        format_edited_files(draft)
    found = [line for matching in matchings for line in _warnings(matching)]
    return Plan(
        title=title,
        steps=tuple(draft.steps),
        changes=draft.changes(),
        warnings=tuple(dict.fromkeys([*effects.warnings, *draft.warnings, *found])),
        effects=() if trial else (*effects.sentences, *_fixed(matchings)),
        new_findings=tuple(finding for matching in matchings for finding in matching.new),
        renamed_flags=dict(draft.renamed_flags),
        changes_order=effects.changes_order,
    )


def _reconcile_and_check(draft: Draft, allow: Collection[str]) -> tuple[list[Matching], _Effects]:
    """The code is final, so a second core checks it while this one edits the build files."""
    code = draft.copy()
    with on_second_core(draft.base, lambda: _checked_effects(code)) as checked_effects:
        try:
            dependencies = _reconcile_builds(draft, allow)
            check_builds(draft)
        except Exception:
            check_code(code)  # a fault of the code is the true reason
            raise
        effects = checked_effects()
    others = _comparison(draft).findings([r for r in RULES if r not in _DEPENDENCY_RULES], on_two_cores=True)
    return [dependencies, _without_errors(draft, others, allow)], effects


def _reconcile_builds(draft: Draft, allow: Collection[str]) -> Matching:
    reconcile_builds(draft)
    matching = _without_errors(draft, with_old_edges_carried(_comparison(draft).findings(_DEPENDENCY_RULES)), allow)
    refuse_circular_headers(draft)
    return matching


def _comparison(draft: Draft) -> Comparison:
    return compare(draft.base, draft.project, draft.changes().moves)


def reconcile_code(draft: Draft) -> None:
    follow_moved_headers(draft)
    reconcile_generated_uses(draft)
    reconcile_placement(draft)
    delete_stale_declarations(draft)
    delete_emptied_frames(draft)
    retitle_renamed_files(draft)
    reconcile_friends(draft)
    reconcile_macros(draft, intents_of(draft).affected_files, includes_are_final=False)
    paths = reconcile_includes(draft)
    guard_repeated_headers(draft)
    reconcile_macros(draft, paths, includes_are_final=True)
    delete_unused_macros(draft)
    delete_orphaned_directives(draft, paths)
    reconcile_names(draft, paths)
    reconcile_operators(draft, paths)
    make_copies_private(draft)


def require_refactorable(project: Project) -> None:
    if uses_lists(project):
        raise Refusal(
            RefusalKind.UNSUPPORTED, "this refactoring is for MLIR's passes, and this tree's are plain structs"
        )
    if not project.profile.tree.refactorable:
        raise Refusal(RefusalKind.UNSUPPORTED, f"{CONFIG_FILE} turns this refactoring off, with `refactorable = false`")


def _require_sound_originals(draft: Draft) -> None:
    """Whichever step edited a file, it could not be sure of one that is being merged or is half written."""
    for change in draft.changes():
        if change.old_path and (marker := re.search(rb"^<{7} .*^>{7} ", change.before, re.MULTILINE | re.DOTALL)):
            place = Location(change.old_path, line_at(change.before, marker.start()))
            raise Refusal(RefusalKind.UNSUPPORTED, f"{change.old_path} has a merge conflict", [str(place)])
        if change.old_path and change.old_path in scans(draft.base):
            require_understood(draft.base, change.old_path)


def _without_errors(draft: Draft, matching: Matching, allow: Collection[str]) -> Matching:
    # `check` only warns of a cycle among CMake's libraries, but a new one breaks the build with shared libraries.
    new = (found for found in matching.new if found.severity == "error" or found.rule == "cycle")
    if errors := [found for found in new if found.rule not in allow]:
        raise refusal_for(draft, errors)
    return matching


def _warnings(matching: Matching) -> Iterator[str]:
    yield from (f"New {found.severity}: {_brief(found)}" for found in matching.new)
    yield from (f"Carried along: {_brief(found)}" for found in matching.carried if found.severity != "note")


def _checked_effects(draft: Draft) -> _Effects:
    check_code(draft)
    comparison = _comparison(draft)
    sentences = (
        *(pipeline_sentences(comparison.pipelines) or ["Every pipeline is unchanged."]),
        *flag_sentences(comparison),
    )
    return _Effects(sentences, any(change.changes_order for change in comparison.pipelines), tuple(draft.warnings))


def _fixed(matchings: Collection[Matching]) -> Iterator[str]:
    fixed = (found for matching in matchings for found in matching.fixed if found.severity != "note")
    yield from (f"Removes the {found.severity} in {_brief(found)}" for found in fixed)


def _brief(finding: Finding) -> str:
    return f"{finding.path}: {finding.message} [{finding.rule}]"
