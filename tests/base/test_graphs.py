from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.graphs import cyclic_groups, reachable, transitive_edges

GRAPHS = st.fixed_dictionaries({node: st.lists(st.integers(0, 6), max_size=3) for node in range(7)})


@given(GRAPHS)
def test_a_cyclic_group_is_the_nodes_that_reach_each_other(edges):
    below = {node: reachable(edges[node], edges.get) for node in edges}
    expected = {frozenset(other for other in below[node] if node in below[other]) for node in edges} - {frozenset()}
    assert sorted(map(sorted, cyclic_groups(edges))) == sorted(map(sorted, expected))


@given(GRAPHS)
def test_an_edge_is_transitive_if_its_end_is_reached_without_it(graph):
    edges = {node: {end for end in ends if end > node} for node, ends in graph.items()}
    expected = {
        (node, end) for node in edges for end in edges[node] if end in reachable(edges[node] - {end}, edges.get)
    }
    assert transitive_edges(edges) == expected


def test_a_long_cycle_needs_no_recursion():
    assert cyclic_groups({node: [(node + 1) % 5000] for node in range(5000)}) == [set(range(5000))]
