"""Sparse matrices, as the stages pass them to one another."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from firth.text import Key


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A sparse matrix with one column for each word, most frequent first.

    Attributes:
        words: The word of each column.
        matrix: A SciPy CSR array.
    """

    words: list[Key]
    matrix: sparse.csr_array

    def __repr__(self) -> str:
        rows, columns = self.matrix.shape
        return f"Table({rows:,} rows × {columns:,} words, {self.matrix.nnz:,} cells filled)"


def as_sparse(matrix: Any) -> sparse.csr_array:
    """Any finite matrix with one entry for each cell. It may share memory with `matrix`."""
    if isinstance(matrix, Table):
        matrix = matrix.matrix
    if not sparse.issparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "biuf":
        raise ValueError(f"this takes a matrix of numbers, not {matrix.dtype} of shape {matrix.shape}")
    matrix = sparse.csr_array(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        raise ValueError("the matrix holds NaN or infinity")
    return matrix


def stripes(offsets: np.ndarray, count: int) -> list[tuple[int, int]]:
    """The start and stop of up to `count` runs of rows of about equal size. Row r starts at `offsets[r]`."""
    inner = np.searchsorted(offsets, np.linspace(0, offsets[-1], count + 1)[1:-1])
    return list(itertools.pairwise(sorted({0, *inner.tolist(), len(offsets) - 1})))
