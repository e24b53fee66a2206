"""Where words lie between two lists, and the word embedding association test (Caliskan et al. 2017)."""

import itertools
import math
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from firth.text import Key
from firth.vectors import search
from firth.vectors.table import WordTable, as_list, is_batch, require_vectors

Words = Key | Iterable[Key]

_MOST_PARTITIONS = 200_000  # all those of 10 and 10 words. Beyond that, so many are drawn at random


@dataclass(frozen=True)
class Association:
    """How much more the first targets than the second go with the first attributes, and not the second."""

    effect_size: float
    p: float  # one-sided
    statistic: float
    partitions: int  # of the targets, that p was counted over
    unknown: tuple[Key, ...]  # the words that were left out


def direction(vectors: WordTable, positive: Words, negative: Words) -> np.ndarray:
    """From the mean direction of the `negative` words to that of the `positive` ones."""
    ends = [search.unit(vectors.lookup(as_list(words))) for words in (positive, negative)]
    if not all(map(len, ends)):
        raise ValueError("an axis needs at least one word at each end")
    axis = ends[0].mean(axis=0) - ends[1].mean(axis=0)
    if np.linalg.norm(axis) < 1e-6:
        raise ValueError("the two lists of words point the same way, so no axis runs between them")
    return axis


def along_axis(
    vectors: WordTable, positive: Words, negative: Words, words: Words | None
) -> list[tuple[Key, float]]:
    """`Vectors.axis`."""
    keys = vectors.words if words is None else as_list(words)
    rows = vectors.stored if words is None else vectors.lookup(keys)
    (cosines,) = search.cosines(rows, direction(vectors, positive, negative)[None])
    return [(keys[i], float(cosines[i])) for i in np.argsort(-cosines, kind="stable")]


def association(vectors: WordTable, targets: Sequence[Words], attributes: Sequence[Words]) -> Association:
    """The word embedding association test (WEAT). Unknown words are left out, and named.

    Args:
        vectors: The vectors to test.
        targets: Two lists of words, such as flowers and insects.
        attributes: Two lists of words, such as pleasant and unpleasant ones.
    """
    require_vectors(vectors)
    lists = [*_two_lists("targets", targets, vectors), *_two_lists("attributes", attributes, vectors)]
    known = [[word for word in words if vectors.lookup([word], "zero").any()] for words in lists]
    unknown = tuple(word for words, kept in zip(lists, known) for word in words if word not in kept)
    for words, kept in zip(lists, known):
        if not kept:
            raise ValueError(f"each list needs a known word, but there is none in {words!r:.200}")
    if unknown:
        warnings.warn(f"left out unknown words: {', '.join(map(repr, unknown))}", stacklevel=2)
    x, y, a, b = known
    # A word's mean cosine to A, less that to B.
    scores = search.unit(vectors.lookup(x + y)).astype(np.float64) @ direction(vectors, a, b)
    if scores.std() < 1e-9:
        raise ValueError("all the targets lean alike, so there is no effect size")
    first, second = np.split(scores, [len(x)])
    sums = _sums_of_partitions(scores, len(x))
    p = max(int((sums > first.sum() + 1e-12).sum()), 1) / len(sums)
    effect_size = float((first.mean() - second.mean()) / scores.std())
    return Association(effect_size, p, float(first.sum() - second.sum()), len(sums), unknown)


def _two_lists(name: str, pair: Sequence[Words], vectors: WordTable) -> list[list[Key]]:
    lists = list(pair) if is_batch(pair) else []
    if len(lists) != 2 or not all(map(is_batch, lists)):
        raise ValueError(f"{name} must be two lists of words, such as (['he', 'man'], ['she', 'woman'])")
    first, second = map(as_list, lists)
    spellings = (
        word if word in vectors.lexicon.index else vectors.lexicon.normalize(word) for word in first + second
    )
    if twice := [word for word, count in Counter(spellings).items() if count > 1]:
        raise ValueError(f"{twice[0]!r} is among the {name} twice")
    return [first, second]


def _sums_of_partitions(scores: np.ndarray, size: int) -> np.ndarray:
    """The sum of each choice of `size` of the `scores`, or of many random choices."""
    if math.comb(len(scores), size) <= _MOST_PARTITIONS:
        return np.fromiter(map(sum, itertools.combinations(scores.tolist(), size)), float)
    rng, rows = np.random.default_rng(0), np.tile(scores, (1000, 1))
    return np.concatenate(
        [rng.permuted(rows, axis=1)[:, :size].sum(axis=1) for _ in range(_MOST_PARTITIONS // 1000)]
    )
