"""Turning one model onto another by orthogonal Procrustes, and the words whose use differs between them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from firth.text import Key
from firth.vectors import search
from firth.vectors.checks import require_count, require_limit
from firth.vectors.queries import Vectors
from firth.vectors.table import as_list, require_vectors

ANCHORS = 5_000  # the vectors of rarer words differ mostly by chance


@dataclass(frozen=True)
class Change:
    """How differently two models use one word."""

    word: Key
    distance: float  # 1 − the cosine of its two vectors, once aligned
    first: tuple[Key, ...]  # its neighbours in each model
    second: tuple[Key, ...]


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal matrix R that brings `source @ R` nearest to `target`, row for row."""
    left, _, right = np.linalg.svd(source.T.astype(np.float64) @ target, full_matrices=False)
    return search.single(left @ right)


def align(source: Vectors, target: Vectors, top: int | None = ANCHORS) -> Vectors:
    """`source` turned into the space of `target`, by the `top` most frequent words that they share."""
    require_vectors(source, target)
    if source.dim > target.dim:
        raise ValueError(f"{source.dim} dimensions do not fit in {target.dim}; align the other way round")
    rotation = _rotation(source, target, _shared(source, target, top))
    ngrams = source.ngrams and replace(source.ngrams, matrix=source.ngrams.matrix @ rotation)
    turned = replace(source.to_embeddings(), matrix=source.storage[:] @ rotation, ngrams=ngrams)
    return Vectors.from_embeddings(turned, source.source)


def compare(
    first: Vectors,
    second: Vectors,
    k: int = 20,
    *,
    top: int | None = ANCHORS,
    words: Iterable[Key] | None = None,
    neighbours: int = 5,
) -> list[Change]:
    """The `k` words whose use differs most between two models, the most changed first.

    Args:
        first: One model's vectors.
        second: The other's.
        k: How many words to give.
        top: Align on this many shared words, from the most frequent, and rank those.
        words: Report all of these words instead.
        neighbours: How many of each word's neighbours to give, from each model.
    """
    require_vectors(first, second)
    require_count("k", k)
    shared = _shared(first, second, top)
    keys = [first.words[row] for row in shared[:, 0]] if words is None else as_list(words)
    rotation = _rotation(first, second, shared)
    before, after = search.unit(first.lookup(keys)), search.unit(second.lookup(keys))
    distances = 1 - np.einsum("ij,ij->i", before @ rotation, after).clip(-1, 1)
    order = np.argsort(-distances, kind="stable")[: k if words is None else None]
    chosen = [keys[i] for i in order]
    sides = (model.similar(chosen, neighbours, missing="skip") for model in (first, second))
    return [
        Change(keys[i], float(distances[i]), *(tuple(word for word, _ in side) for side in near))
        for i, *near in zip(order, *sides)
    ]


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
