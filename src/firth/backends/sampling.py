"""The distribution of negatives, and a table that draws from it in constant time."""

import numpy as np


def noise_distribution(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Each word's chance to be drawn as a negative. A word that was never seen has none."""
    weights = np.power(counts / counts.max(), exponent, where=counts > 0, out=np.zeros(len(counts)))
    return weights / weights.sum()


def kept_distribution(counts: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """Each word's share of the tokens that subsampling keeps."""
    kept = counts * keep
    return kept / kept.sum()


def alias_table(chances: np.ndarray) -> np.ndarray:
    """Walker's table, (V, 2) int32: pick a row, and keep it if 31 random bits are below its first entry.

    Otherwise take its second entry. Words with less than an even share are topped up from those with more,
    in order; one that has given too much is topped up by the next.
    """
    mass = chances * len(chances)
    is_poor = mass < min(1, mass.max())
    poor, rich = np.flatnonzero(is_poor), np.flatnonzero(~is_poor)
    taken = np.append(0, np.cumsum(1 - mass[poor]))
    spare = np.cumsum(mass[rich] - 1)
    alias = np.empty(len(mass), np.int32)
    alias[poor] = rich[np.searchsorted(spare[:-1], taken[:-1], side="right")]
    alias[rich] = np.append(rich[1:], rich[-1])
    mass[rich] = 1 + spare - taken[np.searchsorted(taken[:-1], spare)]
    return np.column_stack([np.clip(mass * 2**31, 0, 2**31 - 1).astype(np.int32), alias])
