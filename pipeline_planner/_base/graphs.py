"""Walks over graphs that are given by a function from a node to its successors."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(starts: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The starts and all that they lead to, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for successor in successors(node):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found


def cyclic_groups(edges: Mapping[Node, Iterable[Node]]) -> list[set[Node]]:
    """The strongly connected components that hold a cycle, by Kosaraju's algorithm. Every node must be a key."""
    predecessors: dict[Node, list[Node]] = {node: [] for node in edges}
    for node, successors in edges.items():
        for successor in successors:
            predecessors[successor].append(node)
    groups = []
    grouped: set[Node] = set()
    for root in reversed(postorder(edges, edges.__getitem__)):
        if root not in grouped:
            group = set(reachable([root], lambda node: (other for other in predecessors[node] if other not in grouped)))
            grouped.update(group)
            if len(group) > 1 or root in predecessors[root]:
                groups.append(group)
    return groups


def postorder(starts: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The starts and all that they lead to, in the order in which a depth-first search leaves them."""
    finished = []
    seen: set[Node] = set()
    path: list[Node] = []
    unvisited = [iter(starts)]
    while unvisited:
        for node in unvisited[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                unvisited.append(iter(successors(node)))
                break
        else:
            unvisited.pop()
            if path:
                finished.append(path.pop())
    return finished


def transitive_edges(edges: Mapping[Node, Iterable[Node]]) -> set[tuple[Node, Node]]:
    """The edges of an acyclic graph whose ends a longer path also joins. Every node must be a key."""
    descendants: dict[Node, set[Node]] = {}
    found: set[tuple[Node, Node]] = set()
    for node in postorder(edges, edges.__getitem__):
        indirect = set().union(*(descendants[successor] for successor in edges[node]))
        found.update((node, successor) for successor in edges[node] if successor in indirect)
        descendants[node] = indirect.union(edges[node])
    return found
