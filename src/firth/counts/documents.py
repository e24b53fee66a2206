"""Sparse vectors with one column for each word: of single tokens, and of whole texts."""

import itertools
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from firth.counts.settings import DocumentSettings
from firth.counts.tables import Table
from firth.progress import Report, reporter
from firth.signatures import signature_of
from firth.text import END, Corpus, Source, Tokenizer, choose_words, encode, read_corpus, scan, text_batches
from firth.text.numbering import Numbering
from firth.text.scripts import note_unsegmented


@dataclass(frozen=True)
class _OneHotCall(DocumentSettings):
    corpus: Source | Corpus
    _: KW_ONLY
    progress: bool | Report = False


@dataclass(frozen=True)
class _BagsCall(DocumentSettings):
    texts: Source
    _: KW_ONLY
    progress: bool | Report = False


@signature_of(_OneHotCall)
def one_hot(corpus: Source | Corpus, *, progress: bool | Report = False, **settings: Any) -> Table:
    """One row for each token, in order, with a 1 in its word's column.

    Args:
        corpus: A path, a list of Paths, or any iterable of texts or of token lists.
        progress: True shows progress on standard error; a function receives it.
    """
    with reporter(progress) as report:
        text = read_corpus(corpus, DocumentSettings().changed(**settings), report=report)
    ids = np.concatenate([block[block != END] for block in text.blocks()])
    return Table(text.words, _rows(ids, np.arange(len(ids) + 1), len(text.words)))


@signature_of(_BagsCall)
def bag_of_words(texts: Source, *, progress: bool | Report = False, **settings: Any) -> Table:
    """One row for each line, table row or item, with the count of each word. An empty text keeps its row.

    Args:
        texts: A path, a list of Paths, or any iterable of texts or of token lists.
        progress: True shows progress on standard error; a function receives it.
    """
    chosen = DocumentSettings().changed(**settings)
    numbering, tokenizer, parts, has_texts = Numbering(), Tokenizer.of(chosen), [], False
    with reporter(progress) as report:
        batches: Iterable[list[Any]] = text_batches(texts, chosen, report=report)
        if chosen.phrases:  # they are learnt in a pass of their own, and `texts` may allow only one
            batches = list(batches)
            tokenizer = scan(itertools.chain.from_iterable(batches), chosen).tokenizer
        for batch in batches:
            has_texts = has_texts or any(isinstance(row, str) and row for row in batch)
            encoded = encode(batch, tokenizer)
            ids = numbering.number(encoded.words).take(encoded.ids)
            parts.append(_rows(ids, encoded.offsets, int(ids.max(initial=0)) + 1))
    seen = numbering.words()
    for part in parts:
        part.resize(part.shape[0], len(seen))
    matrix = sparse.vstack(parts, format="csr") if parts else sparse.csr_array((0, 0))
    counts = matrix.sum(axis=0)
    if has_texts:
        note_unsegmented(seen, counts, tokenizer)
    is_stopped = np.array(list(map(tokenizer.stopping(chosen.stopwords).stops, seen)), bool)
    words = choose_words(seen, counts * ~is_stopped, chosen)
    return Table(words, matrix[:, numbering.number(words)].sorted_indices())


@signature_of(_BagsCall)
def tfidf(texts: Source, *, progress: bool | Report = False, **settings: Any) -> Table:
    """`bag_of_words`, with each count times its word's rarity and each row scaled to length 1.

    The rarity of a word that is in d of n texts is 1 + log((1 + n) / (1 + d)), as in scikit-learn.

    Args:
        texts: A path, a list of Paths, or any iterable of texts or of token lists.
        progress: True shows progress on standard error; a function receives it.
    """
    bags = bag_of_words(texts, progress=progress, **settings)
    matrix = bags.matrix.astype(np.float64)
    holding = np.bincount(matrix.indices, minlength=len(bags.words))
    matrix.data *= (1 + np.log((1 + matrix.shape[0]) / (1 + holding))).take(matrix.indices)
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return Table(bags.words, matrix)


def _rows(ids: np.ndarray, offsets: np.ndarray, words: int) -> sparse.csr_array:
    """Row r counts `ids[offsets[r]:offsets[r + 1]]`."""
    indptr = offsets.astype(sparse.get_index_dtype(maxval=len(ids)))
    matrix = sparse.csr_array((np.ones(len(ids), np.int64), ids, indptr), shape=(len(offsets) - 1, words))
    matrix.sum_duplicates()
    return matrix
