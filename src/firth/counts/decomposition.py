"""Truncated singular value decomposition, by ARPACK or, for small matrices, LAPACK."""

import itertools
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from firth import machine
from firth.counts.settings import Power
from firth.counts.tables import as_sparse, stripes
from firth.progress import Progress, Report, reporter
from firth.settings import Dim, Range, Seed, TextSettings, checked

DENSE_CELLS = 250_000  # up to here, LAPACK is done before the sparse product has loaded
_CELLS_PER_THREAD = 1 << 18


@dataclass(frozen=True, eq=False)
class Decomposition:
    """U and Σ of U·Σ·Vᵀ. Past the matrix's rank, both hold zeros."""

    left: np.ndarray  # (rows, dim): U. The entry of largest size in each column is positive
    values: np.ndarray  # (dim,): the diagonal of Σ, falling

    def vectors(self, power: float = 1.0) -> np.ndarray:
        """U·Σ^power.

        Args:
            power: From 0 to 2. With 1, these are the matrix's rows as seen along its main directions.
        """
        return self.left * self.values ** checked("power", power, Power)


def svd(
    matrix: Any,
    dim: int,
    *,
    tolerance: float = 0.0,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Decomposition:
    """The `dim` largest singular values of a matrix, which is not centred, with their left vectors.

    Args:
        matrix: Sparse, dense or in a `Table`. float32 gives float32, and any other type float64.
        dim: How many singular values to find.
        tolerance: The relative error allowed in each squared value. 0 asks for the type's own precision.
        seed: The seed of ARPACK's first vector.
        threads: Threads to work on. Any number gives the same result.
        progress: True shows progress on standard error; a function receives it.
    """
    dim, seed = checked("dim", dim, Dim), checked("seed", seed, Seed)
    tolerance = checked("tolerance", tolerance, Annotated[float, Range(0, 1)])
    threads = TextSettings(threads=threads).thread_count
    matrix = as_sparse(matrix)
    matrix = matrix.astype(np.float32 if matrix.dtype == np.float32 else np.float64, copy=False)
    rows, columns = matrix.shape
    dense = rows * columns <= DENSE_CELLS or min(rows, columns) <= _basis_size(dim)
    _require_memory(matrix, dim, dense)
    left, values = np.zeros((rows, dim), matrix.dtype), np.zeros(dim, matrix.dtype)
    if not matrix.data.any():
        return Decomposition(left, values)

    with reporter(progress) as report:
        if dense:
            found, sizes = _by_lapack(matrix, report)
        else:
            found, sizes = _by_arpack(matrix, dim, tolerance, seed, threads, report)
    rank = min(dim, len(sizes))
    left[:, :rank], values[:rank] = found[:, :rank], sizes[:rank]
    left[np.diff(matrix.indptr) == 0] = 0  # else rounding errors would give an empty row a direction
    left *= np.where(left.max(axis=0) < -left.min(axis=0), -1, 1)
    return Decomposition(left, values)


def _basis_size(dim: int) -> int:
    return dim + max(dim, 20)


def _require_memory(matrix: sparse.csr_array, dim: int, dense: bool) -> None:
    rows, columns = matrix.shape
    item = matrix.dtype.itemsize
    # LAPACK holds about five dense copies. ARPACK holds the transpose, its basis, and two copies of U.
    work = (
        5 * 8 * rows * columns
        if dense
        else (item + 4) * matrix.nnz + item * rows * (_basis_size(dim) + 2 * dim)
    )
    machine.require_memory(
        work + item * rows * dim,
        f"an SVD of {rows:,} rows in {dim:,} dimensions",
        "lower dim (--dim) or raise min_count (--min-count)",
    )


def _by_lapack(matrix: sparse.csr_array, report: Report) -> tuple[np.ndarray, np.ndarray]:
    report(Progress("SVD", 0, 1))
    with threadpool_limits(1, "blas"):  # its rounding follows its threads
        left, values, _ = np.linalg.svd(matrix.astype(np.float64).toarray(), full_matrices=False)
    report(Progress("SVD", 1, 1))
    real = values > values[0] * np.finfo(np.float64).eps * max(matrix.shape)
    return left[:, real], values[real]


def _by_arpack(
    matrix: sparse.csr_array, dim: int, tolerance: float, seed: int, threads: int, report: Report
) -> tuple[np.ndarray, np.ndarray]:
    """U and Σ² are the eigenvectors and eigenvalues of M·Mᵀ.

    SciPy's `svds` makes the same call, and then two dense factorisations to find V, which nothing needs here.
    """
    from scipy.sparse.linalg import LinearOperator, eigsh

    rows, basis, steps = matrix.shape[0], _basis_size(dim), itertools.count(1)
    threads = min(threads, matrix.nnz // _CELLS_PER_THREAD + 1)
    # Idle BLAS threads would spin on the cores that the product needs.
    with ThreadPoolExecutor(threads) as pool, threadpool_limits(1, "blas"):
        forward, backward = (_product(factor, pool, threads) for factor in (matrix, matrix.T.tocsr()))

        def gram(vector: np.ndarray) -> np.ndarray:
            step = next(steps)
            report(Progress("SVD", step, max(step, basis) + 1, f"step {step}"))
            return forward(backward(vector.ravel()))

        operator = LinearOperator((rows, rows), gram, dtype=matrix.dtype)
        squares, left = eigsh(operator, dim, which="LA", ncv=basis, tol=tolerance, rng=seed)
    falling = np.argsort(-squares, kind="stable")
    real = falling[squares[falling] > squares.max() * 8 * np.finfo(matrix.dtype).eps]
    return left[:, real], np.sqrt(squares[real])


def _product(matrix: sparse.csr_array, pool: Executor, threads: int) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplication by `matrix`. One thread sums a whole row, so rounding does not follow the threads."""
    from firth.counts.kernels import multiply_rows

    indices = matrix.indices.view(f"u{matrix.indices.itemsize}")
    parts = stripes(matrix.indptr, threads)

    def multiply(vector: np.ndarray) -> np.ndarray:
        out = np.empty(matrix.shape[0], matrix.dtype)

        def work(rows: tuple[int, int]) -> None:
            start, stop = rows
            multiply_rows(matrix.indptr[start : stop + 1], indices, matrix.data, vector, out[start:stop])

        others = pool.map(work, parts[1:])
        work(parts[0])
        list(others)
        return out

    return multiply
