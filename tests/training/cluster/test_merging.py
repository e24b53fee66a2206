import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.backends import Tables
from firth.training.cluster.merging import apply_changes, changes, common_directions, merge

AXES = np.eye(8, dtype=np.float32)
COMMON = AXES[:2]  # of input rows, and of output rows


def merged(*moves, row=0):
    """Where a row ends up, if each worker moved it so. Row 0 is an input and row 1 an output."""
    agreed, parts = np.zeros((2, 8), np.float32), []
    for move in moves:
        own = agreed.copy()
        own[row] = move
        parts.append(changes(own, agreed, np.arange(2), 8))
    apply_changes(own, agreed, *merge(parts, COMMON, first_output=1))
    assert np.array_equal(own, agreed, equal_nan=True) and not agreed[1 - row].any()
    return agreed[row]


def test_a_change_by_one_worker_counts_in_full():
    assert merged(0, AXES[0] + AXES[3], 0) == pytest.approx(AXES[0] + AXES[3])


def test_unrelated_changes_add_up():
    assert merged(*AXES[2:6]) == pytest.approx(AXES[2:6].sum(0))


def test_opposite_changes_cancel():
    assert merged(AXES[3], -AXES[3] / 2) == pytest.approx(AXES[3] / 2)


@pytest.mark.parametrize("workers", [2, 8, 64])
@pytest.mark.parametrize("row", [0, 1])
def test_equal_changes_count_once_along_the_common_direction_and_under_twice_elsewhere(workers, row):
    result = merged(*[AXES[0] + AXES[1]] * workers, row=row)
    assert (result[row], result[1 - row]) == pytest.approx((1, 1.4), abs=0.01)


def test_nan_is_not_hidden():
    assert np.isnan(merged(AXES[3], np.where(AXES[4], np.nan, 1))).any()


@given(st.integers(0, 1000), st.integers(1, 70), st.integers(-30, 20))
def test_only_changed_rows_are_sent_in_a_byte_for_each_number(seed, dim, exponent):
    random = np.random.default_rng(seed)
    moved, agreed = random.random(20) < 0.5, np.zeros((20, 80), np.float32)
    own = agreed.copy()
    own[moved, :dim] = random.normal(size=(moved.sum(), dim)) * 10.0**exponent
    sent = changes(own, agreed, np.arange(20), dim)
    assert sent.rows.tolist() == np.flatnonzero(moved).tolist() and sent.nbytes == moved.sum() * (dim + 8)
    apply_changes(own.copy(), agreed, *sent)
    assert (abs(agreed - own).max(1) <= abs(own).max(1) / 250).all()


def test_each_table_is_judged_along_the_mean_of_the_other():
    tables, visits = Tables.zeros(2, words=2, outputs=2), np.float32([3, 4, 1, 0])
    assert not common_directions(tables, visits).any()
    tables.words[:], tables.outputs[:] = np.eye(2), [[0, -5], [9, 9]]
    assert common_directions(tables, visits) == pytest.approx(np.array([[0, -1], [0.6, 0.8]]))
