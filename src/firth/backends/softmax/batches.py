"""From windows to a mini-batch: the words that make up each hidden vector, and the words that it predicts."""

from typing import NamedTuple

import numpy as np

from firth.jit import kernel, lean_kernel
from firth.windows import Weighting, Windows, context_weight, window_of


class Links(NamedTuple):
    """A sparse matrix of hidden vectors by words. Repeated entries add up."""

    vectors: np.ndarray  # int32
    words: np.ndarray  # int32
    weights: np.ndarray  # float32

    def gather(self, table: np.ndarray, into: np.ndarray) -> np.ndarray:
        """Add each hidden vector's weighted sum of rows to `into`."""
        _add_rows(into, self.vectors, 0, table, self.words, self.weights)
        return into

    def scatter(self, vectors: np.ndarray, into: np.ndarray, first: int) -> np.ndarray:
        """The transpose of `gather`, where `into` holds only some words' rows, from `first` on."""
        _add_rows(into, self.words, first, vectors, self.vectors, self.weights)
        return into


class Batch(NamedTuple):
    bags: Links
    targets: Links
    predictions: np.ndarray  # (B,) float32: how many each hidden vector makes
    centres: np.ndarray  # (B,) int32

    def overlap(self) -> float:
        """The share of pairs of hidden vectors whose centres are the same word."""
        repeats = np.unique(self.centres, return_counts=True)[1]
        return float(repeats @ (repeats - 1)) / len(self.centres) ** 2


def make_batch(text: Windows, cbow: bool, weighting: Weighting) -> Batch:
    """One hidden vector for each centre that has a context."""
    own, near, sums = _link(text, weighting)
    centres, contexts = Links(*own), Links(*near)
    if not cbow:
        return Batch(centres, contexts, sums, centres.words)
    return Batch(
        contexts._replace(weights=1 / sums[contexts.vectors]), centres, centres.weights, centres.words
    )


@kernel
def _link(text: Windows, weighting: Weighting) -> tuple[tuple, tuple, np.ndarray]:
    """The links to the centres, those to their contexts, and each centre's sum of the latter."""
    centres = pairs = 0
    for centre in range(text.first, text.last):
        low, high = window_of(text, centre)
        centres, pairs = centres + (high - low > 1), pairs + high - low - 1
    own, sums = np.empty(centres, np.int32), np.zeros(centres, np.float32)
    vectors, words = np.empty(pairs, np.int32), np.empty(pairs, np.int32)
    weights = np.empty(pairs, np.float32)
    window, slope, unit = weighting
    vector = pair = 0
    for centre in range(text.first, text.last):
        low, high = window_of(text, centre)
        if high - low == 1:
            continue
        for context in range(low, high):
            if context != centre:
                weight = context_weight(abs(context - centre), window, slope) * unit
                vectors[pair], words[pair], weights[pair] = vector, text.words[context], weight
                sums[vector] += weight
                pair += 1
        own[vector] = text.words[centre]
        vector += 1
    each = np.arange(centres).astype(np.int32)
    return (each, own, np.ones(centres, np.float32)), (vectors, words, weights), sums


@lean_kernel
def _add_rows(
    into: np.ndarray, to: np.ndarray, first: int, source: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> None:
    for link in range(len(to)):
        if first <= to[link] < first + len(into):
            row, addend, weight = into[to[link] - first], source[rows[link]], weights[link]
            for k in range(len(row)):
                row[k] += weight * addend[k]
