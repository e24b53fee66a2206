"""A model in training: its vocabulary and its writable tables, started afresh or from earlier ones."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth.backends import Job, Subwords, Tables
from firth.backends.tables import blocks
from firth.finishing import finished
from firth.formats import Embeddings, Network, NgramTable, Tree, compose
from firth.formats.huffman import huffman_tree
from firth.formats.subwords import recover_own_rows
from firth.settings import Settings
from firth.text import Holds, Key, Tokenizer, ngram_buckets
from firth.training.defaults import with_defaults_chosen
from firth.training.grafting import grown_tree
from firth.training.schedule import node_rate_scales
from firth.vectors import Vectors

_USUAL_SQUARED_LENGTH = 20  # of a vector: the learning rates were chosen on ones up to about this
_MOST_REPEATS = 16  # of a word's gradient, that one of its n-grams may take


@dataclass(frozen=True, eq=False)
class Learner:
    words: Sequence[Key]
    tokenizer: Tokenizer | None
    job: Job
    buckets: np.ndarray | None  # the bucket of each n-gram row
    base: Embeddings | None  # what training started from

    def embeddings(self, finish: bool = True, **records: Any) -> Embeddings:
        """The whole model, as views of the live tables. `records` are the last fields of `Network`.

        Without `finish`, its vectors are the rows as trained.
        """
        settings, tables, tree = self.job.settings, self.job.tables, self.job.tree
        matrix = inputs = tables.words
        ngrams = None
        if settings.subwords and self.buckets is not None:
            ngrams = NgramTable(*settings.subwords, settings.buckets, self.buckets, tables.ngrams)
            matrix = compose(self.words, ngrams, inputs)
        elif finish:
            matrix = finished(self.words, self.job.counts, inputs, settings)
        if self.base is not None and matrix is not inputs:  # what is computed again need not be as it was
            frozen = np.flatnonzero(self.job.rate_scales[: len(self.base.keys)] == 0)
            matrix[frozen] = self.base.matrix[frozen]
        outputs, nodes = tables.outputs if len(tables.outputs) else None, tables.nodes if tree else None
        network = Network(**{"settings": settings.to_json(), **records}, inputs=inputs)
        network = dataclasses.replace(network, outputs=outputs, nodes=nodes, tree=tree)
        return Embeddings(self.words, matrix, self.job.counts, self.tokenizer, ngrams, network)

    def vectors(self) -> Vectors:
        """The vectors as they stand, in a copy that further training leaves alone."""
        now = self.embeddings()
        ngrams = now.ngrams and dataclasses.replace(now.ngrams, matrix=now.ngrams.matrix.copy())
        copy = Embeddings(now.keys, now.matrix.copy(), now.counts, now.tokenizer, ngrams)
        return Vectors.from_embeddings(copy)

    def with_job(self, **changes: Any) -> "Learner":
        return dataclasses.replace(self, job=dataclasses.replace(self.job, **changes))

    def freeze(self, rows: np.ndarray) -> None:
        """Hold those words' vectors still: their own rows, and the rows of all their n-grams."""
        self.job.rate_scales[rows] = 0
        if subwords := self.job.subwords:
            is_frozen = self.job.rate_scales[: len(self.words)] == 0
            self.job.rate_scales[subwords.rows[is_frozen.repeat(np.diff(subwords.offsets))]] = 0

    def load(self, source: Embeddings) -> None:
        """Copy in the rows of a model or of vectors whose words are this one's first."""
        tables, network, known = self.job.tables, source.network, len(source.keys)
        tables.words[:known] = network.inputs if network else source.matrix
        if source.ngrams and self.buckets is not None:
            tables.ngrams[np.searchsorted(self.buckets, source.ngrams.ids)] = source.ngrams.matrix
            if not network:
                tables.words[:known] = recover_own_rows(source.keys, source.ngrams, source.matrix)
        elif self.job.subwords:  # the n-grams start at zero
            tables.words[:known] *= np.diff(self.job.subwords.offsets)[:known, None]
        if network and network.outputs is not None:
            tables.outputs[:known] = network.outputs
        if network and network.nodes is not None:
            tables.nodes[: known - 1] = network.nodes


