"""A thread's own copies of the rows that all threads would otherwise take from each other's caches."""

import numpy as np

from firth.backends.tables import LINE, aligned
from firth.jit import lean_kernel
from firth.simd import address, fma, keep_rolled, load, prefetch, splat, store, total

_LEAD = 8  # rows that are prefetched ahead of their turn


class Private:
    """`rows[i]` stands in for `table[hot[i]]`."""

    def __init__(self, table: np.ndarray, hot: np.ndarray) -> None:
        self._table, self._hot = table, hot
        self.rows, self._taken = aligned(2, len(hot), table.shape[1])

    def take(self) -> None:
        """Copy the table's rows."""
        self._exchange(merges=False)

    def merge(self) -> None:
        """Add to the table what the copies learnt since they were taken, and take them again."""
        self._exchange(merges=True)

    def _exchange(self, merges: bool) -> None:
        if len(self._hot):
            _exchange(self._table, self._hot, self.rows, self._taken, merges)


@lean_kernel
def _exchange(table: np.ndarray, hot: np.ndarray, rows: np.ndarray, taken: np.ndarray, merges: bool) -> None:
    """This thread's change and the others' are summed if they are orthogonal, and averaged if they are equal.

    That is Adasum (Maleki et al. 2021), except that opposed changes are summed too. A plain sum overshoots
    on the commonest words, where each thread has gone all the way to the optimum, and a plain mean learns
    the others too slowly.
    """
    for i in range(len(hot)):
        shared, own, before = address(table, hot[i]), address(rows, i), address(taken, i)
        ahead = min(i + _LEAD, len(hot) - 1)
        our_square = their_square = product = splat(0, LINE)
        for k in range(0, table.strides[0], 4 * LINE):
            keep_rolled()
            for soon in address(table, hot[ahead]), address(rows, ahead), address(taken, ahead):
                prefetch(soon + k)
            start = load(before + k, LINE)
            ours, theirs = load(own + k, LINE) - start, load(shared + k, LINE) - start
            our_square, their_square = fma(ours, ours, our_square), fma(theirs, theirs, their_square)
            product = fma(ours, theirs, product)
        common = max(total(product), 0) / 2
        our_part = 1 - common / (total(our_square) + 1e-30)
        their_excess = common / (total(their_square) + 1e-30)
        is_changed = merges and total(our_square) != 0
        for k in range(0, table.strides[0], 4 * LINE):
            keep_rolled()
            start, merged = load(before + k, LINE), load(shared + k, LINE)
            if is_changed:
                merged = merged + (load(own + k, LINE) - start) * our_part - (merged - start) * their_excess
                store(shared + k, merged)
            store(own + k, merged)
            store(before + k, merged)
