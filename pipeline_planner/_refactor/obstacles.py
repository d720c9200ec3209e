"""Explains a new error by the uses that cause it."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import listed
from pipeline_planner._model.includes import Include, include_graph
from pipeline_planner._model.symbols import Use, needed_files
from pipeline_planner._model.targets import build_graph
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.reconcile.intents import Intents
from pipeline_planner._rules.finding import Finding


class Crossing(NamedTuple):
    """A new include that cannot be had."""

    path: str  # in the draft
    header: str
    uses: tuple[Use, ...]  # what needs it, as the base has those uses
    names_moved_code: bool  # the code that is used is what moved, rather than the code that uses it


class Obstructed(Refusal):
    """A refusal over dependencies, which other moves may clear."""

    def __init__(self, kind: RefusalKind, reason: str, evidence: Sequence[str], crossings: Sequence[Crossing]) -> None:
        super().__init__(kind, reason, evidence)
        self.crossings = tuple(crossings)


def refusal_for(draft: Draft, errors: Sequence[Finding]) -> Refusal:
    cycles = [error for error in errors if error.rule == "cycle"]
    layering = [error for error in errors if error.rule == "layering"]
    if not cycles and not layering:
        evidence = [f"{error.path}:{error.line}: {error.rule}: {error.message}" for error in errors]
        return Refusal(RefusalKind.NEW_ERROR, f"the change would add an error: {errors[0].message}", evidence)
    crossings = list(_crossings(draft, cycles, layering))
    evidence = [line for crossing in crossings for line in _described(draft, crossing)]
    evidence += [f"{Location(hop.path, hop.line)}: {hop.text}" for cycle in cycles for hop in cycle.evidence]
    evidence += dict.fromkeys(f"{error.path}: {error.message}" for error in layering[:3])
    names = listed(use.symbols[0].name for crossing in crossings for use in crossing.uses if use.symbols)
    cause = f"because of {names}, " if names else ""
    if cycles:
        return Obstructed(
            RefusalKind.CYCLE,
            f"{cause}{cycles[0].message.replace('depend on', 'would depend on')}",
            evidence,
            crossings,
        )
    return Obstructed(
        RefusalKind.LAYERING, f"{cause}a layer rule would be broken: {layering[0].message}", evidence, crossings
    )


def _crossings(draft: Draft, cycles: Sequence[Finding], layering: Sequence[Finding]) -> Iterator[Crossing]:
    intents, graph = Intents(draft), include_graph(draft.project)
    flagged = {(error.path, error.subject) for error in layering}
    cyclic = {label for cycle in cycles for label in cycle.identity}
    for path in draft.changes().written:
        for include in graph.of(path):
            header = include.header
            if header and ((path, include.spelled) in flagged or _closes_cycle(draft, path, include, cyclic)):
                seen = graph.reached(header)
                named = [i for i in intents.in_file(path) if any(target.path == header for target in i.targets)]
                named = named or [i for i in intents.in_file(path) if any(t.path in seen for t in i.targets)]
                uses = tuple(intent.before for intent in named if intent.before and intent.before.symbols)
                had = {posixpath.dirname(file) for use in uses for file in needed_files(use)}
                yield Crossing(path, header, uses, posixpath.dirname(header) not in had)


def _closes_cycle(draft: Draft, path: str, include: Include, cyclic: set[str]) -> bool:
    now, before = build_graph(draft.project), build_graph(draft.base).targets
    pairs = ((user.label, used.label) for user in now.owners(path) for used in now.providers(include.header or ""))
    return posixpath.dirname(path) != posixpath.dirname(include.header or "") and any(
        {user, used} <= cyclic and not (user in before and any(dep.label == used for dep in before[user].deps))
        for user, used in pairs
    )


def _described(draft: Draft, crossing: Crossing) -> Iterator[str]:
    short = draft.base.profile.short
    first_uses = {use.symbols[0].name: use for use in reversed(crossing.uses)}
    for name, use in sorted(first_uses.items())[:4]:
        yield f"{use.path}:{use.reference.line}: uses {name}, so {short(crossing.path)} would include {short(crossing.header)}"
    if not first_uses:
        yield f"{short(crossing.path)} would include {short(crossing.header)}"
