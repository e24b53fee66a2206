import math

import numpy as np
import pytest
from scipy import stats

from firth.vectors import scores


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("first", "second"), [([], []), ([1], [2]), ([1, 1], [2, 3]), ([2, 3], [1, 1])])
def test_spearman_needs_two_different_values_on_each_side(first, second):
    assert math.isnan(scores.spearman(np.array(first), np.array(second)))


def test_the_interval_holds_the_truth_19_times_in_20():
    truth = 6 / math.pi * math.asin(0.7 / 2)  # of a normal pair whose Pearson correlation is 0.7
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], (1000, 100))
    intervals = [scores.spearman_interval(scores.spearman(*sample.T), 100) for sample in samples]
    assert 930 < sum(low < truth < high for low, high in intervals) < 975


def test_intervals_at_the_edges():
    assert scores.spearman_interval(1.0, 10) == (1, 1)
    assert scores.spearman_interval(0.5, 3) == (-1, 1)


@pytest.mark.parametrize("right", [0, 13, 40])
def test_accuracy_has_wilsons_interval(right):
    expected = stats.binomtest(right, 40).proportion_ci(method="wilson")
    assert scores.accuracy_interval(right, 40) == pytest.approx(tuple(expected), abs=1e-6)
