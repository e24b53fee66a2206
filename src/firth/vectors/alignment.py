"""Turning one model onto another by orthogonal Procrustes, and the words whose use differs between them."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from firth.text import Key
from firth.vectors import search
from firth.vectors.checks import require_count, require_limit
from firth.vectors.dictionaries import Dictionary, Precision, known_pairs, precision
from firth.vectors.queries import Vectors
from firth.vectors.table import as_list, require_vectors

ANCHORS = 5_000  # the vectors of rarer words differ mostly by chance
_ALIKE = 201  # so many words, next to each other by frequency, show what distance is usual there
_HELD_OUT = 0.2  # of a dictionary's source words


@dataclass(frozen=True)
class Change:
    """How differently two models use one word."""

    word: Key
    distance: float  # 1 − the cosine of its two vectors, once aligned
    first: tuple[Key, ...]  # its neighbours in each model
    second: tuple[Key, ...]
    score: float | None = None  # robust standard deviations above words of like frequency, if it was ranked


class Aligned(Vectors):
    """Vectors that were turned into the space of others."""

    precision: Precision | None = None  # if a dictionary turned them


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal matrix R that brings `source @ R` nearest to `target`, row for row."""
    left, _, right = np.linalg.svd(source.T.astype(np.float64) @ target, full_matrices=False)
    return search.single(left @ right)


def align(
    source: Vectors, target: Vectors, dictionary: Dictionary | None = None, *, top: int | None = ANCHORS
) -> Aligned:
    """`source` turned into the space of `target`.

    Args:
        source: The vectors to turn.
        target: The vectors to match.
        dictionary: Pairs of a source word and its translation: a list, a mapping or a file. The result's
            `precision` says how well a fifth of them are translated when the others set the rotation.
        top: Without a dictionary, align on this many shared words, from the most frequent.
    """
    require_vectors(source, target)
    if source.dim > target.dim:
        raise ValueError(f"{source.dim} dimensions do not fit in {target.dim}; align the other way round")
    rows = _shared(source, target, top) if dictionary is None else known_pairs(source, target, dictionary)
    rotation = _rotation(source, target, rows)
    ngrams = source.ngrams and replace(source.ngrams, matrix=source.ngrams.matrix @ rotation)
    turned = replace(source.to_embeddings(), matrix=source.storage[:] @ rotation, ngrams=ngrams)
    aligned = Aligned.from_embeddings(turned, source.source)
    if dictionary is not None:
        aligned.precision = _held_out_precision(source, target, rows)
    return aligned


def compare(
    first: Vectors,
    second: Vectors,
    k: int = 20,
    *,
    top: int | None = ANCHORS,
    words: Iterable[Key] | None = None,
    neighbours: int = 5,
) -> list[Change]:
    """The `k` words whose use differs most between two models, for words of their frequency.

    Args:
        first: One model's vectors.
        second: The other's.
        k: How many words to give.
        top: Align on this many shared words, from the most frequent, and rank those.
        words: Report all of these words instead, by falling distance.
        neighbours: How many of each word's neighbours to give, from each model.
    """
    require_vectors(first, second)
    require_count("k", k)
    shared = _shared(first, second, top)
    keys = [first.words[row] for row in shared[:, 0]] if words is None else as_list(words)
    rotation = _rotation(first, second, shared)
    before, after = search.unit(first.lookup(keys)), search.unit(second.lookup(keys))
    distances = 1 - np.einsum("ij,ij->i", before @ rotation, after).clip(-1, 1)
    scores = _among_like_words(distances) if words is None else distances
    order = np.argsort(-scores, kind="stable")[: k if words is None else None]
    sides = (neighbours_of(model, [keys[i] for i in order], neighbours) for model in (first, second))
    return [
        Change(keys[i], float(distances[i]), was, now, float(scores[i]) if words is None else None)
        for i, was, now in zip(order, *sides)
    ]


def neighbours_of(vectors: Vectors, words: list[Key], k: int) -> list[tuple[Key, ...]]:
    """The `k` nearest to each of `words`, without their cosines."""
    return [tuple(word for word, _ in near) for near in vectors.similar(words, k, missing="skip")]


def _among_like_words(distances: np.ndarray) -> np.ndarray:
    """Robust z-scores within a moving window. Rarer words lie further apart by chance alone."""
    from scipy.ndimage import median_filter

    size = min(_ALIKE, len(distances))
    excess = distances - median_filter(distances, size)
    return excess / np.maximum(1.4826 * median_filter(np.abs(excess), size), 1e-3)


def _held_out_precision(source: Vectors, target: Vectors, rows: np.ndarray) -> Precision:
    """All the translations of a word are held out together, so that none gives another away."""
    words = np.random.default_rng(0).permutation(np.unique(rows[:, 0]))
    if len(words) < source.dim:
        warnings.warn(f"{len(words)} words are too few to settle {source.dim} dimensions", stacklevel=3)
    is_held = np.isin(rows[:, 0], words[: math.ceil(_HELD_OUT * len(words))])
    return precision(source, target, _rotation(source, target, rows[~is_held]), rows[is_held])


def _shared(first: Vectors, second: Vectors, top: int | None) -> np.ndarray:
    """(N, 2): the rows of the words that both know, those that are frequent in both coming first."""
    require_limit("top", top, 2)
    index = second.lexicon.index
    rows = np.array([(row, index[word]) for row, word in enumerate(first.words) if word in index], np.int64)
    rows = rows.reshape(-1, 2)
    rows = rows[(first.norms[rows[:, 0]] > 0) & (second.norms[rows[:, 1]] > 0)]
    if len(rows) < 2:
        raise ValueError(
            f"two models can only be aligned on words that both know, and these share {len(rows)}"
        )
    return rows[np.argsort(rows.max(axis=1), kind="stable")[:top]]


def _rotation(source: Vectors, target: Vectors, rows: np.ndarray) -> np.ndarray:
    return procrustes(search.unit(source.storage[rows[:, 0]]), search.unit(target.storage[rows[:, 1]]))
