"""What workers send each other, and the rule that makes one change out of several to the same row.

Changes that point different ways are different lessons, and add up. Changes that agree are one lesson learnt
several times, and their sum would overshoot. Σ|change|² / |Σ change|² tells the two apart: it is 1 for the
first kind, and 1/n for n equal changes. The sum is multiplied by it, but never lengthened.

The rows that a row is scored against have one direction in common, along which it settles within a few
visits. That direction is judged apart from the rest, where a longer step is safe.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from firth.backends import Tables
from firth.jit import inline, lean_kernel

_BOLDNESS = 1.4  # the most that agreeing changes come to, in multiples of one. From 2 on, a row could swing
_FREQUENT = 2048  # rows that show a table's common direction


class Changes(NamedTuple):
    """Row `rows[i]` moves by `scales[i] * steps[i]`. A byte for each number is ample for a step of SGD."""

    rows: np.ndarray  # (n,) int32
    scales: np.ndarray  # (n,) float32
    steps: np.ndarray  # (n, dim) int8

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)


def changes(own: np.ndarray, agreed: np.ndarray, rows: np.ndarray, dim: int) -> Changes:
    """How `own` differs from `agreed`, for those of `rows` in which it does."""
    found = _room(len(rows), dim)
    return _first(_subtract(own, agreed, rows, found, np.empty(dim, np.float32)), found)


def merge(parts: Sequence[Changes], common: np.ndarray, first_output: int) -> Changes:
    """One change for each row in `parts`. `common` is from `common_directions`."""
    every = Changes._make(map(np.concatenate, zip(*parts)))
    order, merged = np.argsort(every.rows, kind="stable"), _room(*every.steps.shape)
    total = np.empty(every.steps.shape[1], np.float32)
    return _first(_combine(every, order, common, first_output, merged, total), merged)


def common_directions(tables: Tables, visits: np.ndarray) -> np.ndarray:
    """Two unit vectors: the mean of what an input row is scored against, and of what any other row is."""
    means = np.zeros((2, tables.dim), np.float32)
    for mean, rows in zip(means, (slice(tables.first_output, tables.first_node), slice(tables.first_ngram))):
        mean += np.einsum("r,rk", visits[rows][:_FREQUENT], tables.rows[rows][:_FREQUENT, : tables.dim])
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), np.float32(1e-20))


@lean_kernel
def adopt(
    own: np.ndarray, agreed: np.ndarray, rows: np.ndarray, scales: np.ndarray, steps: np.ndarray
) -> None:
    """Add merged changes to `agreed`, and put those rows in place of the worker's `own`."""
    for i in range(len(rows)):
        row, copy, scale, step = agreed[rows[i]], own[rows[i]], scales[i], steps[i]
        for k in range(len(step)):
            copy[k] = row[k] = row[k] + scale * np.float32(step[k])


def _room(count: int, dim: int) -> Changes:
    return Changes(np.empty(count, np.int32), np.empty(count, np.float32), np.empty((count, dim), np.int8))


def _first(count: int, found: Changes) -> Changes:
    return Changes._make(array[:count] for array in found)


@lean_kernel
def _subtract(
    own: np.ndarray, agreed: np.ndarray, rows: np.ndarray, found: Changes, change: np.ndarray
) -> int:
    count = 0
    for row in rows:
        now, before = own[row], agreed[row]
        for k in range(len(change)):
            change[k] = now[k] - before[k]
        count += _record(found, count, row, change)
    return count


@lean_kernel
def _combine(
    every: Changes,
    order: np.ndarray,
    common: np.ndarray,
    first_output: int,
    merged: Changes,
    total: np.ndarray,
) -> int:
    count = at = 0
    while at < len(order):
        row = every.rows[order[at]]
        direction = common[1 if row >= first_output else 0]
        squares = along = along_squares = 0.0
        for k in range(len(total)):
            total[k] = 0
        while at < len(order) and every.rows[order[at]] == row:
            scale, step = every.scales[order[at]], every.steps[order[at]]
            for k in range(len(total)):
                total[k] += scale * np.float32(step[k])
            part = scale * _dot(step, direction)
            squares += scale * scale * _dot(step, step)
            along, along_squares = along + part, along_squares + part * part
            at += 1
        rest = np.float32(_share(_BOLDNESS * (squares - along_squares), _dot(total, total) - along * along))
        correction = np.float32((_share(along_squares, along * along) - rest) * along)
        for k in range(len(total)):
            total[k] = rest * total[k] + correction * direction[k]
        count += _record(merged, count, row, total)
    return count


@njit(fastmath={"reassoc"}, forceinline=True)  # a sum vectorises only if its order is free
def _dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(a)):
        total += np.float32(a[k]) * np.float32(b[k])
    return total


@inline
def _share(sum_of_squares: float, square_of_sum: float) -> float:
    return sum_of_squares / square_of_sum if 0 < sum_of_squares < square_of_sum else 1.0


@inline
def _record(found: Changes, place: int, row: int, change: np.ndarray) -> bool:
    """Write a change at that place, unless it is zero."""
    bits = np.int32(0)  # as integers, floats keep their order, NaN comes last, and the loop vectorises
    for k in range(len(change)):
        bits = max(bits, np.int32(np.float32(change[k]).view(np.int32) & 0x7FFFFFFF))
    if bits == 0:
        return False
    scale = np.float32(np.int32(bits).view(np.float32) / 127 + 1e-37)
    found.rows[place], found.scales[place], step, inverse = (
        row,
        scale,
        found.steps[place],
        np.float32(1 / scale),
    )
    for k in range(len(change)):
        step[k] = np.rint(change[k] * inverse)
    return True
