"""The rows of a table of vectors: how they are kept, read and searched."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from firth.text import Key
from firth.vectors import search
from firth.vectors.checks import require_choice
from firth.vectors.ranking import Ranking

_SIGNS = np.array([-1, 1, 1], np.float32)  # of a, b and c in 3CosAdd


class Storage:
    """A read-only matrix of float32 or float16, which may be mapped from a file.

    Queries reach rows through this class alone, so another type of row changes only `__getitem__` and
    `norms`, and another way to search only `nearest`. `keys` and `source` name a damaged row.
    """

    def __init__(self, matrix: np.ndarray, keys: Sequence[Key] = (), source: Path | None = None) -> None:
        self.array = read_only(matrix if matrix.dtype == np.float16 else search.single(matrix))
        self.dim, self.dtype, self.nbytes = self.array.shape[1], self.array.dtype, self.array.nbytes
        self.keys, self.source = keys or range(len(matrix)), source

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: int | slice | np.ndarray) -> np.ndarray:
        """Rows as float32. A slice of a float32 table is a view."""
        return search.single(self.array[rows])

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
        return search.nearest(self.array[:top], queries, k, self.norms, among)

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
