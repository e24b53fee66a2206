"""Rows of different lengths in one flat array."""

from dataclasses import dataclass
from typing import Self

import numpy as np


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where rows of these `lengths` start, and then where the last one stops."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def lengths_of(offsets: np.ndarray) -> np.ndarray:
    """The lengths of the rows at these `offsets`. For a few rows it is far quicker than `np.diff`."""
    return offsets[1:] - offsets[:-1]


def run_bounds(keys: np.ndarray) -> np.ndarray:
    """Where each run of equal `keys` starts, and then where the last one stops."""
    changes = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each of `starts` and `lengths`, end to end."""
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(offsets[-1])
    return positions


@dataclass(frozen=True, eq=False)
class Ragged:
    """The `values` of all rows end to end, and the rows' `lengths`."""

    values: np.ndarray
    lengths: np.ndarray  # (rows,) int32

    def __add__(self, other: Self) -> Self:
        values = np.concatenate([self.values, other.values])
        return type(self)(values, np.concatenate([self.lengths, other.lengths]))

    def take(self, rows: np.ndarray) -> Self:
        """Those `rows`, in that order."""
        if (self.lengths == 1).all():
            return type(self)(self.values.take(rows), np.broadcast_to(np.int32(1), len(rows)))
        lengths = self.lengths.take(rows)
        return type(self)(self.values.take(ranges(offsets_of(self.lengths).take(rows), lengths)), lengths)


class GrowingRagged:
    """Rows of int32 that are added to and taken from, each at a cost that ignores how many there are."""

    def __init__(self, first: Ragged) -> None:
        self._values, self._offsets, self._rows = np.empty(0, np.int32), np.zeros(1, np.int64), 0
        self.extend(first)

    def extend(self, more: Ragged) -> None:
        """Add the rows of `more` at the end."""
        size = int(self._offsets[self._rows])
        self._values = _written(self._values, size, more.values)
        self._offsets = _written(self._offsets, self._rows, size + offsets_of(more.lengths))
        self._rows += len(more.lengths)

    def take(self, rows: np.ndarray) -> Ragged:
        """Those `rows`, in that order."""
        starts = self._offsets.take(rows)
        lengths = (self._offsets[1:].take(rows) - starts).astype(np.int32)
        return Ragged(self._values.take(starts if (lengths == 1).all() else ranges(starts, lengths)), lengths)


def _written(array: np.ndarray, start: int, values: np.ndarray) -> np.ndarray:
    """The `array` with those `values` from `start` on. If it is too short, a copy with room to spare."""
    if len(array) < (stop := start + len(values)):
        array = np.pad(array[:start], (0, 2 * stop - start))
    array[start:stop] = values
    return array
