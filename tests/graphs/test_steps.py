"""Walks against the definition of node2vec."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import firth


def random_matrix(weighted, directed):
    """Nine nodes with loops and triangles, of which the last is a leaf."""
    random = np.random.default_rng(3)
    matrix = (random.random((9, 9)) < 0.55) * (random.uniform(0.2, 5, (9, 9)) if weighted else 1.0)
    matrix[8], matrix[:, 8] = 0, 0
    matrix[0, 8] = matrix[8, 0] = 1
    return matrix if directed else np.triu(matrix) + np.triu(matrix, 1).T


def chances(matrix, previous, node, p, q):
    bias = np.ones(len(matrix))
    if previous is not None:
        bias[matrix[previous] == 0] = 1 / q
        bias[previous] = 1 / p
    return matrix[node] * bias / (matrix[node] @ bias)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("p", "q"), [(1, 1), (0.25, 0.25), (4, 0.5), (0.3, 1), (20, 8), (1e-30, 2), (1e30, 1e30), (1e30, 1e-30)]
)
def test_steps_are_as_frequent_as_the_definition_says(p, q, weighted, directed):
    matrix, seen = random_matrix(weighted, directed), defaultdict(Counter)
    for walk in firth.walks(sparse.csr_array(matrix), length=8, per_node=800, p=p, q=q):
        for previous, node, following in zip([None, *walk], walk, walk[1:]):
            seen[previous, node][following] += 1
    assert len(seen) > 30
    for (previous, node), counts in seen.items():
        found, expected = [counts[other] for other in range(9)], chances(matrix, previous, node, p, q)
        low, high = stats.binom.interval(1 - 1e-6, counts.total(), expected)
        assert ((low <= found) & (found <= high)).all(), (previous, node)


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.floats(1e-100, 1e100)), min_size=1),
    st.floats(1e-100, 1e100),
    st.floats(1e-100, 1e100),
)
def test_walks_follow_edges_and_stop_only_at_dead_ends(edges, p, q):
    walks = firth.walks(edges, directed=True, length=6, per_node=3, p=p, q=q)
    pairs, sources = {edge[:2] for edge in edges}, {edge[0] for edge in edges}
    for walk in walks:
        assert set(pairwise(walk)) <= pairs
        assert len(walk) == 6 or walk[-1] not in sources
    assert Counter(walk[0] for walk in walks) == {node: 3 for pair in pairs for node in pair}
    assert Counter(node for walk in walks for node in walk) == dict(zip(walks.words, walks.counts))


def test_a_large_hub_with_extreme_biases_needs_no_table_and_no_endless_tries():
    leaves = np.arange(1, 100_001)
    star = sparse.coo_array((np.ones(len(leaves)), (0 * leaves, leaves)), shape=(100_001, 100_001))
    walks = firth.walks(star, directed=False, length=10, per_node=1, p=1e60, q=1e30)
    assert (walks.words[0], walks.counts[0]) == (0, 5 * 100_001)


def test_the_seed_alone_decides_the_walks():
    graph = sparse.csr_array(random_matrix(weighted=True, directed=False))
    one, many, other = (
        firth.walks(graph, per_node=1000, q=2, threads=threads, seed=seed).fingerprint()
        for threads, seed in [(1, 5), (3, 5), (1, 2**64 - 1)]
    )
    assert one == many != other


def test_no_two_walks_share_their_draws():
    walks = firth.walks(sparse.csr_array(np.ones((9, 9))), per_node=800)
    assert len({tuple(walk[1:]) for walk in walks}) == 7200
