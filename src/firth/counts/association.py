"""Pointwise mutual information: how much more often a pair occurs than chance would have it."""

from typing import Any

import numpy as np
from scipy import sparse

from firth.counts.settings import Shift, Smoothing
from firth.counts.tables import as_sparse, stripes
from firth.settings import TextSettings, checked
from firth.text.parallel import ordered_map

_CELLS = 1 << 17  # worked on at a time


def ppmi(
    matrix: Any, smoothing: float = 1.0, shift: float = 1.0, *, threads: int | None = None
) -> sparse.csr_array:
    """max(log(P(w, c) / (P(w) · P(c))) − log(shift), 0) for each cell of a matrix of counts, in float64.

    Smoothing and the shift are those of Levy, Goldberg and Dagan (2015).

    Args:
        matrix: Counts, sparse, dense or in a `Table`. Rows are words and columns are contexts.
        smoothing: P(c) follows the context's count raised to this power.
        shift: The number of negative samples that PMI is shifted for.
        threads: Threads to work on. The default is the CPUs that this process may use.
    """
    smoothing, shift = checked("smoothing", smoothing, Smoothing), checked("shift", shift, Shift)
    threads = TextSettings(threads=threads).thread_count
    scores = as_sparse(matrix).astype(np.float64)  # a copy, whose counts turn into scores
    if scores.data.min(initial=1) <= 0:
        if scores.data.min() < 0:
            raise ValueError(f"counts cannot be negative, but the matrix holds {scores.data.min():g}")
        scores.eliminate_zeros()
    words, contexts = scores.sum(axis=1), scores.sum(axis=0)
    np.power(contexts, smoothing, out=contexts, where=contexts > 0)
    total = contexts.sum()

    def score(rows: tuple[int, int]) -> None:
        start, stop = rows
        cells = slice(scores.indptr[start], scores.indptr[stop])
        chance = np.repeat(words[start:stop] * shift, np.diff(scores.indptr[start : stop + 1]))
        chance *= contexts.take(scores.indices[cells])
        np.log(np.maximum(scores.data[cells] * total / chance, 1), out=scores.data[cells])

    list(ordered_map(score, stripes(scores.indptr, scores.nnz // _CELLS + 1), threads))
    scores.eliminate_zeros()
    return scores
