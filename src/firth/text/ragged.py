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
