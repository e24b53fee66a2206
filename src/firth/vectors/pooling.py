"""Means of many bags of rows, on plain arrays."""

import numpy as np

from firth import machine
from firth.text.parallel import ordered_map
from firth.text.ragged import lengths_of, run_bounds
from firth.vectors.search import single, spans

SIF = 1e-3  # a word of this probability counts half (Arora, Liang and Ma 2017)

_CELLS = 1 << 20  # of the means that one thread makes at a time


def sif_weights(rows: np.ndarray, counts: np.ndarray | None, size: int) -> np.ndarray:
    """a / (a + p) for rows of a table of `size` words. Without counts, Zipf's law gives p from the rank."""
    if counts is None or not (total := counts.sum()):
        shares = 1 / ((np.maximum(rows, 0) + 1) * (np.log(size + 0.5) + np.euler_gamma))
    else:
        shares = counts[rows] / total
    return SIF / (SIF + np.where(rows >= 0, shares, 0))


def bag_means(
    table: np.ndarray, rows: np.ndarray, offsets: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the size of each bag `rows[offsets[t]:offsets[t + 1]]` of a float32 table.

    Row −1 is left out, and an empty bag gives zeros. `weights` scales each row of the table.
    """
    from scipy.sparse import csr_array

    means = np.empty((len(offsets) - 1, table.shape[1]), np.float32)
    sizes = np.empty(len(means), np.int64)

    def fill(part: slice) -> None:
        bounds = offsets[part.start : part.stop + 1]
        members, repeats, starts, sizes[part] = _count_rows(rows[bounds[0] : bounds[-1]], lengths_of(bounds))
        shares = repeats / sizes[part].repeat(lengths_of(starts))
        if weights is not None:
            shares *= weights[members]
        bags = csr_array((single(shares), members, starts), shape=(len(starts) - 1, len(table)))
        means[part] = bags @ table

    parts = list(spans(len(means), _CELLS // table.shape[1]))
    list(ordered_map(fill, parts, machine.cpus() if len(parts) > 1 else 1))
    return means, sizes


def _count_rows(rows: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct rows of the bags without −1, their repeats, where each bag starts, and its size.

    Each bag ascends, so that word order cannot change a sum's last digit. SciPy's `sum_duplicates` does the
    same, but takes far longer on long texts.
    """
    labels = np.arange(len(lengths) + 1) << 32
    keys = labels[:-1].repeat(lengths)
    keys |= rows  # −1 stays −1, and sorts before every bag
    keys.sort()
    keys = keys[keys.searchsorted(0) :]
    runs, starts = run_bounds(keys), keys.searchsorted(labels)
    distinct = keys[runs[:-1]].astype(np.int32)
    return distinct, lengths_of(runs), runs.searchsorted(starts).astype(np.int32), lengths_of(starts)
