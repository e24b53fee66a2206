"""The best few scores of each query, out of a table that is never whole."""

from collections.abc import Iterator

import numpy as np

Ranking = tuple[np.ndarray, np.ndarray]  # rows and scores, each (Q, k), best first. Row −1 fills a short list

_SAMPLE = 1 << 14  # scores from which a query's first floor is taken


def best(blocks: Iterator[np.ndarray], k: int) -> Ranking:
    """The `k` best columns in each row of a table that arrives in blocks, the first at least `k` wide.

    One comparison with the k-th best score so far discards nearly every cell, so little is ever sorted.
    """
    candidates: list[tuple[np.ndarray, ...]] = []  # queries, columns and scores
    start = waiting = 0
    for block in blocks:
        height, width = block.shape
        if start == 0:
            floor = np.nextafter(
                np.partition(block[:, : max(k, _SAMPLE)], -k, axis=1)[:, [-k]], np.float32(-np.inf)
            )
        queries, columns = _above(block, floor)
        candidates.append((queries, columns + start, block[queries, columns]))
        start, waiting = start + width, waiting + len(queries)
        if waiting >= 2 * height * k:
            kept = _merge(candidates, height, k)
            candidates, floor, waiting = [tuple(field.ravel() for field in kept)], kept[2][:, -1:], height * k
    _, columns, scores = _merge(candidates, height, k)
    return columns, scores


def best_of_one(scores: np.ndarray, k: int) -> np.ndarray:
    """The places of the `k` highest scores, as `best` would give them for a single row."""
    if not (k := min(k, len(scores))):
        return np.empty(0, np.int64)
    sample = scores[: max(100 * k, _SAMPLE)].copy()
    sample.partition(len(sample) - k)
    (places,) = (scores >= sample[-k]).nonzero()
    return places[(-scores[places]).argsort(kind="stable")[:k]]


def _above(block: np.ndarray, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells above their row's floor. A maximum is the quickest pass, and soon rules out most rows."""
    hopeful = np.flatnonzero(block.max(axis=1) > floor[:, 0])
    chosen = hopeful if 2 * len(hopeful) < len(block) else slice(None)
    places, columns = np.divmod(np.flatnonzero(block[chosen] > floor[chosen]), block.shape[1])
    return np.arange(len(block))[chosen][places], columns


def _merge(candidates: list[tuple[np.ndarray, ...]], height: int, k: int) -> tuple[np.ndarray, ...]:
    """The `k` best candidates of each query. The sort is stable, so ties keep the order of their columns."""
    queries, columns, scores = map(np.concatenate, zip(*candidates))
    order = np.lexsort((-scores, queries.astype(np.min_scalar_type(height))))
    kept = order[np.searchsorted(queries[order], np.arange(height))[:, None] + np.arange(k)]
    return queries[kept], columns[kept], scores[kept]


def without(rows: np.ndarray, scores: np.ndarray, exclude: np.ndarray, k: int) -> Ranking:
    """The first `k` entries of each ranking that are not among its (Q, E) excluded rows."""
    for barred in exclude.T:
        rows[rows == barred[:, None]] = -1
    order = np.argsort(rows < 0, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1)
