"""A permutation test for each of many words, with as many dealings as its verdict needs."""

from collections.abc import Callable

import numpy as np
from scipy.stats import false_discovery_control

from firth.progress import Progress, Report

Uses = tuple[np.ndarray, np.ndarray]  # (units, dim) for each corpus

_FIRST_DEALINGS, _AT_A_TIME = 200, 2000
_ENOUGH = 20  # dealings that match the real one. They give p to within about a fifth
_FINE, _SPARE = 10_000, 500_000  # each significant word gets the first, as far as the second goes round


def permutation_tests(
    uses_of: Callable[[int], Uses], words: np.ndarray, fdr: float, seed: int, report: Report
) -> np.ndarray:
    """Each word's p-value.

    A word is dealt until enough dealings match the real one (Besag and Clifford 1991), or until its
    p-value can lie well below the threshold of Benjamini and Hochberg. The more words pass that, the
    higher it is, so the work stays in proportion to the number of words (Sandve et al. 2011).
    """
    rng = np.random.default_rng(seed)
    matched, dealt = np.zeros((2, len(words)))
    in_doubt, total = np.arange(len(words)), _FIRST_DEALINGS
    while True:
        for done, place in enumerate(in_doubt):
            report(Progress("dealing", done, len(in_doubt), f"{len(in_doubt):,} words, {total:,} times"))
            uses = uses_of(words[place])
            while dealt[place] < total and matched[place] < _ENOUGH:
                count = int(min(total - dealt[place], _AT_A_TIME))
                matched[place] += _matches(*uses, count, rng)
                dealt[place] += count
        in_doubt, p = np.flatnonzero(matched < _ENOUGH), (matched + 1) / (dealt + 1)
        passed = int((false_discovery_control(p) <= fdr).sum()) or 1
        threshold = fdr * passed / len(words)
        if not len(in_doubt) or total >= max(3 / threshold, min(_FINE, _SPARE / passed)):
            return p
        total *= 2


def chance_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The squared distance between the two parts' means, on average over all possible dealings."""
    return float(np.vstack([first, second]).var(axis=0, ddof=1).sum() * (1 / len(first) + 1 / len(second)))


def _matches(first: np.ndarray, second: np.ndarray, count: int, rng: np.random.Generator) -> int:
    """In how many of `count` dealings the two parts differ at least as much as the real ones."""
    uses, m, n = np.vstack([first, second]), len(first), len(second)
    in_first = np.tile(np.arange(m + n) < m, (count + 1, 1)).astype(np.float32)  # row 0 stays the real one
    rng.permuted(in_first[1:], axis=1, out=in_first[1:])
    uses -= uses.mean(axis=0)  # so that the second part's sum is the opposite of the first's
    squares = np.square(uses).sum(axis=1)
    gaps, first_squares = np.square(in_first @ uses).sum(axis=1), in_first @ squares
    # Welch's statistic, since a word that has grown rarer has fewer and noisier uses with no change of sense.
    variances = (first_squares - gaps / m) / (m * (m - 1))
    variances += (squares.sum() - first_squares - gaps / n) / (n * (n - 1))
    scores = gaps / np.maximum(variances, 1e-4 * squares.mean() / (m + n) + 1e-12)
    return int((scores[1:] >= scores[0] * (1 - 1e-3) - 1e-6).sum())  # a tie counts, despite rounding
