"""The shortest chains of includes or deps by which one part of the tree depends on another."""

from collections import defaultdict
from collections.abc import Iterable

from pipeline_planner._model.layering.dependencies import Use
from pipeline_planner._model.layering.tree_parts import TreePart


def shortest_chains(found: Iterable[Use], start: TreePart, goal: TreePart) -> list[tuple[Use, ...]]:
    """One chain for each use that leaves `start` and begins a shortest way to `goal`. Forbidden ones come first.

    Where one place lies inside the other, what they share counts as the inner one's.
    """
    start_is_inner = bool(start.member) or start.components < goal.components
    into: dict[str, list[Use]] = defaultdict(list)
    frontier: list[Use] = []
    for use in found:
        into[use.target].append(use)
        ends_in_goal = goal.is_target_of(use) and not (start_is_inner and start.is_target_of(use))
        if ends_in_goal and (not goal.is_source_of(use) or (start_is_inner and start.is_source_of(use))):
            frontier.append(use)
    onward: dict[str, tuple[Use, ...]] = {use.target: () for use in frontier}
    while frontier:
        if chains := [(use, *onward[use.target]) for use in frontier if start.is_source_of(use)]:
            return sorted(chains, key=lambda chain: (not any(use.severity for use in chain), chain))
        reached = {use.source: (use, *onward[use.target]) for use in reversed(frontier) if use.source not in onward}
        onward |= reached
        frontier = [use for source in sorted(reached) for use in into[source]]
    return []
