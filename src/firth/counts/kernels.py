"""The compiled loops of counting and of the SVD. Each works on a run of rows, so threads share no cell."""

import numpy as np
from numba import float32, int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from firth.jit import inline, kernel, lean_kernel
from firth.text import END
from firth.windows import context_weight


@kernel
def concordance(ids: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: word w stands at `positions[offsets[w]:offsets[w + 1]]` of `ids`."""
    offsets = np.zeros(words + 2, np.int64)
    for word in ids:
        if word != END:
            offsets[word + 2] += 1
    for word in range(words):
        offsets[word + 2] += offsets[word + 1]
    positions = np.empty(offsets[-1], np.uint32)
    for position, word in enumerate(ids):
        if word != END:
            positions[offsets[word + 1]] = position
            offsets[word + 1] += 1
    return offsets[:-1], positions


@kernel
def count_rows(
    ids: np.ndarray,
    fresh: int,
    offsets: np.ndarray,
    positions: np.ndarray,
    words: int,
    window: int,
    slope: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows of the co-occurrence matrix, as CSR's three arrays. `ids` starts and ends with END.

    Pairs that lie wholly before `fresh` are left out. Weights are whole numbers, whose sums are exact in
    any order.
    """
    rows = len(offsets) - 1
    totals = np.zeros(words)
    # A bit for each filled cell and a bit for each 64 of those: they give a row's cells in order, unsorted.
    filled, groups = np.zeros(words // 64 + 1, np.uint64), np.zeros(words // 4096 + 1, np.uint64)
    data, indices, indptr = np.empty(0), np.empty(0, np.int32), np.zeros(rows + 1, np.int64)
    for row in range(rows):
        for occurrence in range(offsets[row], offsets[row + 1]):
            centre = int64(positions[occurrence])
            for side in (-1, 1):
                for distance in range(1, window + 1):
                    place = centre + side * distance
                    context = ids[uint64(place)]
                    if context == END:
                        break
                    if max(centre, place) >= fresh:
                        totals[uint64(context)] += context_weight(distance, window, slope)
                        _set_bit(filled, context)
                        _set_bit(groups, context >> 6)
        size = indptr[row]
        if offsets[row] < offsets[row + 1]:
            if size + words > len(data):
                data, indices = _grown(data, size, words), _grown(indices, size, words)
            size = _drain(totals, filled, groups, data, indices, size)
        indptr[row + 1] = size
    return data[: indptr[-1]], indices[: indptr[-1]], indptr


@kernel
def _grown(array: np.ndarray, used: int, room: int) -> np.ndarray:
    larger = np.empty(4 * (used + room), array.dtype)
    for place in range(used):
        larger[place] = array[place]
    return larger


@inline
def _drain(
    totals: np.ndarray,
    filled: np.ndarray,
    groups: np.ndarray,
    data: np.ndarray,
    indices: np.ndarray,
    size: int,
) -> int:
    """Move a row's totals to the end of `data` and `indices`, and leave zeros. Returns the new size."""
    for high in range(len(groups)):
        while groups[high]:
            group = _take_lowest_bit(groups, high)
            while filled[group]:
                context = _take_lowest_bit(filled, group)
                data[size], indices[size] = totals[context], context
                totals[context] = 0
                size += 1
    return size


@inline
def _set_bit(bits: np.ndarray, bit: int) -> None:
    bits[uint64(bit >> 6)] |= uint64(1) << uint64(bit & 63)


@inline
def _take_lowest_bit(bits: np.ndarray, at: int) -> int:
    value = bits[at]
    bits[at] = value & (value - uint64(1))
    return 64 * at + int64(trailing_zeros(value))  # type: ignore[call-arg, operator]


@lean_kernel
def multiply_rows(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, vector: np.ndarray, out: np.ndarray
) -> None:
    """Rows of a CSR matrix times a vector. `indices` is unsigned, which spares a test for each cell."""
    one, two, three, four = uint64(1), uint64(2), uint64(3), uint64(4)
    for row in range(len(out)):
        cell, stop = uint64(indptr[row]), uint64(indptr[row + 1])
        a = b = c = d = float32(0)  # four sums, so that no addition waits for the last
        while cell + four <= stop:
            a += data[cell] * vector[indices[cell]]
            b += data[cell + one] * vector[indices[cell + one]]
            c += data[cell + two] * vector[indices[cell + two]]
            d += data[cell + three] * vector[indices[cell + three]]
            cell += four
        for last in range(cell, stop):
            a += data[last] * vector[indices[last]]
        out[row] = (a + b) + (c + d)
