"""What workers send each other, and the rule that makes one change out of several to the same row.

Averaging the changes learns too slowly, and summing them overshoots where they point the same way. So the sum
is multiplied by their gradient diversity, Σ|change|² / |Σ change|² (Yin et al. 2018, "Gradient Diversity"),
capped at 1. It is 1 for orthogonal changes, which are then summed, and 1/n for n equal ones: their average.

The rows that a row is scored against share a mean direction, along which the row converges within a few
updates. That component is merged on its own. For the rest a longer step is safe, and `_GAIN` lengthens it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from firth.backends import Tables
from firth.jit import inline, lean_kernel

# Equal changes merge into this many times one of them. Measured with skip-gram on the 21.7M-token benchmark
# corpus and a quarter of it, with 2 and 8 workers: 1 learnt too slowly, and 1.75 overshot on the whole.
_GAIN = 1.4
_COMMON_ROWS = 2048  # the most frequent rows of a table, whose mean stands for that of all


class Changes(NamedTuple):
    """Row `rows[i]` moves by `scales[i] * codes[i]`. Eight bits are ample for an update of SGD."""

    rows: np.ndarray  # (n,) int32
    scales: np.ndarray  # (n,) float32
    codes: np.ndarray  # (n, dim) int8

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)


def changes(local: np.ndarray, synced: np.ndarray, rows: np.ndarray, dim: int) -> Changes:
    """How `local` differs from `synced`, for those of `rows` in which it does."""
    found = _empty_changes(len(rows), dim)
    return _first(_subtract(local, synced, rows, found, np.empty(dim, np.float32)), found)


def merge(parts: Sequence[Changes], common: np.ndarray, first_output: int) -> Changes:
    """One change for each row in `parts`. `common` is from `common_directions`."""
    every = Changes._make(map(np.concatenate, zip(*parts)))
    order, merged = np.argsort(every.rows, kind="stable"), _empty_changes(*every.codes.shape)
    total = np.empty(every.codes.shape[1], np.float32)
    return _first(_combine(every, order, common, first_output, merged, total), merged)


def common_directions(tables: Tables, visits: np.ndarray) -> np.ndarray:
    """Two unit vectors: the mean of what an input row is scored against, and of what any other row is."""
    means = np.zeros((2, tables.dim), np.float32)
    for mean, rows in zip(means, (slice(tables.first_output, tables.first_node), slice(tables.first_ngram))):
        mean += np.einsum("r,rk", visits[rows][:_COMMON_ROWS], tables.rows[rows][:_COMMON_ROWS, : tables.dim])
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), np.float32(1e-20))


@lean_kernel
def apply_changes(
    local: np.ndarray, synced: np.ndarray, rows: np.ndarray, scales: np.ndarray, codes: np.ndarray
) -> None:
    """Add merged changes to `synced`, and put those rows in place of the worker's `local`."""
    for i in range(len(rows)):
        row, copy, scale, code = synced[rows[i]], local[rows[i]], scales[i], codes[i]
        for k in range(len(code)):
            copy[k] = row[k] = row[k] + scale * np.float32(code[k])


def _empty_changes(count: int, dim: int) -> Changes:
    return Changes(np.empty(count, np.int32), np.empty(count, np.float32), np.empty((count, dim), np.int8))


def _first(count: int, found: Changes) -> Changes:
    return Changes._make(array[:count] for array in found)


@lean_kernel
def _subtract(
    local: np.ndarray, synced: np.ndarray, rows: np.ndarray, found: Changes, change: np.ndarray
) -> int:
    count = 0
    for row in rows:
        now, before = local[row], synced[row]
        for k in range(len(change)):
            change[k] = now[k] - before[k]
        count += _quantize(found, count, row, change)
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
            scale, code = every.scales[order[at]], every.codes[order[at]]
            for k in range(len(total)):
                total[k] += scale * np.float32(code[k])
            part = scale * _dot(code, direction)
            squares += scale * scale * _dot(code, code)
            along, along_squares = along + part, along_squares + part * part
            at += 1
        rest = np.float32(_diversity(_GAIN * (squares - along_squares), _dot(total, total) - along * along))
        correction = np.float32((_diversity(along_squares, along * along) - rest) * along)
        for k in range(len(total)):
            total[k] = rest * total[k] + correction * direction[k]
        count += _quantize(merged, count, row, total)
    return count


@njit(fastmath={"reassoc"}, forceinline=True)  # a sum vectorises only if its order is free
def _dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(a)):
        total += np.float32(a[k]) * np.float32(b[k])
    return total


@inline
def _diversity(sum_of_squares: float, square_of_sum: float) -> float:
    return sum_of_squares / square_of_sum if 0 < sum_of_squares < square_of_sum else 1.0


@inline
def _quantize(found: Changes, place: int, row: int, change: np.ndarray) -> bool:
    """Write a change at that place as a scale and 8-bit codes, unless it is zero."""
    bits = np.int32(0)  # as integers, floats keep their order, NaN comes last, and the loop vectorises
    for k in range(len(change)):
        bits = max(bits, np.int32(np.float32(change[k]).view(np.int32) & 0x7FFFFFFF))
    if bits == 0:
        return False
    scale = np.float32(np.int32(bits).view(np.float32) / 127 + 1e-37)
    found.rows[place], found.scales[place] = row, scale
    code, inverse = found.codes[place], np.float32(1 / scale)
    for k in range(len(change)):
        code[k] = np.rint(change[k] * inverse)
    return True
