"""Sets as sentences: each pass reads every set in a fresh random order.

A window of fixed width then gives each item a few random companions. So a set costs time, and has weight, in
proportion to its size, where all its pairs would go by the square.
"""

import dataclasses
import threading
from collections.abc import Iterator

import numpy as np
from numba import int64, uint64

from firth.jit import lean_kernel, mix
from firth.text.corpus import Corpus
from firth.text.numbering import END
from firth.text.parallel import ordered_map
from firth.text.stream import IdStream


class SetShuffler:
    """Safe to call from any thread.

    Args:
        corpus: Sets, or ordered sentences, which are left as they are.
        threads: How many threads shuffle.
    """

    def __init__(self, corpus: Corpus, threads: int) -> None:
        self._corpus, self._threads = corpus, threads
        self._lock = threading.Lock()
        self._latest: dict[int, Corpus] = {}

    def for_pass(self, seed: int) -> Corpus:
        """The corpus as the pass with this `seed` reads it. Every sentence keeps its place in the stream."""
        if self._corpus.ordered:
            return self._corpus
        with self._lock:
            if seed not in self._latest:
                self._latest.clear()
                blocks = ordered_map(
                    lambda block: _shuffle(*block, seed), _whole_sets(self._corpus), self._threads
                )
                self._latest[seed] = dataclasses.replace(self._corpus, ids=IdStream(blocks))
            return self._latest[seed]


def _whole_sets(corpus: Corpus) -> Iterator[tuple[np.ndarray, int]]:
    """The stream in blocks that cut no set, each with its position."""
    position = 0
    unfinished: list[np.ndarray] = []
    for block in corpus.blocks():
        is_end = block == END
        if is_end.any():
            cut = len(block) - int(is_end[::-1].argmax())
            whole = np.concatenate([*unfinished, block[:cut]])
            yield whole, position
            position, unfinished, block = position + len(whole), [], block[cut:]
        unfinished.append(block)


@lean_kernel
def _shuffle(ids: np.ndarray, position: int, seed: int) -> np.ndarray:
    """Fisher and Yates's shuffle of each set, in place. A draw depends on the seed and its position alone."""
    counter, first = mix(mix(seed)) + uint64(position), 0
    for i in range(len(ids)):
        if ids[i] == END:
            first = i + 1
        else:
            other = first + int64(
                (mix(counter + uint64(i)) >> uint64(32)) * uint64(i - first + 1) >> uint64(32)
            )
            ids[i], ids[other] = ids[other], ids[i]
    return ids
