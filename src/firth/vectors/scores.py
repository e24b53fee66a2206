"""The arithmetic of evaluation."""

import math

import numpy as np

from firth.vectors import search
from firth.vectors.storage import Storage

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    """Rank correlation. NaN where either side has no two values that differ."""
    from scipy.stats import spearmanr

    if len(set(first)) < 2 or len(set(second)) < 2:
        return math.nan
    return float(spearmanr(first, second).statistic)


def spearman_interval(rho: float, pairs: int) -> tuple[float, float]:
    """A 95% interval by Fisher's transformation, with the variance of Bonett and Wright (2000)."""
    if math.isnan(rho):
        return rho, rho
    if pairs <= 3:
        return -1.0, 1.0
    # tanh(atanh ρ ± h), in a form that holds at ρ = ±1 too
    margin = math.tanh(_Z * math.sqrt((1 + rho**2 / 2) / (pairs - 3)))
    return (rho - margin) / (1 - rho * margin), (rho + margin) / (1 + rho * margin)


def accuracy_interval(right: int, asked: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    if asked == 0:
        return math.nan, math.nan
    margin = _Z * math.sqrt(right * (asked - right) / asked + _Z**2 / 4)
    low, high = ((right + _Z**2 / 2 + side * margin) / (asked + _Z**2) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def answer_analogies(
    storage: Storage, questions: np.ndarray, method: search.Method, groups: np.ndarray
) -> np.ndarray:
    """The best row for each of the (Q, 3) rows a, b and c, other than those three; −1 where there is none.

    `groups` maps each row to be searched to the first that is the same word, such as `Paris` to `paris`.
    A word of the question is barred in every letter case, and the answer is its group's row.
    """
    answers = np.full(len(questions), -1)
    k = 1 + 3 * int(np.bincount(groups).max(initial=1))
    for part in search.spans(len(questions), 4096):
        asked = questions[part]
        rows, _ = storage.analogies(storage[asked], k, method, top=len(groups))
        found = groups[rows]
        found[(found[:, :, None] == groups[asked][:, None, :]).any(axis=2)] = -1
        answers[part] = found[np.arange(len(found)), (found >= 0).argmax(axis=1)]
    return answers
