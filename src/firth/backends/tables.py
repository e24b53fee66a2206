"""All the rows that training changes, in one array."""

import dataclasses
from dataclasses import dataclass
from typing import Self

import numpy as np

from firth import machine

LINE = 16  # floats in a cache line
_PAGE = 1024  # floats


@dataclass(frozen=True, eq=False)
class Tables:
    """The words' own rows, then the n-grams', then the words' output rows, then the tree's nodes.

    Each row starts on a cache line and is padded with zeros, so that no two rows share a line.
    """

    rows: np.ndarray  # (N, dim rounded up to LINE) float32
    dim: int
    first_ngram: int  # also the number of words
    first_output: int
    first_node: int

    @classmethod
    def zeros(cls, dim: int, words: int, ngrams: int = 0, outputs: int = 0, nodes: int = 0) -> Self:
        count, width = words + ngrams + outputs + nodes, -(-dim // LINE) * LINE
        machine.require_memory(
            4 * count * width,
            f"the tables for {words:,} words at {dim:,} dimensions",
            "lower dim or max_vocabulary, or raise min_count",
        )
        return cls(aligned(count, width), dim, words, words + ngrams, words + ngrams + outputs)

    @property
    def words(self) -> np.ndarray:
        return self.rows[: self.first_ngram, : self.dim]

    @property
    def ngrams(self) -> np.ndarray:
        return self.rows[self.first_ngram : self.first_output, : self.dim]

    @property
    def inputs(self) -> np.ndarray:
        """The words' rows and the n-grams'."""
        return self.rows[: self.first_output, : self.dim]

    @property
    def outputs(self) -> np.ndarray:
        return self.rows[self.first_output : self.first_node, : self.dim]

    @property
    def nodes(self) -> np.ndarray:
        return self.rows[self.first_node :, : self.dim]

    def packed(self) -> Self:
        """The same memory with the padding squeezed out, and read-only. The original is spent."""
        dense = self.rows.reshape(-1)[: len(self.rows) * self.dim].reshape(-1, self.dim)
        for block in blocks(self.rows):
            dense[block] = self.rows[block, : self.dim]
        dense.flags.writeable = False
        return dataclasses.replace(self, rows=dense)


def aligned(*shape: int) -> np.ndarray:
    """A zeroed float32 array that starts on a cache line, and shares no page with another array.

    A core prefetches the lines around those that it uses, and so would take them from another thread.
    """
    size = int(np.prod(shape))
    raw = np.empty(size + 2 * _PAGE + LINE, np.float32)
    raw.fill(0)  # `zeros` does not ask for huge pages in all releases
    skip = _PAGE + -raw.ctypes.data % (4 * LINE) // 4
    return raw[skip : skip + size].reshape(shape)


def blocks(table: np.ndarray) -> list[slice]:
    """The rows of a table in pieces so small that a copy of one costs no memory to speak of."""
    step = max(2**18 // table.shape[1], 1)
    return [slice(start, start + step) for start in range(0, len(table), step)]
