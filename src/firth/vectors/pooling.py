"""Means of many bags of rows, on plain arrays."""

import numpy as np

from firth import machine
from firth.text.parallel import ordered_map
from firth.text.ragged import lengths_of, offsets_of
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
    table: np.ndarray, rows: np.ndarray, weights: np.ndarray, ids: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the size of each bag of words `ids[offsets[t]:offsets[t + 1]]`. An empty one gives zeros.

    Word w is row `rows[w]` of the float32 table, times `weights[w]`. It is left out if its row is −1.
    """
    from scipy.sparse import csr_array

    means = np.empty((len(offsets) - 1, table.shape[1]), np.float32)
    sizes = np.empty(len(means), np.int64)
    known = rows >= 0

    def fill(part: slice) -> None:
        bounds = offsets[part.start : part.stop + 1]
        words = ids[bounds[0] : bounds[-1]]
        kept = known.take(words)
        words, starts = words[kept], offsets_of(kept)[bounds - bounds[0]]
        sizes[part] = size = lengths_of(starts)
        bags = csr_array((weights.take(words), rows.take(words), starts), shape=(len(size), len(table)))
        bags.sum_duplicates()  # this sorts each bag too, so word order cannot change a sum's last digit
        bags.data = single(bags.data / size.repeat(lengths_of(bags.indptr)))
        means[part] = bags @ table

    parts = list(spans(len(means), _CELLS // table.shape[1]))
    list(ordered_map(fill, parts, machine.cpus() if len(parts) > 1 else 1))
    return means, sizes
