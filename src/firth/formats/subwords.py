"""A word's vector from its character n-grams."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from firth.formats.mapping import sections, stacked
from firth.formats.records import NgramTable
from firth.text.ngrams import ngram_buckets
from firth.text.ragged import lengths_of

_HASHES = 1 << 20  # made at once
_MOST_INDEXED = 1 << 24  # buckets. With more, a table of them all would take too much memory
_CELLS = 1 << 18  # gathered at once: few enough to stay in the cache
_FEW_ROWS = 1 << 12  # so few are read from anywhere in a table at once
_MOST_PER_WORD = 1000  # n-grams of a file's words, on average. 30 is usual


def compose(words: Sequence[Any], ngrams: NgramTable, own_rows: np.ndarray | None = None) -> np.ndarray:
    """For each word, the mean of its row in `own_rows`, if given, and the rows of its n-grams.

    A bucket that is not stored counts as zeros in the mean. A word with no row at all gets zeros.

    Args:
        words: V keys.
        ngrams: The rows of the n-grams.
        own_rows: (V, dim): a row of each word's own.
    """
    return stacked(_means(words, ngrams, own_rows), (len(words), ngrams.matrix.shape[1]), spill=False)


def compose_stored(
    words: Sequence[Any], ngrams: NgramTable, own_rows: np.ndarray, spill: bool = False
) -> np.ndarray:
    """`compose(words, ngrams, own_rows)` for a file's parts, unless a small file asks for hours of sums."""
    lengths = np.fromiter(map(len, map(str, words)), np.int64, len(words)) + 2  # with the brackets
    count = int(lengths @ np.clip(lengths - ngrams.shortest + 1, 0, ngrams.longest - ngrams.shortest + 1))
    if count > _MOST_PER_WORD * len(words) + 2**28 // max(own_rows.shape[1], 64):
        raise ValueError(f"its words have over {_MOST_PER_WORD:,} n-grams each")
    with np.errstate(all="ignore"):
        return stacked(_means(words, ngrams, own_rows), (len(words), own_rows.shape[1]), spill)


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
        sizes = lengths_of(offsets)[:, None]
        own[part] = vectors[part] * (sizes + 1) - compose(words[part], ngrams) * sizes
    return own


def count_uses(words: Sequence[Any], ngrams: NgramTable) -> np.ndarray:
    """How often each stored n-gram occurs in `words`."""
    uses = np.zeros(len(ngrams.ids), np.int64)
    for part in _batches(words, ngrams):
        _, rows = _ngram_rows(words[part], ngrams)
        uses += np.bincount(rows[rows >= 0], minlength=len(uses))
    return uses


def _ngram_rows(words: Sequence[Any], ngrams: NgramTable) -> tuple[np.ndarray, np.ndarray]:
    """As `ngram_buckets`, with each bucket's row in `ngrams.matrix`, or −1 where none is stored."""
    offsets, buckets = ngram_buckets(words, ngrams.shortest, ngrams.longest, ngrams.buckets)
    return offsets, _rows_of(buckets, ngrams)


def _means(words: Sequence[Any], ngrams: NgramTable, own_rows: np.ndarray | None) -> Iterator[np.ndarray]:
    """What `compose` returns, a batch at a time."""
    table = ngrams.matrix
    for part in _batches(words, ngrams):
        offsets, rows = _ngram_rows(words[part], ngrams)
        sizes = lengths_of(offsets) + (own_rows is not None)
        totals = np.zeros((len(sizes), table.shape[1]), np.float32)
        if own_rows is not None:
            totals[:] = own_rows[part]
        for section in sections(table) if len(rows) > _FEW_ROWS else [slice(0, len(table))]:
            (inside,) = ((rows >= section.start) & (rows < section.stop)).nonzero()
            _add_rows(totals, table, rows[inside], inside.searchsorted(offsets))
        totals /= np.maximum(sizes, 1, dtype=np.float32)[:, None]
        yield totals


def _batches(words: Sequence[Any], ngrams: NgramTable) -> Iterator[slice]:
    """Runs of words that have about `_HASHES` n-grams together."""
    start, characters, most = 0, 0, _HASHES // max(ngrams.longest - ngrams.shortest + 1, 1)
    for stop, word in enumerate(words, 1):
        characters += len(str(word)) + 2
        if characters >= most or stop == len(words):
            yield slice(start, stop)
            start, characters = stop, 0


def _rows_of(buckets: np.ndarray, ngrams: NgramTable) -> np.ndarray:
    """Each bucket's row, or −1 where none is stored."""
    if ngrams.buckets <= _MOST_INDEXED:
        return ngrams.rows.take(buckets)
    if not len(ids := ngrams.ids):
        return np.full(len(buckets), -1)
    rows = ids[:-1].searchsorted(buckets.astype(ids.dtype))  # another type would convert all of `ids`
    return np.where(ids[rows] == buckets, rows, -1)


def _add_rows(totals: np.ndarray, matrix: np.ndarray, rows: np.ndarray, offsets: np.ndarray) -> None:
    """Add the sum of `matrix[rows[offsets[i] : offsets[i + 1]]]` to each `totals[i]`."""
    lengths = lengths_of(offsets)
    at_once = max(_CELLS // matrix.shape[1], 1)
    for length in set(lengths.tolist()) - {0}:  # words with equally many rows make one rectangular sum
        (alike,) = (lengths == length).nonzero()
        step = max(at_once // length, 1)
        for start in range(0, len(alike), step):
            words = alike[start : start + step]
            for first in range(0, length, at_once):
                places = offsets[words, None] + np.arange(first, min(first + at_once, length))
                totals[words] += np.asarray(matrix[rows[places]]).sum(axis=1, dtype=np.float32)
