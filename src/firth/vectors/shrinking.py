"""Smaller vectors: fewer words, n-grams and dimensions. Every table is read a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from firth.formats import Embeddings, NgramTable
from firth.formats.checks import require_finite
from firth.formats.mapping import stacked
from firth.formats.quantized import quantize
from firth.formats.streams import row_blocks
from firth.formats.subwords import count_uses
from firth.text import Key, Tokenizer
from firth.text.phrasebook import Phrasebook
from firth.vectors import search
from firth.vectors.checks import require_count, require_limit
from firth.vectors.ranking import best

_SAMPLE = 200_000  # the most frequent words, on which n-grams and axes are chosen, and the result checked
NEIGHBOURS = 10
_ASKED = 500  # words whose neighbours are compared
_MAX_REDUCIBLE = 8192  # dimensions. The axes take time in their cube


def shrink(source: Embeddings, rows: np.ndarray, dim: int | None, ngrams: int | None) -> Embeddings:
    """The words of the ascending `rows`, with `dim` and `ngrams` as in `Vectors.shrink`."""
    width = source.matrix.shape[1]
    require_limit("ngrams", ngrams, least=0)
    require_count("dim", dim := width if dim is None else dim, most=width)
    if dim < width > _MAX_REDUCIBLE:
        raise ValueError(f"up to {_MAX_REDUCIBLE:,} dimensions can be reduced, not {width:,}")
    keys = [source.keys[row] for row in rows.tolist()]
    table, tokenizer = source.ngrams, source.tokenizer
    if len(keys) < len(source.keys):
        tokenizer = tokenizer and _joining_only(tokenizer, keys)
        if table and ngrams is None:
            ngrams = int(np.count_nonzero(count_uses(keys, table)))
    if table and ngrams is not None:
        table = _pruned(table, source.keys[: max(_SAMPLE, len(keys))], ngrams) if ngrams else None
    counts = None if source.counts is None else source.counts[rows]
    kept = Embeddings(keys, _taken(source.matrix, rows), counts, tokenizer, table)
    return kept if dim == width else _reduced(kept, dim)


def rows_needed(words: int) -> int:
    """How many rows of a file give the same result as all, when `shrink` keeps the first `words`."""
    return max(words + 1, _SAMPLE)  # one more shows that some are dropped


def neighbours_kept(before: np.ndarray, after: np.ndarray, dtype: str = "float32") -> float | None:
    """The share of words' ten nearest rows in `before` that they still have in `after`, stored as `dtype`.

    Only the first `_SAMPLE` rows are searched. It is None for a table too small to have neighbours.
    """
    before, after = before[:_SAMPLE], after[:_SAMPLE]
    if len(before) < 2:
        return None
    asked = np.linspace(0, len(before) - 1, min(_ASKED, len(before)), dtype=int)
    k = min(NEIGHBOURS, len(next(row_blocks(before))[1]) - 1)  # `best` needs so many in the first block
    true, _ = best(_cosines(before, asked, "float32"), k)
    found, _ = best(_cosines(after, asked, dtype), k)
    return float((true[:, :, None] == found[:, None, :]).any(axis=2).mean())


def _joining_only(tokenizer: Tokenizer, keys: Sequence[Key]) -> Tokenizer:
    """Without the phrases that lead to no key, so that a text has their words in their place."""
    needed = set(keys)
    books: list[Phrasebook] = []
    for book in reversed(tokenizer.phrases):  # a later pass joins the phrases of earlier ones
        scores = {phrase: score for phrase, score in book.scores.items() if book.token_for(phrase) in needed}
        needed.update(*scores)
        books.insert(0, replace(book, scores=scores))
    return replace(tokenizer, phrases=tuple(books))


def _pruned(table: NgramTable, words: Sequence[Key], count: int) -> NgramTable:
    """The `count` n-grams that add most to the squared lengths of these words' vectors."""
    if count >= len(table.ids):
        return table
    lengths = np.concatenate([search.row_norms(block) for _, block in row_blocks(table.matrix)])
    shares = count_uses(words, table) * np.square(lengths, dtype=np.float64)
    kept = np.sort(np.lexsort((-lengths, -shares))[:count])  # length alone ranks those that no word has
    return replace(table, ids=table.ids[kept], matrix=_taken(table.matrix, kept))


def _reduced(source: Embeddings, dim: int) -> Embeddings:
    """Words and n-grams on the `dim` axes that keep the most of the words' directions.

    The rows are not centred first, since that would change every cosine.
    """
    require_finite(source, "these vectors")
    table, width = source.ngrams, source.matrix.shape[1]
    samples = [source.matrix[:_SAMPLE]]
    if table:  # which settle the axes that a handful of words leave open
        samples.append(table.matrix[:width])
    moments = np.zeros((width, width))
    for sample in samples:
        for _, block in row_blocks(sample):
            directions = search.unit(block)
            moments += directions.T @ directions
    axes = search.single(np.linalg.eigh(moments).eigenvectors[:, ::-1][:, :dim])

    def projected(matrix: np.ndarray) -> np.ndarray:
        return stacked((search.single(block) @ axes for _, block in row_blocks(matrix)), (len(matrix), dim))

    table = table and replace(table, matrix=projected(table.matrix))
    return replace(source, matrix=projected(source.matrix), ngrams=table)


def _taken(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`matrix[rows]`, for ascending rows."""
    if len(rows) == len(matrix):
        return matrix
    wanted = np.zeros(len(matrix), bool)
    wanted[rows] = True
    blocks = (block[wanted[start : start + len(block)]] for start, block in row_blocks(matrix))
    return stacked(blocks, (len(rows), matrix.shape[1]))


def _cosines(matrix: np.ndarray, asked: np.ndarray, dtype: str) -> Iterator[np.ndarray]:
    """Those of the rows `asked` with each block of rows, all rounded to `dtype`. A row's own comes last."""

    def directions(rows: np.ndarray) -> np.ndarray:
        rows = search.single(rows)
        return search.unit(np.asarray(quantize(rows)) if dtype == "int8" else rows.astype(dtype))

    queries = directions(_taken(matrix, asked))
    for start, block in row_blocks(matrix):
        cosines = queries @ directions(block).T
        (own,) = ((asked >= start) & (asked < start + len(block))).nonzero()
        cosines[own, asked[own] - start] = -2
        yield cosines
