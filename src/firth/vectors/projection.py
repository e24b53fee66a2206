"""Vectors as points on a page."""

import threading

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.sparse import csr_array
from scipy.sparse.linalg import aslinearoperator, eigsh
from threadpoolctl import threadpool_limits

from firth.vectors.ranking import best
from firth.vectors.search import unit

MOST_POINTS = 2000  # finding their neighbours takes time and memory in the square of this

_STEPS, _EXAGGERATED_STEPS = 80, 20
_NEIGHBOURS, _PERPLEXITY = 20, 8  # only so many points attract each one
_REPULSION_SAMPLE = 100  # about so many points repel the others in one step; the sample moves on each step
_BLAS_LOCK = threading.Lock()  # limits that overlap in time would restore the wrong number of threads


def pca(vectors: np.ndarray) -> np.ndarray:
    """(N, 2): the directions of the vectors, seen along the two axes on which they differ most."""
    centred = unit(vectors).astype(np.float64)
    centred -= centred.mean(axis=0)
    if not centred.any():
        return np.zeros((len(centred), 2))
    table = aslinearoperator(np.pad(centred, [(0, 0), (0, 2)]))  # ARPACK needs more columns than axes
    _, axes = eigsh(table.T @ table, 2, which="LA", tol=1e-6, rng=0)
    points = table @ axes[:, ::-1]
    return points * np.where(points[0] > 0, -1, 1)


def onto(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 2): the vectors projected on the plane of two directions. `first` points along x."""
    axes, lengths = np.linalg.qr(np.column_stack([first, second]))
    points = vectors @ (axes * np.where(np.diag(lengths) < 0, -1, 1))
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def tsne(vectors: np.ndarray) -> np.ndarray:
    """(N, 2): t-SNE on cosines (van der Maaten and Hinton 2008). The same vectors give the same map."""
    # Its products are small and many, so on a busy machine threads spend their time waiting for each other.
    with _BLAS_LOCK, threadpool_limits(1, "blas"):
        start = pca(vectors)
        return start if len(start) < 5 or not start.any() else _descend(start, _affinities(unit(vectors)))


def _descend(start: np.ndarray, affinities: csr_array) -> np.ndarray:
    points = np.ascontiguousarray(1e-2 * start / start[:, 0].std(), np.float32)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    stride = max(len(points) // _REPULSION_SAMPLE, 1)
    for step in range(_STEPS):
        exaggeration, momentum = (4, 0.5) if step < _EXAGGERATED_STEPS else (1, 0.8)
        # Of the Kullback-Leibler divergence, without its factor of 4.
        gradient = exaggeration * _attraction(points, affinities) - _repulsion(points, step % stride, stride)
        gains = np.maximum(np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8), 0.01)
        velocity = momentum * velocity - len(points) / 4 * gains * gradient
        points += velocity
    return points - points.mean(axis=0)


def regions(points: np.ndarray, count: int) -> np.ndarray:
    """Each point's region, by k-means from points far apart."""
    centres = points[:1]
    for _ in range(count - 1):
        _, distances = vq(points, centres)
        centres = np.vstack([centres, points[distances.argmax()]])
    return vq(points, kmeans(points, centres)[0])[0]


def _affinities(directions: np.ndarray) -> csr_array:
    """How likely each point is to pick each other as its neighbour, or to be picked by it. The sum is 1."""
    count = len(directions)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -2)
    near, similarities = best(iter([cosines]), min(_NEIGHBOURS, count - 1))
    probabilities = _conditional_probabilities(similarities, min(_PERPLEXITY, count / 5))
    starts = np.arange(count + 1) * near.shape[1]
    picks = csr_array((probabilities.ravel(), near.ravel(), starts), cosines.shape)
    return ((picks + picks.T) / (2 * count)).astype(np.float32)


def _conditional_probabilities(cosines: np.ndarray, perplexity: float) -> np.ndarray:
    """A softmax of each row, whose precision is found by bisection so that it has that perplexity."""
    gaps = cosines.max(axis=1, keepdims=True) - cosines
    log_precision = np.full((len(gaps), 1), 3, np.float32)
    for stride in 4 / 2 ** np.arange(10):
        exponents = np.minimum(gaps * np.exp(log_precision), 20)
        weights = np.exp(-exponents)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * exponents).sum(axis=1, keepdims=True) / total
        log_precision += np.where(entropy > np.log(perplexity), stride, -stride)
    return weights / total


def _attraction(points: np.ndarray, affinities: csr_array) -> np.ndarray:
    places = points.view(np.complex64)[:, 0]  # so that one gather moves both coordinates
    gaps = places.repeat(np.diff(affinities.indptr)) - places.take(affinities.indices)
    gaps *= affinities.data / (1 + gaps.real**2 + gaps.imag**2)
    return np.add.reduceat(gaps, affinities.indptr[:-1]).view(np.float32).reshape(-1, 2)


def _repulsion(points: np.ndarray, first: int, stride: int) -> np.ndarray:
    """The repulsive part of the gradient, estimated from every `stride`-th point from `first` on."""
    x, y = points.T
    squares, ones, chosen = x * x + y * y, np.ones_like(x), slice(first, None, stride)
    terms = np.array([x, y, ones, squares])
    # 1 + |p − q|² for all pairs, as one product.
    kernel = np.array([-2 * x, -2 * y, squares + 1, ones])[:, chosen].T @ terms
    np.reciprocal(kernel, out=kernel)
    np.fill_diagonal(kernel[:, chosen], 0)
    total = kernel.dot(ones).sum()
    kernel *= kernel
    sums = (np.ascontiguousarray(terms[:3, chosen]) @ kernel).T / total
    return sums[:, 2:] * points - sums[:, :2]
