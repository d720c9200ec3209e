"""Explains a new error by the uses that cause it."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import listed
from pipeline_planner._model.build.labels import short_name, split_label
from pipeline_planner._model.build.needs import needs_of
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.symbols import NameUse, names_from, needed_files
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import Intents, intents_of
from pipeline_planner._rules.finding import Finding

_MOST_EXAMPLES = 4


class Crossing(NamedTuple):
    """A new include that cannot be had."""

    path: str  # in the draft
    header: str
    uses: tuple[NameUse, ...]  # what needs it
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
        evidence = [f"after the change, {e.path}:{e.line}: {e.rule}: {e.message}" for e in errors]
        return Refusal(RefusalKind.NEW_ERROR, f"the change would add an error. {errors[0].message}", evidence)
    crossings = list(_crossings(draft, cycles, layering))
    evidence = [line for crossing in crossings for line in _described(draft, crossing)]
    cause, names = _cause(draft, crossings), [use.symbols[0].name for crossing in crossings for use in crossing.uses]
    needs = f": it needs {listed(names)}" if names else ""
    if cycles:
        evidence += [line for cycle in cycles for line in _hops(draft, _labels_around(draft, cycle))]
        path = " -> ".join(short_name(draft.project, label) for label in _labels_around(draft, cycles[0]))
        return Obstructed(RefusalKind.CYCLE, f"{cause}, which makes a cycle{needs or f': {path}'}", evidence, crossings)
    evidence += list(dict.fromkeys(filter(None, (_broken_rule(draft, error) for error in layering))))[:_MOST_EXAMPLES]
    return Obstructed(RefusalKind.LAYERING, f"{cause}, which a layer rule forbids{needs}", evidence, crossings)


def _hops(draft: Draft, labels: Sequence[str]) -> Iterator[str]:
    """The deps along a cycle. Those that exist today are given with today's lines."""
    base = draft.base
    for user, used in pairwise(labels):
        names, target = (short_name(base, user), short_name(base, used)), build_graph(base).targets.get(user)
        dep = next((dep for dep in target.deps if dep.label == used), None) if target else None
        if target is None or dep is None:
            yield "after the move, {} would depend on {}".format(*names)
            continue
        yield "{}: {} depends on {}".format(Location(target.build_file, dep.line), *names)
        needs = (need for need in needs_of(base, target.files) if any(one.label == used for one in need.providers))
        if need := next((need for need in needs if need.path in draft), None):
            yield f"{Location(need.path, need.include.line)}: includes {need.include.spelled}"


def _broken_rule(draft: Draft, error: Finding) -> str:
    user, used = (split_label(part)[0] if part.startswith("//") else part for part in error.identity)
    violation = forbidden(draft.project, user, used)
    return f"{violation}. {violation.rule.reason}" if violation else ""


def _labels_around(draft: Draft, cycle: Finding) -> list[str]:
    """The targets of a cycle, from the one whose dep is flagged and back to it."""
    graph = build_graph(draft.project)
    deps = ((target, dep) for target in map(graph.targets.__getitem__, cycle.identity) for dep in target.deps)
    target, dep = next(
        (t, d) for t, d in deps if (t.build_file, d.line, d.written) == (cycle.path, cycle.line, cycle.subject)
    )
    back = [] if dep.label == target.label else graph.path_between(dep.label, target.label) or []
    return [target.label, dep.label, *(hop.label for _, hop in back)]


def refuse_circular_headers(draft: Draft) -> None:
    """Within one target the build graph permits this, but one of the headers would be read before what it needs."""
    intents, graph, short = intents_of(draft), include_graph(draft.project), draft.base.profile.short
    crossings = [
        _crossing(intents, path, include.header)
        for path in draft.changes().written
        if path.endswith(HEADER_SUFFIXES)
        for include in graph.of(path)
        if include.header and path in graph.reached(include.header)
        if draft.text(path).origin_of(include.span.start) is None
    ]
    if crossings:
        reason = f"{short(crossings[0].path)} and {short(crossings[0].header)} would include each other"
        evidence = [line for crossing in crossings for line in _described(draft, crossing)]
        raise Obstructed(RefusalKind.CYCLE, reason, evidence, crossings)


def _cause(draft: Draft, crossings: Sequence[Crossing]) -> str:
    """The first new dependency. The evidence has the others."""
    if not crossings:
        return "it would add a dep"
    user, used = (
        draft.base.profile.short(posixpath.dirname(path)) for path in (crossings[0].path, crossings[0].header)
    )
    return f"{user} would depend on {used}"


def _crossings(draft: Draft, cycles: Sequence[Finding], layering: Sequence[Finding]) -> Iterator[Crossing]:
    intents, graph = intents_of(draft), include_graph(draft.project)
    flagged = {(error.path, error.subject) for error in layering}
    cyclic = {label for cycle in cycles for label in cycle.identity}
    for path in draft.changes().written:
        for include in graph.of(path):
            header = include.header
            if header and ((path, include.spelled) in flagged or _closes_cycle(draft, path, include, cyclic)):
                yield _crossing(intents, path, header)


def _crossing(intents: Intents, path: str, header: str) -> Crossing:
    uses = [intent.use for intent in intents.in_file(path) if header in needed_files(intent.use)]
    uses = uses or names_from(intents.draft.project, path, header)
    return Crossing(path, header, tuple(uses), any(_has_moved(intents.draft, use.symbols[0]) for use in uses))


def _has_moved(draft: Draft, symbol: Symbol) -> bool:
    if symbol.declaration is None:
        return symbol.qualified in draft.renamed_symbols.values() or _is_of_moved_record(draft, symbol)
    origin = draft.text(symbol.path).origin_of(symbol.declaration.name_offset)
    return origin is None or origin.path != symbol.path


def _is_of_moved_record(draft: Draft, symbol: Symbol) -> bool:
    """A pass that moves within one namespace renames nothing."""
    record = pass_index(draft.project).by_factory(symbol.qualified)
    before = pass_index(draft.base).by_factory(symbol.qualified)
    return record is not None and (before is None or before.component != record.component)


def _closes_cycle(draft: Draft, path: str, include: Include, cyclic: set[str]) -> bool:
    now, before = build_graph(draft.project), build_graph(draft.base).targets
    pairs = ((user.label, used.label) for user in now.owners(path) for used in now.providers(include.header or ""))
    return posixpath.dirname(path) != posixpath.dirname(include.header or "") and any(
        {user, used} <= cyclic and not (user in before and any(dep.label == used for dep in before[user].deps))
        for user, used in pairs
        if user != used
    )


def _described(draft: Draft, crossing: Crossing) -> Iterator[str]:
    short = draft.base.profile.short
    would = f"{short(crossing.path)} would include {short(crossing.header)}"
    first_uses = {use.symbols[0].name: use for use in reversed(crossing.uses)}
    for name, use in sorted(first_uses.items())[:_MOST_EXAMPLES]:
        yield f"{draft.location(crossing.path, use.reference.offsets[-1])}: uses {name}, so {would}"
    if others := sorted(first_uses)[_MOST_EXAMPLES:]:
        yield f"  and for {listed(others)}"
    if not first_uses:
        yield would
