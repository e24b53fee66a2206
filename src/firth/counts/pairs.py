"""The co-occurrence matrix: how often each word stands near each other word."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from firth.counts.settings import CountSettings
from firth.counts.tables import Table, stripes
from firth.progress import Progress, Report, reporter
from firth.signatures import signature_of
from firth.text import END, Corpus, Source, read_corpus
from firth.text.examples import subsampled
from firth.text.parallel import ordered_map
from firth.text.ragged import offsets_of
from firth.text.subsampling import default_sample

BATCH = 1 << 24  # ids counted at a time, until the matrix has more cells than that
_LARGEST_BATCH = 1 << 30  # positions are 32 bits wide
_STRIPES, _SMALLEST_STRIPE = 64, 1 << 16

# Where `sample` is left open: this share of the corpus, but never fewer occurrences than this.
_SAMPLE_SHARE, _SAMPLE_COUNT = 2.5e-5, 250


@dataclass(frozen=True)
class _CooccurrenceCall(CountSettings):
    corpus: Source | Corpus
    _: KW_ONLY
    progress: bool | Report = False


@signature_of(_CooccurrenceCall)
def cooccurrence(corpus: Source | Corpus, *, progress: bool | Report = False, **settings: Any) -> Table:
    """The symmetric V × V matrix of how often two words share a window. Windows end with their sentence.

    Cells are int64, or float64 with `dynamic_window`.

    Args:
        corpus: A path, a list of Paths, or any iterable of texts or of token lists.
        progress: True shows progress on standard error; a function receives it.
    """
    chosen = CountSettings().changed(**settings)
    with reporter(progress) as report:
        text = read_corpus(corpus, chosen, report=report)
        matrix = count_pairs(text, chosen, report)
    return Table(text.words, matrix if chosen.dynamic_window else matrix.astype(np.int64, copy=False))


def count_pairs(corpus: Corpus, settings: CountSettings, report: Report) -> sparse.csr_array:
    """The matrix in float64. It grows as stripes of rows, and one thread adds a batch to one stripe."""
    from firth.counts.kernels import concordance, count_rows

    if not corpus.ordered:
        raise ValueError(
            "pairs are counted in windows, which sets do not have; give a log its --order (order=), "
            "or use firth train (firth.train), which takes sets"
        )
    corpus.require_pairs()
    words, window, slope = len(corpus.words), settings.window, int(settings.dynamic_window)
    # Subsampling flattens the counts, and a row's cells grow more slowly than its count.
    rows = stripes(
        offsets_of(np.sqrt(corpus.counts).astype(np.int64)),
        min(_STRIPES, len(corpus) // _SMALLEST_STRIPE + 1),
    )
    parts = [sparse.csr_array((stop - start, words)) for start, stop in rows]

    def add(ids: np.ndarray, fresh: int, offsets: np.ndarray, positions: np.ndarray, stripe: int) -> None:
        start, stop = rows[stripe]
        data, indices, indptr = count_rows(
            ids, fresh, offsets[start : stop + 1], positions, words, window, slope
        )
        indptr = indptr.astype(sparse.get_index_dtype(maxval=indptr[-1]))
        counted = sparse.csr_array((data, indices, indptr), shape=parts[stripe].shape)
        parts[stripe] = parts[stripe] + counted if parts[stripe].nnz else counted

    done = 0
    for ids, fresh, read in _batches(corpus, settings, parts):
        work = partial(add, ids, fresh, *concordance(ids, words))
        for finished, _ in enumerate(ordered_map(work, range(len(rows)), settings.thread_count), 1):
            report(Progress("counting", done + (read - done) * finished / len(rows), len(corpus)))
        done = read
    matrix = sparse.vstack(parts, format="csr")
    if not matrix.nnz:
        raise ValueError("subsampling left no pair of words; raise sample (--sample), or set it to 0")
    if settings.dynamic_window:
        matrix.data /= window
    return matrix


def _batches(
    corpus: Corpus, settings: CountSettings, parts: list[sparse.csr_array]
) -> Iterator[tuple[np.ndarray, int, int]]:
    """The subsampled ids between two ENDs, where their fresh part starts, and how much has been read.

    A batch repeats the last window of the one before. Adding it to `parts` visits all their cells, so it
    is at least as long as that: time stays linear in the corpus, and memory in the cells.
    """
    sample = settings.sample
    if sample is None:
        share = default_sample(corpus.counts, _SAMPLE_SHARE)
        sample = max(share * corpus.counts.sum(), _SAMPLE_COUNT) if share else 0
    thinning, _ = np.random.default_rng(settings.seed).spawn(2)
    end = np.array([END], np.int32)
    held, size, read, limit = [end], 0, 0, BATCH
    for whole, kept in zip(corpus.blocks(), subsampled(corpus, sample, thinning)):
        held.append(kept)
        size, read = size + len(kept), read + len(whole)
        if size >= limit or read == len(corpus):
            ids, fresh = np.concatenate([*held, end]), len(held[0])
            held, size = [np.concatenate([end, ids[-1 - settings.window : -1]])], 0
            yield ids, fresh, read
            limit = min(max(BATCH, sum(part.nnz for part in parts)), _LARGEST_BATCH)
