"""Splitting bytes into pieces and numbering the distinct ones, in one pass and without the GIL."""

from typing import Any

import numpy as np
from numba import int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from firth.jit import lean_kernel
from firth.simd import address, prefetch

LINE_END = 0  # the code of a line feed that separates. Pieces count from 1

# The highest byte that separates pieces.
WHITE_SPACE = ord(" ")  # and control characters
NUL = 0

_EACH_BYTE = uint64(0x0101010101010101)
_TOP_BITS = uint64(0x8080808080808080)
_FIBONACCI = uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / φ, for Knuth's multiplicative hashing
_LONG = uint64(1 << 63)  # marks a key that is a hash. A piece of up to 7 bytes is its own key
_ONE, _EIGHT = uint64(1), uint64(8)

_BATCH = 64  # pieces
_PIECE = np.dtype(
    [
        ("start", np.uint64),
        ("last", np.uint64),  # where the eight bytes start that hold its end
        ("bits", np.uint64),  # of those, how many are its own
        ("key", np.uint64),  # 0 for an empty one
        ("slot", np.uint64),  # where the search for it starts
    ]
)


class Interner:
    """A hash table of pieces, which gives each new one the next code."""

    def __init__(self, separator: int, capacity: int = 1000) -> None:
        self._separator = separator
        self._terminator = 0 if separator == NUL else ord("\n")
        # Each slot holds a key, and then its piece's start in the store << 32 | its code. A batch
        # that starts at half full must not fill them all.
        self._slots = np.zeros((2 << max(capacity, 2 * _BATCH).bit_length(), 2), np.uint64)
        self._store = np.empty(0, np.uint8)
        self.count = self.size = 0  # of the distinct pieces, and of their bytes

    def pieces(self, start: int = 0) -> bytes:
        """The distinct pieces from `start`, an earlier `size`, on. A line feed or a NUL follows each."""
        return self._store[start : self.size].tobytes()

    def intern(self, data: bytes) -> np.ndarray:
        """The code of each piece and line end in `data`."""
        text = _as_uint64s(data + bytes(8))
        if (most := self.size + len(text) + 8) >> 32:
            raise ValueError("the corpus's distinct tokens take more than 4 GB")
        if len(self._store) < most:
            store = np.empty(self.size + most, np.uint8)
            store[: self.size] = self._store[: self.size]
            self._store = store
        codes, read, written = np.empty(len(text), np.int32), 0, 0
        batch = np.empty(_BATCH, _PIECE)
        while True:
            read, written, self.count, self.size = _intern(
                text, read, codes, written, self._slots, _as_uint64s(self._store), self.count, self.size,
                self._separator, self._terminator, batch,
            )  # fmt: skip
            if read == len(text):
                return codes[:written]
            self._grow()

    def _grow(self) -> None:
        pieces = self.pieces()
        self._slots = np.zeros((4 * len(self._slots), 2), np.uint64)
        self.count = self.size = 0
        self.intern(pieces)


def _as_uint64s(data: Any) -> np.ndarray:
    """Entry i is the eight bytes from i on, with the first in the lowest bits."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=(1,))


@lean_kernel
def _intern(
    text: np.ndarray, read: int, codes: np.ndarray, written: int, slots: np.ndarray, store: np.ndarray,
    count: int, size: int, separator: int, terminator: int, batch: np.ndarray,
) -> tuple[Any, Any, int, int]:  # fmt: skip
    """Stops early when the table is half full. Unsigned indices spare Numba's test for negative ones.

    A batch of pieces is found before any is looked up, so that their cache misses overlap.
    """
    start, out, last_slot = uint64(read), uint64(written), uint64(len(slots) - 1)
    above = _EACH_BYTE * uint64(separator + 1)
    while start < uint64(len(text)) and 2 * count < len(slots):
        found = uint64(0)
        while start < uint64(len(text)) and found < uint64(len(batch)):
            at, key = start, uint64(0)
            while True:
                flags = (text[at] - above) & ~text[at] & _TOP_BITS  # the lowest marks the first separator
                if flags:
                    break
                key = (key ^ key >> uint64(32) ^ text[at]) * _FIBONACCI | _LONG
                at += _EIGHT
            bits = trailing_zeros(flags) - uint64(7)  # type: ignore[call-arg]
            piece, key = batch[found], key ^ text[at] & (_ONE << bits) - _ONE
            piece.start, piece.last, piece.bits, piece.key = start, at, bits, key
            piece.slot = (key ^ key >> uint64(32)) * _FIBONACCI >> uint64(32) & last_slot
            prefetch(address(slots, int64(piece.slot)))
            start, found = at + (bits >> uint64(3)) + _ONE, found + _ONE

        for i in range(found):
            piece = batch[i]
            key, at, bits, slot = piece.key, piece.last, piece.bits, piece.slot
            # The last eight bytes, as they are stored.
            ending = text[at] & (_ONE << bits) - _ONE | uint64(terminator) << bits
            if key:
                while slots[slot, 0]:
                    if slots[slot, 0] == key:
                        if at == piece.start:
                            break
                        stored, place = slots[slot, 1] >> uint64(32), piece.start
                        while place < at and store[stored] == text[place]:
                            stored, place = stored + _EIGHT, place + _EIGHT
                        if place == at and store[stored] & (uint64(256) << bits) - _ONE == ending:
                            break
                    slot = slot + _ONE & last_slot
                if not slots[slot, 0]:
                    count += 1
                    slots[slot, 0], slots[slot, 1] = key, size << 32 | count
                    for place in range(piece.start, at, _EIGHT):
                        store[size] = text[place]
                        size += 8
                    store[size] = ending
                    size += int64(bits) // 8 + 1
                codes[out] = slots[slot, 1]
                out += _ONE
            if text[at] >> bits & uint64(255) == uint64(10):
                codes[out] = LINE_END
                out += _ONE
    return np.int64(start), np.int64(out), count, size
