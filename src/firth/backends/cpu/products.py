"""The matrix products of a step, held in registers.

Each works on LANES hidden rows and a list of table rows, given by address. Rows start on a cache line and
are padded with zeros to a whole number of them.
"""

from typing import Any

from numba import int64, uint64
from numpy import ndarray

from firth.backends.tables import LINE
from firth.jit import inline
from firth.simd import REGISTER, address, fma, keep_rolled, load, prefetch, splat, store, sums

LANES = 4  # hidden rows in one step
_STRIP = 4 * LINE  # floats


@inline
def score(rows: ndarray, count: int, hidden: ndarray, dim: int, into: ndarray, upcoming: ndarray) -> None:
    """into = rows · hiddenᵀ, two rows at a time. Each line read prefetches one of `upcoming`."""
    for j in range(0, count, 2):
        row, other = rows[uint64(j)].address, rows[uint64(j + 1)].address
        soon, also_soon = upcoming[uint64(j)].address, upcoming[uint64(j + 1)].address
        a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = splat(0, REGISTER)
        for k in range(0, 4 * dim, 4 * REGISTER):
            keep_rolled()
            prefetch(soon + k)
            prefetch(also_soon + k)
            x, y = load(row + k, REGISTER), load(other + k, REGISTER)
            a, b = load(address(hidden, 0) + k, REGISTER), load(address(hidden, 1) + k, REGISTER)
            c, d = load(address(hidden, 2) + k, REGISTER), load(address(hidden, 3) + k, REGISTER)
            a0, b0, c0, d0 = fma(x, a, a0), fma(x, b, b0), fma(x, c, c0), fma(x, d, d0)
            a1, b1, c1, d1 = fma(y, a, a1), fma(y, b, b1), fma(y, c, c1), fma(y, d, d1)
        store(address(into, j), sums((a0, b0, c0, d0, a1, b1, c1, d1)))


@inline
def gather(rows: ndarray, weights: ndarray, count: int, into: ndarray) -> None:
    """into = weightsᵀ · rows."""
    zero = splat(0, REGISTER)
    for k in range(0, into.strides[0], 4 * REGISTER):
        totals = zero, zero, zero, zero
        for j in range(uint64(count)):
            keep_rolled()
            totals = _added(totals, load(rows[j].address + k, REGISTER), weights[j])
        _store_lanes(into, k, totals)


@inline
def scatter(
    rows: ndarray, weights: ndarray, count: int, hidden: ndarray, first: int, last: int,
    scaled: bool, gathers: bool, into: ndarray,
) -> None:  # fmt: skip
    """rows += weights · hidden, from byte `first` to `last`. Unless `scaled`, all the rows' scales are 1.

    If it `gathers`, it does that job too, at almost no cost.
    """
    zero = splat(0, REGISTER)
    for k in range(first, last, 4 * REGISTER):
        a, b = load(address(hidden, 0) + k, REGISTER), load(address(hidden, 1) + k, REGISTER)
        c, d = load(address(hidden, 2) + k, REGISTER), load(address(hidden, 3) + k, REGISTER)
        totals = zero, zero, zero, zero
        for j in range(uint64(count)):
            keep_rolled()
            at, w = rows[j].address + k, weights[j]
            x = load(at, REGISTER)
            totals = _added(totals, x, w)
            if not scaled:
                store(at, fma(d, w[3], fma(c, w[2], fma(b, w[1], fma(a, w[0], x)))))
            elif rows[j].scale:
                store(at, fma(fma(d, w[3], fma(c, w[2], fma(b, w[1], a * w[0]))), rows[j].scale, x))
        if gathers:
            _store_lanes(into, k, totals)


@inline
def _added(totals: Any, x: Any, weights: ndarray) -> Any:
    a, b, c, d = totals
    return fma(x, weights[0], a), fma(x, weights[1], b), fma(x, weights[2], c), fma(x, weights[3], d)


@inline
def _store_lanes(into: ndarray, k: int, totals: Any) -> None:
    for lane in range(LANES):
        store(address(into, lane) + k, totals[lane])


def _summing(floats: int) -> Any:
    @inline
    def sum_rows(rows: ndarray, share: float, low: int, high: int, to: int, size: int) -> None:
        for start in range(0, size, 4 * floats):
            k, total = min(start, size - 4 * floats), splat(0, floats)  # the last piece may overlap
            for j in range(uint64(low), uint64(high)):
                keep_rolled()
                total = fma(load(rows[j].address + k, floats), rows[j].factor, total)
            store(to + k, total * share)

    return sum_rows


_sum_wide, _sum_narrow = _summing(_STRIP), _summing(LINE)


@inline
def pool(rows: ndarray, ends: ndarray, shares: ndarray, into: ndarray) -> None:
    """Make each lane of `into` the weighted sum of its run of `rows`, which stops at `ends[lane]`."""
    low, size = int64(0), into.strides[0]
    for lane in range(len(into)):
        if size >= 4 * _STRIP:
            _sum_wide(rows, shares[lane], low, ends[lane], address(into, lane), size)
        else:
            _sum_narrow(rows, shares[lane], low, ends[lane], address(into, lane), size)
        low = ends[lane]


@inline
def add_row(to: int, row: int, weight: float, first: int, last: int) -> None:
    """to += weight × row, from byte `first` to `last`."""
    k = first
    while k + 4 * _STRIP <= last:
        keep_rolled()
        store(to + k, fma(load(row + k, _STRIP), weight, load(to + k, _STRIP)))
        k += 4 * _STRIP
    while k < last:
        keep_rolled()
        store(to + k, fma(load(row + k, LINE), weight, load(to + k, LINE)))
        k += 4 * LINE


@inline
def fetch(rows: ndarray, low: int, high: int, size: int) -> None:
    """Start to fetch that range of rows, each of so many bytes."""
    for j in range(low, high):
        for k in range(0, size, 4 * LINE):
            keep_rolled()
            prefetch(rows[uint64(j)].address + k)
