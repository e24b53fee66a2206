"""The best few scores of each query, from scores that arrive in blocks."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

Ranking = tuple[np.ndarray, np.ndarray]  # rows and scores, each (Q, k), best first
Candidates = tuple[np.ndarray, ...]  # the query, column and score of each

_SAMPLE = 1 << 14  # scores from which a query's first threshold is taken
_LOWEST = np.array(-np.inf, np.float32)


class Leaders:
    """The `k` best columns so far in each row of a table, from blocks of which the first has `k` or more.

    One comparison with the k-th best score so far discards nearly every cell, so little is ever sorted.
    """

    def __init__(self, height: int, k: int) -> None:
        self._height, self._k, self._waiting = height, k, 0
        self._candidates: list[Candidates] = []
        self._threshold: np.ndarray | None = None

    def sift(self, block: np.ndarray, start: int) -> Candidates:
        """The cells that may lead, of a block whose first column is `start`. Any thread may call this."""
        if (threshold := self._threshold) is None:
            sample = block[:, : max(self._k, _SAMPLE)].copy()
            sample.partition(place := max(sample.shape[1] - self._k, 0))
            threshold = np.nextafter(sample[:, place, None], _LOWEST)
        order: Literal["C", "F"] = "C" if block.flags.c_contiguous else "F"
        (cells,) = (block > threshold).ravel(order).nonzero()
        queries, columns = np.unravel_index(cells, block.shape, order)
        return queries, columns + start, block[queries, columns]

    def add(self, candidates: Candidates) -> None:
        """Take what `sift` found in the next block."""
        self._candidates.append(candidates)
        self._waiting += len(candidates[0])
        if self._threshold is None or self._waiting >= self._height * self._k:
            self._settle()

    def ranking(self) -> Ranking:
        if self._waiting:
            self._settle()
        return self._ranking

    def _settle(self) -> None:
        queries, columns, scores = _merge(self._candidates, self._height, self._k)
        self._candidates, self._waiting = [(queries.ravel(), columns.ravel(), scores.ravel())], 0
        self._ranking, self._threshold = (columns, scores), scores[:, -1:].copy()


def best(blocks: Iterator[np.ndarray], k: int) -> Ranking:
    """The `k` best columns in each row of a table that arrives in blocks, the first at least `k` wide."""
    start, leaders = 0, None
    for block in blocks:
        leaders = leaders or Leaders(len(block), k)
        leaders.add(leaders.sift(block, start))
        start += block.shape[1]
    assert leaders
    return leaders.ranking()


def _merge(candidates: list[Candidates], height: int, k: int) -> tuple[np.ndarray, ...]:
    """The `k` best candidates of each query. The sort is stable, so ties keep the order of their columns."""
    queries, columns, scores = map(np.concatenate, zip(*candidates)) if len(candidates) > 1 else candidates[0]
    if height == 1:
        kept = (-scores).argsort(kind="stable")[None, :k]
    else:
        order = np.lexsort((-scores, queries.astype(np.min_scalar_type(height))))
        kept = order[queries[order].searchsorted(np.arange(height))[:, None] + np.arange(k)]
    return queries.take(kept), columns.take(kept), scores.take(kept)
