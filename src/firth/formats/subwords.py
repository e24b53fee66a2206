"""A word's vector from its character n-grams."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from firth.formats.records import NgramTable
from firth.text.ngrams import ngram_buckets, word_buckets

_HASHES = 1 << 21  # made at once
_SHORT = 64  # characters of a word that is quicker to hash alone
_TABLED = 1 << 24  # buckets, up to which one word is worth a table of them all
_CELLS = 1 << 18  # gathered at once: few enough to stay in the cache
_MOST_PER_WORD = 1000  # n-grams of a file's words, on average. 30 is usual


def compose(words: Sequence[Any], ngrams: NgramTable, own_rows: np.ndarray | None = None) -> np.ndarray:
    """For each word, the mean of its row in `own_rows`, if given, and the rows of its n-grams.

    A bucket that is not stored counts as zeros in the mean. A word with no row at all gets zeros.
    """
    if own_rows is None and len(words) == 1:
        return compose_one(words[0], ngrams)[None]
    return _compose_many(words, ngrams, own_rows)


def _compose_many(words: Sequence[Any], ngrams: NgramTable, own_rows: np.ndarray | None) -> np.ndarray:
    result = np.empty((len(words), ngrams.matrix.shape[1]), np.float32)
    find_rows = _row_finder(ngrams, len(words))
    for part in _batches(words, ngrams):
        offsets, buckets = ngram_buckets(words[part], ngrams.shortest, ngrams.longest, ngrams.buckets)
        rows = find_rows(buckets)
        stored = np.flatnonzero(rows >= 0)
        result[part] = 0 if own_rows is None else own_rows[part]
        _add_rows(result[part], ngrams.matrix, rows[stored], np.searchsorted(stored, offsets))
        result[part] /= np.maximum(np.diff(offsets) + (own_rows is not None), 1).astype(np.float32)[:, None]
    return result


def compose_stored(words: Sequence[Any], ngrams: NgramTable, own_rows: np.ndarray) -> np.ndarray:
    """As `compose`, for a file that holds only the parts. A small one could ask for hours of sums."""
    lengths = _lengths(words)
    count = int(lengths @ np.clip(lengths - ngrams.shortest + 1, 0, ngrams.longest - ngrams.shortest + 1))
    if count > _MOST_PER_WORD * len(words) + 2**28 // max(own_rows.shape[1], 64):
        raise ValueError(f"its words have over {_MOST_PER_WORD:,} n-grams each")
    with np.errstate(all="ignore"):
        return compose(words, ngrams, own_rows)


def recover_own_rows(words: Sequence[Any], ngrams: NgramTable, vectors: np.ndarray) -> np.ndarray:
    """The inverse of `compose`: the float32 rows that, with their n-grams, give the words these vectors.

    Args:
        words: V keys.
        ngrams: The rows of the n-grams.
        vectors: (V, dim): for each word, the mean of its own row and its n-grams' rows.
    """
    own = np.empty(vectors.shape, np.float32)
    for part in _batches(words, ngrams):
        offsets, _ = ngram_buckets(words[part], ngrams.shortest, ngrams.longest, ngrams.buckets)
        sizes = np.diff(offsets)[:, None]
        own[part] = vectors[part] * (sizes + 1) - compose(words[part], ngrams) * sizes
    return own


def _lengths(words: Sequence[Any]) -> np.ndarray:
    """With the brackets."""
    return np.fromiter(map(len, map(str, words)), np.int64, len(words)) + 2


def _batches(words: Sequence[Any], ngrams: NgramTable) -> Iterator[slice]:
    hashes = _lengths(words).cumsum() * (ngrams.longest - ngrams.shortest + 1)
    starts = np.flatnonzero(np.diff(hashes // _HASHES, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(words)])


def compose_one(word: Any, ngrams: NgramTable) -> np.ndarray:
    """`compose` for one word, without the fixed costs of a batch."""
    if len(str(word)) >= _SHORT or ngrams.buckets > _TABLED:
        return _compose_many([word], ngrams, None)[0]
    buckets, matrix = word_buckets(word, ngrams.shortest, ngrams.longest, ngrams.buckets), ngrams.matrix
    rows = [row for row in map(ngrams.rows.item, buckets) if row >= 0]
    flags = matrix.flags  # `take` is quicker, but would copy all of any other matrix
    taken = matrix.take(rows, 0) if flags.aligned and flags.c_contiguous else matrix[rows]
    return _shares(len(rows), len(buckets)).dot(taken).astype(np.float32, copy=False)


@lru_cache(4096)
def _shares(stored: int, count: int) -> np.ndarray:
    return np.full(stored, 1 / (count or 1), np.float32)


def _row_finder(ngrams: NgramTable, words: int) -> Callable[[np.ndarray], np.ndarray]:
    """The quickest way, for so many words, from buckets to their rows, or to −1 where none is stored."""
    ids = ngrams.ids
    if len(ids) == ngrams.buckets:
        return lambda buckets: buckets
    if not len(ids):
        return lambda buckets: np.full(len(buckets), -1)
    if words * 100 > ngrams.buckets:
        return ngrams.rows.take

    def search(buckets: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(ids[:-1], buckets.astype(ids.dtype))  # another type would convert all of `ids`
        return np.where(ids[rows] == buckets, rows, -1)

    return search


def _add_rows(totals: np.ndarray, matrix: np.ndarray, rows: np.ndarray, offsets: np.ndarray) -> None:
    """Add the sum of `matrix[rows[offsets[i] : offsets[i + 1]]]` to each `totals[i]`."""
    lengths = np.diff(offsets)
    at_once = max(_CELLS // matrix.shape[1], 1)
    for length in set(lengths.tolist()) - {0}:  # words with equally many rows make one rectangular sum
        alike = np.flatnonzero(lengths == length)
        step = max(at_once // length, 1)
        for start in range(0, len(alike), step):
            words = alike[start : start + step]
            for first in range(0, length, at_once):
                places = offsets[words, None] + np.arange(first, min(first + at_once, length))
                totals[words] += matrix[rows[places]].sum(axis=1, dtype=np.float32)
