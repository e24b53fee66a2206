"""Exact search on plain arrays. The matrix is read in blocks, and never copied or normalised whole."""

import math
from collections.abc import Callable, Iterator
from typing import Literal, get_args

import numpy as np

from firth.vectors.ranking import Ranking, best

Method = Literal["add", "mul"]
METHODS = get_args(Method)

_CELLS = 1 << 21  # of a block of scores, which then stays in the processor's cache
_COPIED = 1 << 17  # cells of a block that must be copied, for each query that will read it
_QUERIES = 1024  # in one product
_EPSILON = 1e-6  # keeps 3CosMul finite; Gensim's value
# NumPy converts a number in each call, but not an array.
_TINY, _LEAST_COSINE, _MOST_COSINE = (np.array(x, np.float32) for x in (np.finfo(np.float32).tiny, -1, 1))


def row_norms(matrix: np.ndarray) -> np.ndarray:
    """Each row's length, (V,) float32."""
    norms = np.empty(len(matrix), np.float32)
    for part in spans(len(matrix), _COPIED // max(matrix.shape[1], 1)):
        block = single(matrix[part])
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
        extreme = ~((lengths > 1e-15) & (lengths < 1e15))  # their squares leave float32's range
        if np.count_nonzero(extreme):
            lengths[extreme] = np.linalg.norm(block[extreme].astype(np.float64), axis=1)
        norms[part] = lengths
    return norms


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors scaled to length 1 along the last axis. Zeros stay zeros."""
    vectors = single(vectors)
    norms = np.sqrt(np.vecdot(vectors, vectors, dtype=np.float64))
    return vectors / divisors_of(norms)[..., None]


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine of two vectors, without the fixed costs of a batch."""
    first, second = first.astype(np.float64), second.astype(np.float64)
    value = float(first.dot(second)) / (math.sqrt(first.dot(first) * second.dot(second)) or 1)
    return min(max(value, -1.0), 1.0)


def paired_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine of each vector with its partner. The two sides broadcast."""
    return np.einsum("...i,...i->...", unit(first), unit(second)).clip(-1, 1)


def cosines(matrix: np.ndarray, queries: np.ndarray, norms: np.ndarray | None = None) -> np.ndarray:
    """The cosine of every query with every row, (Q, V)."""
    directions = unit(queries)
    divisors = divisors_of(row_norms(matrix) if norms is None else norms)
    table = np.empty((len(queries), len(matrix)), np.float32)
    for part in spans(len(matrix), _CELLS // max(directions.shape)):
        table[:, part] = _cosines(directions, single(matrix[part]), divisors[part])
    return table.clip(-1, 1, out=table)


def cosadd(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """The query of 3CosAdd: (..., P, dim) unit vectors added, and (..., N, dim) taken away."""
    return unit(positive).sum(axis=-2) - unit(negative).sum(axis=-2)


def cosmul(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """The scores of 3CosMul (Levy and Goldberg 2014), from cosines (..., P, V) and (..., N, V)."""
    numerator, denominator = (((1 + side) / 2).prod(axis=-2) for side in (positive, negative))
    return numerator / (denominator + _EPSILON)


def nearest(
    matrix: np.ndarray,
    queries: np.ndarray,
    k: int,
    norms: np.ndarray | None = None,
    among: np.ndarray | None = None,
) -> Ranking:
    """The `k` rows of highest cosine with each of the (Q, dim) queries. Ties go to the earlier row.

    `norms` is `row_norms(matrix)`, where the caller keeps it. `among` lists the rows to search, ascending.
    """
    rows, scores = _rank(matrix, unit(queries), _cosines, k, norms, among)
    return rows, np.minimum(np.maximum(scores, _LEAST_COSINE), _MOST_COSINE)


def nearest_cosmul(
    matrix: np.ndarray,
    terms: np.ndarray,
    k: int,
    norms: np.ndarray | None = None,
    among: np.ndarray | None = None,
) -> Ranking:
    """As `nearest`, by 3CosMul of the (Q, 3, dim) terms of "a is to b as c is to ?"."""

    def score(batch: np.ndarray, block: np.ndarray, divisors: np.ndarray) -> np.ndarray:
        table = _cosines(batch.reshape(-1, block.shape[1]), block, divisors).reshape(len(batch), 3, -1)
        return cosmul(table[:, 1:], table[:, :1])

    return _rank(matrix, unit(terms), score, k, norms, among)


def odd_one_out(vectors: np.ndarray) -> int:
    """The position of the vector that lies furthest from the mean direction."""
    directions = unit(vectors)
    return int((directions @ directions.sum(axis=0)).argmin())


def single(values: np.ndarray) -> np.ndarray:
    """Values as float32, copied only where they are not."""
    return np.asarray(values, np.float32)


def spans(count: int, size: int) -> Iterator[slice]:
    """Slices of `size` items, at least one, that cover `count` items."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def _widened(block: np.ndarray) -> np.ndarray:
    """As `single`, for finite values. Moving float16's bits is exact, and far quicker than NumPy's cast."""
    if block.dtype != np.float16:
        return single(block)
    bits = block.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000  # the copies of the sign
    values = bits.view(np.float32)
    return np.multiply(values, 2.0 ** (127 - 15), out=values)  # the difference of the exponents' biases


def divisors_of(norms: np.ndarray) -> np.ndarray:
    """Lengths to divide by, such that a row of zeros stays zeros."""
    return np.maximum(norms, _TINY, dtype=np.float32)


def _cosines(directions: np.ndarray, block: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    """(Q, B) cosines. The division goes to whichever is smaller, the block or its scores."""
    if len(directions) > block.shape[1]:
        return directions @ (block / divisors[:, None]).T
    # For up to three directions, a matrix-vector product each takes half the time of one matrix product.
    scores = (block @ directions[:, :, None])[:, :, 0] if len(directions) <= 3 else directions @ block.T
    return np.divide(scores, divisors, out=scores)


def _rank(
    matrix: np.ndarray,
    queries: np.ndarray,
    score: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    k: int,
    norms: np.ndarray | None,
    among: np.ndarray | None,
) -> Ranking:
    """The `k` best rows for each query, by `score(queries, block of rows, their lengths)`."""
    count, dim = len(matrix if among is None else among), matrix.shape[1]
    k = min(int(k), count)
    norms = row_norms(matrix) if norms is None else norms
    if k == 0 or len(queries) == 0:
        return np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
    if len(queries) > (height := max(1, min(_QUERIES, _CELLS // k))):
        parts = [_rank(matrix, queries[part], score, k, norms, among) for part in spans(len(queries), height)]
        rows, scores = map(np.concatenate, zip(*parts))
        return rows, scores
    terms = queries.size // dim
    copied = among is not None or matrix.dtype != np.float32
    width = max(k, min(_CELLS // terms, min(_COPIED * terms, _CELLS) // dim if copied else count))
    blocks = (part if among is None else among[part] for part in spans(count, width))
    rows, scores = best((score(queries, _widened(matrix[b]), divisors_of(norms[b])) for b in blocks), k)
    return rows if among is None else among[rows], scores