def prepare(
    words: Sequence[Key],
    counts: np.ndarray,
    tokenizer: Tokenizer | None,
    settings: Settings,
    base: Embeddings | None = None,
    holds: Holds = "text",
) -> Learner:
    """Tables for `words`, ready to train. Those of `base` come first, and keep their rows."""
    settings = with_defaults_chosen(settings, counts, tokenizer, holds)
    tree = _tree(counts, base) if settings.kind.tree else None
    buckets, subwords = _subwords(words, settings, base) if settings.subwords else (None, None)
    tables = Tables.zeros(
        settings.dim,
        len(words),
        ngrams=0 if buckets is None else len(buckets),
        outputs=len(words) if settings.kind.output_rows else 0,
        nodes=len(words) - 1 if tree else 0,
    )
    job = Job(settings, tables, counts, np.ones(len(tables.rows), np.float32), subwords, tree)
    if tree:
        job.rate_scales[tables.first_node :] = node_rate_scales(tree, counts * job.keep)
    learner = Learner(words, tokenizer, job, buckets, base)
    _randomize(job, first=len(base.keys) if base else 0)
    if subwords:
        _brake_repeats(job, subwords)
    if base:
        learner.load(base)
        _balance(job, base.matrix)
    return learner


def _randomize(job: Job, first: int) -> None:
    """Give the words from `first` on small random vectors. All other rows start at zero."""
    random, dim = np.random.default_rng([job.settings.seed, first]), job.settings.dim
    rows = job.tables.words[first:]
    for block in blocks(rows):
        rows[block] = (random.random(rows[block].shape, np.float32) - 0.5) * (2 / dim)
    if job.subwords:
        rows *= np.diff(job.subwords.offsets)[first:, None]


def _brake_repeats(job: Job, subwords: Subwords) -> None:
    """An n-gram takes the gradient once for each place in a word, so a long `aaaa...` would overshoot."""
    assert job.settings.subwords
    (shortest, longest), offsets = job.settings.subwords, subwords.offsets
    for word in np.flatnonzero(np.diff(offsets) > _MOST_REPEATS * (longest - shortest + 1)):
        rows, repeats = np.unique(subwords.rows[offsets[word] : offsets[word + 1]], return_counts=True)
        job.rate_scales[rows] = np.minimum(job.rate_scales[rows], _MOST_REPEATS / repeats)


def _balance(job: Job, vectors: np.ndarray) -> None:
    """Train vectors that are longer than usual, such as GloVe's, as if they had been scaled down."""
    squared = sum(np.square(vectors[block], dtype=np.float64).sum() for block in blocks(vectors))
    if not np.isfinite(squared):
        raise ValueError("the vectors to start from hold NaN or infinity")
    ratio = max(squared / max(len(vectors), 1) / _USUAL_SQUARED_LENGTH, 1)
    job.rate_scales[: job.tables.first_output] *= ratio
    job.rate_scales[job.tables.first_output :] /= ratio


def _tree(counts: np.ndarray, base: Embeddings | None) -> Tree:
    old = base.network.tree if base and base.network else None
    return grown_tree(old, counts) if old else huffman_tree(counts)


def _subwords(
    words: Sequence[Key], settings: Settings, base: Embeddings | None
) -> tuple[np.ndarray, Subwords]:
    """The buckets in use, and each word's input rows."""
    assert settings.subwords
    offsets, buckets = ngram_buckets(words, *settings.subwords, settings.buckets)
    used, places = np.unique(buckets, return_inverse=True)
    if base and base.ngrams:
        with_old = np.union1d(used, base.ngrams.ids)
        used, places = with_old, np.searchsorted(with_old, used)[places]
    rows = np.insert((len(words) + places).astype(np.int32), offsets[:-1], np.arange(len(words)))
    return used.astype(np.int32), Subwords(offsets + np.arange(len(offsets)), rows)
