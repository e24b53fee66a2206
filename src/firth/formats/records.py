"""What files hold, as plain keys and arrays. Every reader returns these, and every writer takes them.

The `matrix` of vectors or n-grams from an int8 file is a `Quantized`, which NumPy reads as float32.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from firth.text import Key, Tokenizer


@dataclass(frozen=True, eq=False)
class NgramTable:
    """The rows of character n-grams. A bucket that is not stored counts as a row of zeros."""

    shortest: int
    longest: int
    buckets: int
    ids: np.ndarray  # (B,) int32: the stored buckets, ascending
    matrix: np.ndarray  # (B, dim)

    @cached_property
    def rows(self) -> np.ndarray:
        """(buckets,) int32: each bucket's row in `matrix`, or −1."""
        rows = np.full(self.buckets, -1, np.int32)
        rows[self.ids] = np.arange(len(self.ids), dtype=np.int32)
        return rows


@dataclass(frozen=True, eq=False)
class Tree:
    """A binary tree over V words. Entries 0 to V − 1 are the words; entry V + n is inner node n."""

    parents: np.ndarray  # (2V − 1,) int32: the inner node above each entry, and −1 above the root
    turns: np.ndarray  # (2V − 1,) uint8: 1 where the parent reaches the entry with σ(score), 0 with σ(−score)

    @property
    def words(self) -> int:
        """V, the number of leaves."""
        return (len(self.parents) + 1) // 2

    def climb(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """All paths at once, from the leaves up: the words still on their way, their nodes, and the turns."""
        words = entries = np.flatnonzero(self.parents[: self.words] >= 0)
        while len(words):
            nodes = self.parents[entries]
            yield words, nodes, self.turns[entries]
            entries = self.words + nodes
            going_on = self.parents[entries] >= 0
            words, entries = words[going_on], entries[going_on]

    def sum_over_paths(self, values: np.ndarray) -> np.ndarray:
        """For each inner node, the sum of the `values` of the words below it."""
        sums = np.zeros(self.words - 1)
        for words, nodes, _ in self.climb():
            sums += np.bincount(nodes, values[words], len(sums))
        return sums


@dataclass(frozen=True, eq=False)
class Network:
    """What a model needs, beyond its vectors, to predict and to train on."""

    settings: dict[str, Any]  # JSON values for fields of `Settings`
    inputs: np.ndarray  # (V, dim): each word's own row. Without subwords this is the vectors' matrix itself
    outputs: np.ndarray | None = None  # (V, dim), for negative sampling and full softmax
    nodes: np.ndarray | None = None  # (V − 1, dim), for hierarchical softmax
    tree: Tree | None = None
    history: list[dict[str, Any]] = field(default_factory=list)  # one JSON record per epoch
    state: dict[str, Any] = field(default_factory=dict)  # JSON values, such as where a checkpoint stands
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # further arrays of a checkpoint


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Keys with their vectors, and whatever else their file keeps."""

    keys: Sequence[Key]
    matrix: np.ndarray  # (V, dim). With subwords, each row is the mean of the word's own row and its n-grams'
    counts: np.ndarray | None = None  # (V,) int64
    tokenizer: Tokenizer | None = None
    ngrams: NgramTable | None = None
    network: Network | None = None
    notes: dict[str, np.ndarray] = field(default_factory=dict)  # what only firth.gensim reads

    def first(self, count: int | None) -> Embeddings:
        """The first `count` keys with their vectors, or everything for None. A network cannot be cut.

        Args:
            count: The number of rows to keep.
        """
        if count is None or count >= len(self.keys):
            return self
        counts = None if self.counts is None else self.counts[:count]
        return Embeddings(self.keys[:count], self.matrix[:count], counts, self.tokenizer, self.ngrams)
