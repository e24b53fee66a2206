"""A word's senses, as clusters of its neighbours.

A word's vector is near a weighted sum of its senses. The nearest neighbours mostly belong to the commonest
one, so a wide neighbourhood is clustered, and the clusters that add up to the vector are kept.
"""

from dataclasses import dataclass

import numpy as np

from firth.text import Key
from firth.vectors import search
from firth.vectors.checks import require_count, require_limit
from firth.vectors.queries import Vectors
from firth.vectors.table import require_vectors
from firth.vectors.terms import vector_of

NEIGHBOURS = 1000
TOP = 30_000

_MOST_NEIGHBOURS = 10_000  # clustering takes memory in the square of this

# These were chosen by reading the groups of one English model of 100 dimensions.
_MIN_COSINE = 0.12  # the mean cosine, without the word's own direction, at which two clusters still join
_MIN_SIZE = 3  # words in a cluster
_CENTROID_SIZE = 10  # a cluster's centroid is the mean of this many words, the nearest to the query
_MIN_GAIN = 0.25  # a further sense explains this much of what the first one does


@dataclass(frozen=True)
class Sense:
    """One group of a word's neighbours."""

    words: tuple[Key, ...]  # the most typical first
    similarity: float  # the mean cosine of these words with the query


def senses(
    vectors: Vectors,
    word: Key | np.ndarray,
    k: int | None = None,
    *,
    size: int = 10,
    neighbours: int = NEIGHBOURS,
    top: int | None = TOP,
) -> list[Sense]:
    """Groups of a word's neighbours, the strongest sense first.

    Args:
        vectors: The vectors to search.
        word: A word or a vector.
        k: Give this many groups, if there are so many. By default weak ones are left out.
        size: The most words to give for each group.
        neighbours: How many neighbours to cluster.
        top: Take them from this many words, from the most frequent. None: from all.
    """
    require_vectors(vectors)
    require_limit("k", k)
    require_count("size", size)
    require_count("neighbours", neighbours, most=_MOST_NEIGHBOURS)
    centre = vector_of(vectors, word)
    near = vectors.similar(word, neighbours, top=top)
    keys, cosines = [key for key, _ in near], np.array([cosine for _, cosine in near])
    groups = [group[:size] for group in sense_groups(centre, vectors.lookup(keys), k)]
    return [Sense(tuple(keys[i] for i in group), float(cosines[group].mean())) for group in groups]


def sense_groups(centre: np.ndarray, points: np.ndarray, k: int | None = None) -> list[np.ndarray]:
    """The positions of each sense's points, the most typical first. `points` come nearest `centre` first."""
    if not len(points):
        return []
    centre, points = search.unit(centre), search.unit(points)
    centroids = np.array(
        [points[members[:_CENTROID_SIZE]].mean(axis=0) for members in _clusters(centre, points)]
    )
    centroids = centroids[_matching_pursuit(centre, centroids, k)]
    fits = points @ search.unit(centroids).T  # (points, senses)
    labels = fits.argmax(axis=1)
    typical = fits.max(axis=1) + points @ centre
    order = np.argsort(-typical, kind="stable")
    groups = [order[labels[order] == sense] for sense in np.unique(labels)]
    # A small vocabulary fills the neighbourhood with words that belong to no sense.
    return [group[: max(1, (typical[group] > typical[group[0]] / 2).sum())] for group in groups]


def _clusters(centre: np.ndarray, points: np.ndarray) -> list[np.ndarray]:
    from scipy.cluster.hierarchy import fcluster, linkage

    everything = [np.arange(len(points))]
    if len(points) < 2 * _MIN_SIZE:
        return everything
    # All neighbours share the word's direction. What is left without it tells them apart.
    residuals = search.unit(points - np.outer(points @ centre, centre))
    distances = (1 - residuals @ residuals.T)[np.triu_indices(len(residuals), 1)].clip(0)
    labels = fcluster(linkage(distances, "average"), 1 - _MIN_COSINE, "distance")
    clusters = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return [members for members in clusters if len(members) >= _MIN_SIZE] or everything


def _matching_pursuit(centre: np.ndarray, centroids: np.ndarray, k: int | None) -> list[int]:
    """Orthogonal matching pursuit (Pati et al. 1993): each step takes the centroid nearest the residual."""
    gains = centroids @ centre
    chosen, least = [int(gains.argmax())], -np.inf if k else _MIN_GAIN * gains.max()
    while len(chosen) < min(k or len(centroids), len(centroids)):
        explained = np.linalg.lstsq(centroids[chosen].T, centre)[0] @ centroids[chosen]
        gains = centroids @ (centre - explained)
        gains[chosen] = -np.inf
        if gains.max() < least:
            break
        chosen.append(int(gains.argmax()))
    return chosen
