"""The rows of a table of vectors: how they are kept, read and searched."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from firth.formats.mapping import private_copy
from firth.formats.quantized import Quantized, quantize
from firth.formats.streams import row_blocks
from firth.text import Key
from firth.vectors import search
from firth.vectors.checks import require_choice
from firth.vectors.ranking import Ranking

_SIGNS = np.array([-1, 1, 1], np.float32)  # of a, b and c in 3CosAdd
_FEW_QUERIES = 8  # for more, it pays to widen int8 rows and take one matrix product
_ROUNDING = 1e-5  # more than float32 loses in a cosine


class Storage:
    """A read-only matrix of float32, float16 or int8, which may be mapped from a file.

    Queries reach rows through this class alone, so another type of row changes only `__getitem__` and
    `norms`, and another way to search only `nearest`. `keys` and `source` name a damaged row.
    """

    def __init__(self, matrix: np.ndarray, keys: Sequence[Key] = (), source: Path | None = None) -> None:
        self.array: Any = matrix
        if not isinstance(matrix, Quantized):
            self.array = read_only(matrix if matrix.dtype == np.float16 else search.single(matrix))
        self.dim, self.dtype, self.nbytes = self.array.shape[1], self.array.dtype, self.array.nbytes
        self.keys, self.source = keys or range(len(matrix)), source

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: int | slice | np.ndarray) -> np.ndarray:
        """Rows as float32. A slice of a float32 table is a view."""
        return search.single(self.array[rows])

    def copy(self) -> np.ndarray:
        """All rows as float32, in memory that no search reads."""
        return private_copy(self.array) if self.dtype == np.float32 else self[:]

    def normalized(self) -> np.ndarray:
        """A new float32 matrix of the rows at length 1."""
        matrix = np.empty(self.array.shape, np.float32)
        for start, block in row_blocks(self.array):
            self.require_finite(rows := search.single(block), self.keys[start : start + len(block)])
            matrix[start : start + len(block)] = search.unit(rows)
        return matrix

    @cached_property
    def norms(self) -> np.ndarray:
        """Each row's length."""
        norms = search.row_norms(self.array)
        self.require_finite(norms[:, None], self.keys)
        return read_only(norms)

    def nearest(
        self, queries: np.ndarray, k: int, top: int | None = None, among: np.ndarray | None = None
    ) -> Ranking:
        """The `k` rows nearest to each of the (Q, dim) queries, of the first `top` or of those `among`."""
        few = 0 < len(queries) <= _FEW_QUERIES and 0 < k < len(self.array[:top])
        if self.dtype == np.int8 and few and among is None:
            among = self._shortlist(queries, k, top)
        return search.nearest(self.array[:top], queries, k, self.norms, among)

    def _shortlist(self, queries: np.ndarray, k: int, top: int | None) -> np.ndarray:
        """The int8 rows that can be among the nearest, found by products of integers.

        Rounding a unit query to int8 moves no cosine by more than it moves the query. So a row that falls
        short of the k-th best by twice that cannot overtake it, and the search stays exact.
        """
        import simsimd

        directions = search.unit(queries)
        rounded = quantize(directions)
        cosines = np.asarray(simsimd.cdist(rounded.codes, self.array.codes[:top], "dot", out_dtype="float32"))
        cosines *= self._unit_scales[:top]
        cosines *= rounded.scales[:, None]
        errors = np.linalg.norm(directions - rounded, axis=1) + _ROUNDING
        floors = np.partition(cosines, -k)[:, -k] - 2 * errors
        return np.flatnonzero((cosines >= floors[:, None]).any(axis=0))

    @cached_property
    def _unit_scales(self) -> np.ndarray:
        """The scales that would give the int8 rows a length of 1."""
        return self.array.scales / np.where(self.norms, self.norms, 1)

    def analogies(
        self,
        terms: np.ndarray,
        k: int,
        method: search.Method,
        top: int | None = None,
        among: np.ndarray | None = None,
    ) -> Ranking:
        """As `nearest`, for the answers to "a is to b as c is to ?" with (Q, 3, dim) terms."""
        require_choice("method", method, search.METHODS)
        if method == "add":
            return self.nearest(_SIGNS @ search.unit(terms), k, top, among)
        return search.nearest_cosmul(self.array[:top], terms, k, self.norms, among)

    def require_finite(self, vectors: np.ndarray, keys: Sequence[Key]) -> None:
        """A firth file is not read when it is opened, so its rows are checked as they are used."""
        if (cell := np.isfinite(vectors).tobytes().find(0)) >= 0:  # on few numbers, quicker than `all`
            place = f"{self.source}: " if self.source else ""
            raise ValueError(f"{place}the vector of {keys[cell // vectors.shape[1]]!r} holds NaN or infinity")


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that refuses change."""
    view = array.view()
    view.flags.writeable = False
    return view
