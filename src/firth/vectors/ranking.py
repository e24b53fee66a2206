"""The best few scores of each query, from scores that arrive in blocks."""

from collections.abc import Iterator

import numpy as np

Ranking = tuple[np.ndarray, np.ndarray]  # rows and scores, each (Q, k), best first

_SAMPLE = 1 << 14  # scores from which a query's first threshold is taken


def best(blocks: Iterator[np.ndarray], k: int) -> Ranking:
    """The `k` best columns in each row of a table that arrives in blocks, the first at least `k` wide.

    One comparison with the k-th best score so far discards nearly every cell, so little is ever sorted.
    """
    candidates: list[tuple[np.ndarray, ...]] = []  # queries, columns and scores
    start = waiting = 0
    for block in blocks:
        height, width = block.shape
        if start == 0:
            sample = block[:, : max(k, _SAMPLE)].copy()
            sample.partition(-k)
            threshold = np.nextafter(sample[:, -k, None], -np.inf)
        (cells,) = (block > threshold).ravel().nonzero()
        queries, columns = np.divmod(cells, width)
        candidates.append((queries, columns + start, block.take(cells)))
        start, waiting = start + width, waiting + len(queries)
        if waiting >= 2 * height * k:
            kept = _merge(candidates, height, k)
            candidates = [tuple(field.ravel() for field in kept)]
            threshold, waiting = kept[2][:, -1:], height * k
    _, columns, scores = _merge(candidates, height, k)
    return columns, scores


def _merge(candidates: list[tuple[np.ndarray, ...]], height: int, k: int) -> tuple[np.ndarray, ...]:
    """The `k` best candidates of each query. The sort is stable, so ties keep the order of their columns."""
    queries, columns, scores = map(np.concatenate, zip(*candidates)) if len(candidates) > 1 else candidates[0]
    if height == 1:
        kept = (-scores).argsort(kind="stable")[None, :k]
    else:
        order = np.lexsort((-scores, queries.astype(np.min_scalar_type(height))))
        kept = order[queries[order].searchsorted(np.arange(height))[:, None] + np.arange(k)]
    return queries[kept], columns[kept], scores[kept]
