"""What is done to vectors once they are learnt: centring, and sharing among words that begin alike.

docs/training.md has the measurements behind the constants.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import regex
from threadpoolctl import threadpool_limits

from firth.settings import VectorSettings
from firth.text import Key, Tokenizer
from firth.text.parallel import ordered_map

AnySettings = TypeVar("AnySettings", bound=VectorSettings)

_FEWEST_WORDS = 100  # in a smaller vocabulary, the mean is much of each vector's own meaning
# In a large vocabulary, the few strongest directions tell more of a word's frequency than of its meaning.
_MANY_WORDS, _DIRECTIONS, _WEAKENING = 5000, 3, 0.4
_FREQUENT = 30_000  # words that show those directions
# Only the n-grams that start a word count. The others bring rhymes together, such as `night` and `right`.
_SHORTEST, _LONGEST = 3, 7  # letters
_HALF_TRUSTED = 30  # the count at which a word's vector has half the weight of a frequent word's
_WEAK = 0.03  # the length at which a prediction counts half
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’]{2,}")  # and so no code, number or phrase
_BLOCK = 4096  # words that are worked on together


def with_finishing_chosen(
    settings: AnySettings, counts: np.ndarray, tokenizer: Tokenizer | None
) -> AnySettings:
    """`settings`, with `centre` and `spelling` chosen where they were left open."""
    centre, spelling = settings.centre, settings.spelling
    if centre is None:
        centre = len(counts) >= _FEWEST_WORDS
    if spelling is None:
        is_text = tokenizer is not None and tokenizer.kind == "words" and len(counts) >= _FEWEST_WORDS
        # The more text there is, the better a word's own contexts tell its meaning.
        share = 0.3 - 0.07 * math.log10(max(counts.sum(), 1) / 1e6)
        spelling = round(min(max(share, 0.1), 0.3), 2) if is_text else 0.0
    return settings.changed(centre=centre, spelling=spelling)


def finished(
    words: Sequence[Key], counts: np.ndarray, matrix: np.ndarray, settings: VectorSettings
) -> np.ndarray:
    """A copy of `matrix` (V, dim), finished as `settings` say, or `matrix` itself if they ask for nothing.

    Each word's vector turns, and keeps its length.
    """
    if not settings.centre and not settings.spelling:
        return matrix
    vectors = np.array(matrix, np.float32)
    if settings.centre:
        with threadpool_limits(1):  # so that the bits do not follow the number of cores
            _centre(vectors, counts)
    if settings.spelling:
        _add_spelling(words, counts, vectors, settings.spelling, settings.thread_count)
    return vectors


def _centre(vectors: np.ndarray, counts: np.ndarray) -> None:
    """Take off the mean, and weaken the strongest directions (Mu and Viswanath 2018, "All-but-the-Top")."""
    (words, dim), mean = vectors.shape, _mean(vectors, counts)
    strongest = np.empty((dim, 0), np.float32)
    if words >= _MANY_WORDS and 10 * _DIRECTIONS <= dim <= _MANY_WORDS:
        frequent = _unit(vectors[:_FREQUENT] - mean)
        strongest = np.linalg.eigh(frequent.T @ frequent)[1][:, -_DIRECTIONS:]
    for block in np.array_split(vectors, words // _BLOCK + 1):
        centred = block - mean
        centred -= _WEAKENING * (centred @ strongest) @ strongest.T
        block[:] = _unit(centred) * _lengths(block)


def _mean(vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    weights = np.sqrt(counts, dtype=np.float32)
    return np.einsum("w,wk", weights / weights.sum(), vectors)


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-20)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / _lengths(rows)


def _add_spelling(
    words: Sequence[Key], counts: np.ndarray, vectors: np.ndarray, share: float, threads: int
) -> None:
    """Turn each word's vector towards what its n-grams predict, in place."""
    rows = np.array(
        [row for row, word in enumerate(words) if isinstance(word, str) and _WORD.fullmatch(word)], int
    )
    beginnings = np.array([words[row] for row in rows.tolist()], f"U{_LONGEST}")
    order = np.argsort(beginnings, kind="stable")
    rows, letters = rows[order], beginnings[order].view(np.uint32).reshape(-1, _LONGEST)
    # In this order, the words that share an n-gram are a run, and each word's `shared` says where runs start.
    is_same = np.vstack([np.zeros(_LONGEST, bool), (letters[1:] == letters[:-1]) & (letters[1:] != 0)])
    shared = np.logical_and.accumulate(is_same, axis=1).sum(axis=1)[: len(rows)]
    starts = np.flatnonzero(shared < _SHORTEST)
    cuts = starts[np.unique(starts // _BLOCK, return_index=True)[1]]
    mean = _mean(vectors, counts)  # all words agree on it, so it says nothing of an n-gram

    def turn(block: slice) -> None:
        own, seen = vectors[rows[block]], counts[rows[block]]
        units, trust = _unit(own - mean), (seen / (seen + _HALF_TRUSTED)).astype(np.float32)
        predicted = np.zeros_like(own)
        for length in range(_SHORTEST, _LONGEST + 1):
            predicted += _from_others(units, trust, shared[block] < length)
        change = share * _lengths(own - mean) * predicted / (_lengths(predicted) + _WEAK)
        vectors[rows[block]] = _unit(own + change) * _lengths(own)

    list(ordered_map(turn, [slice(*span) for span in pairwise([*cuts, len(rows)])], threads))


def _from_others(units: np.ndarray, trust: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """For each word, the mean of the others in its run, times the mean cosine within that run.

    So an n-gram counts only as far as its words agree: `walk` does, and `con` does not.
    """
    starts, runs = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    trusted = units * trust[:, None]
    sums, total, squares = (np.add.reduceat(values, starts) for values in (trusted, trust, trust**2))
    # The small terms draw both means towards 0 where a run has only a few rare words.
    agreement = (np.einsum("rk,rk->r", sums, sums) - squares) / (total**2 - squares + 0.1)
    weights = np.clip(agreement, 0, 1) / (total + 0.3)
    return (sums[runs] - trusted) * weights[runs, None]
