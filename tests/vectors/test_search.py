import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.vectors import ranking, search


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def plain_cosines(matrix, queries):
    matrix, queries = matrix.astype(float), queries.astype(float)
    return queries @ matrix.T / np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(matrix, axis=1))


@given(
    st.integers(1, 90),
    st.integers(0, 12),
    st.integers(1, 100),
    st.integers(1, 400),
    st.booleans(),
    st.booleans(),
)
def test_blocks_of_any_size_give_the_exact_ranking(rows, count, k, cells, half, subset):
    matrix = normal(rows, 5).astype(np.float16 if half else np.float32)
    queries, among = normal(count, 5, seed=1), np.arange(0, rows, 2 if subset else 1)
    with patch.object(search, "_CELLS", cells):
        found, scores = search.nearest(matrix, queries, k, among=among if subset else None)
    for truth, line, values in zip(plain_cosines(matrix, queries), found, scores, strict=True):
        expected = among[np.argsort(-truth[among])][:k]
        np.testing.assert_array_equal(line, expected)
        np.testing.assert_allclose(values, truth[expected], atol=1e-6)


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(9, 60), st.sampled_from([1, 5]))
def test_ties_go_to_the_earlier_column(seed, k, width, height):
    table = np.random.default_rng(seed).integers(-2, 3, (height, 120)).astype(np.float32)
    with patch.object(ranking, "_SAMPLE", 4):
        columns, _ = ranking.best((table[:, part] for part in search.spans(120, width)), k)
    np.testing.assert_array_equal(columns, np.argsort(-table, kind="stable")[:, :k])


def test_every_finite_float16_is_searched_at_its_exact_value():
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    matrix = np.c_[values, np.ones_like(values)]
    half, full = (search.nearest(table, np.eye(1, 2), len(matrix)) for table in (matrix, matrix.astype("f4")))
    np.testing.assert_array_equal(half, full)


def test_many_queries_never_hold_their_whole_table_of_scores():
    matrix, queries = normal(40_000, 4), normal(2000, 4)
    tracemalloc.start()
    search.nearest(matrix, queries, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 40_000 * 4 / 8


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_cosines_hold_where_squares_leave_float32(scale):
    matrix, queries = normal(9, 4), normal(2, 4, seed=1)
    np.testing.assert_allclose(
        search.cosines(matrix * scale, queries * scale), plain_cosines(matrix, queries), atol=1e-6
    )


def test_a_row_of_zeros_has_cosine_zero():
    rows, scores = search.nearest(np.array([[0, 0], [-1, 0], [3, 0]], "f4"), np.array([[1, 0]]), 3)
    assert (rows.tolist(), scores.tolist()) == ([[2, 0, 1]], [[1, 0, -1]])
