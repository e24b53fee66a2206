"""Vectors as points on a page."""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from firth.vectors.ranking import best
from firth.vectors.search import unit

MOST_POINTS = 2000  # finding their neighbours takes time and memory in the square of this

_STEPS, _EXAGGERATED_STEPS = 80, 20
_NEIGHBOURS, _PERPLEXITY = 20, 8  # only so many points attract each one
_REPULSION_SAMPLE = 100  # about so many points repel the others in one step; the sample moves on each step
_SKETCH_DIM = 16  # of the randomised PCA that gives the first layout
_BLAS_LOCK = threading.Lock()  # limits that overlap in time would restore the wrong number of threads


class _Edges(NamedTuple):
    """Point i is attracted to the `degrees[i]` points of `ends` from `starts[i]` on. The weights sum to 1."""

    starts: np.ndarray
    degrees: np.ndarray
    ends: np.ndarray
    weights: np.ndarray


def pca(vectors: np.ndarray) -> np.ndarray:
    """(N, 2): the directions of the vectors, seen along the two axes on which they differ most."""
    centred = unit(vectors).astype(np.float64)
    centred -= centred.mean(axis=0)
    if len(centred) > centred.shape[1]:  # the smaller of the two products has the same leading directions
        points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    else:
        variances, axes = np.linalg.eigh(centred @ centred.T)
        points = (axes * np.sqrt(variances.clip(0)))[:, :-3:-1]
    return _two_columns(points * np.where(points[0] > 0, -1, 1))


def onto(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 2): the vectors projected on the plane of two directions. `first` points along x."""
    axes, lengths = np.linalg.qr(np.column_stack([first, second]))
    return _two_columns(vectors @ (axes * np.where(np.diag(lengths) < 0, -1, 1)))


def tsne(vectors: np.ndarray) -> np.ndarray:
    """(N, 2): t-SNE on cosines (van der Maaten and Hinton 2008). The same vectors give the same map."""
    # Its products are small and many, so on a busy machine threads spend their time waiting for each other.
    with _BLAS_LOCK, _blas().limit(limits=1):
        directions = unit(vectors)
        start = pca(_sketch(directions))
        return start if len(start) < 5 or not start.any() else _descend(start, _affinities(directions))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _sketch(directions: np.ndarray) -> np.ndarray:
    """The directions on a few axes that hold most of their differences, since PCA of all would be slow."""
    if min(directions.shape) <= _SKETCH_DIM:
        return directions
    centred = directions - directions.mean(axis=0)
    axes = np.random.default_rng(0).standard_normal((centred.shape[1], _SKETCH_DIM), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q
    return centred @ axes


def _descend(start: np.ndarray, edges: _Edges) -> np.ndarray:
    points = np.ascontiguousarray(1e-2 * start / start[:, 0].std(), np.float32)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    stride = max(len(points) // _REPULSION_SAMPLE, 1)
    for step in range(_STEPS):
        exaggeration, momentum = (4, 0.5) if step < _EXAGGERATED_STEPS else (1, 0.8)
        # Of the Kullback-Leibler divergence, without its factor of 4.
        gradient = exaggeration * _attraction(points, edges) - _repulsion(points, step % stride, stride)
        gains = np.maximum(np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8), 0.01)
        velocity = momentum * velocity - len(points) / 4 * gains * gradient
        points += velocity
    return points - points.mean(axis=0)


def regions(points: np.ndarray, count: int) -> np.ndarray:
    """Each point's region, by k-means from points far apart."""
    from scipy.cluster.vq import kmeans, vq

    centres = points[:1]
    for _ in range(count - 1):
        _, distances = vq(points, centres)
        centres = np.vstack([centres, points[distances.argmax()]])
    return vq(points, kmeans(points, centres)[0])[0]


def _affinities(directions: np.ndarray) -> _Edges:
    """How likely each point is to pick each other as its neighbour, or to be picked by it."""
    count = len(directions)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -2)
    near, similarities = best(iter([cosines]), min(_NEIGHBOURS, count - 1))
    probabilities = _conditional_probabilities(similarities, min(_PERPLEXITY, count / 5))
    own = np.arange(count)[:, None]
    pairs, places = np.unique([own * count + near, near * count + own], return_inverse=True)
    weights = np.bincount(places.ravel(), np.tile(probabilities.ravel(), 2)) / (2 * count)
    degrees = np.bincount(pairs // count)
    return _Edges(degrees.cumsum() - degrees, degrees, pairs % count, weights.astype(np.float32))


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


def _attraction(points: np.ndarray, edges: _Edges) -> np.ndarray:
    places = points.view(np.complex64)[:, 0]  # so that one gather moves both coordinates
    gaps = places.repeat(edges.degrees) - places.take(edges.ends)
    gaps *= edges.weights / (1 + gaps.real**2 + gaps.imag**2)
    return np.add.reduceat(gaps, edges.starts).view(np.float32).reshape(-1, 2)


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


def _two_columns(points: np.ndarray) -> np.ndarray:
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
