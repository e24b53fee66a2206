"""A corpus's training examples, for users with a network of their own."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from firth.settings import Range, Settings, checked
from firth.text.corpus import Corpus
from firth.text.numbering import END
from firth.text.vocabulary import keep_probability

_CELLS = 1 << 20  # of one batch of bags
_WIDEST = 100_000  # a bag has a place for every distance


def skipgram_pairs(
    corpus: Corpus, window: int = 5, *, dynamic_window: bool = False, sample: float = 0, seed: int = 1
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of `centres` (N,) and `contexts` (N,): ids into `corpus.words`, in the corpus's order.

    Args:
        corpus: From `read_corpus`.
        window: How many words on each side count as context.
        dynamic_window: Draw each window's size from 1 to `window`.
        sample: Thin out words whose share of the corpus is above about this. 0 keeps every token.
        seed: The seed of those draws.
    """
    batches = cbow_bags(corpus, window, dynamic_window=dynamic_window, sample=sample, seed=seed)
    return ((np.repeat(centres, (bags != END).sum(axis=1)), bags[bags != END]) for centres, bags in batches)


def cbow_bags(
    corpus: Corpus, window: int = 5, *, dynamic_window: bool = False, sample: float = 0, seed: int = 1
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of `centres` (N,) and `bags` (N, 2 × window), with −1 in the places that hold no word.

    A word with no neighbour gives no example.

    Args:
        corpus: From `read_corpus`.
        window: How many words on each side count as context.
        dynamic_window: Draw each window's size from 1 to `window`.
        sample: Thin out words whose share of the corpus is above about this. 0 keeps every token.
        seed: The seed of those draws.
    """
    if not isinstance(corpus, Corpus):
        raise ValueError(f"this takes a Corpus, not {type(corpus).__name__}; get one from firth.read_corpus")
    checked("window", window, Annotated[int, Range(1, _WIDEST)])
    return _bags(corpus, Settings(window=window, dynamic_window=dynamic_window, sample=sample, seed=seed))


def _bags(corpus: Corpus, settings: Settings) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    if not corpus.ordered:
        from firth.text.sets import SetShuffler  # loads Numba

        corpus = SetShuffler(corpus, settings.thread_count).for_pass(settings.seed >> 1)
    window = settings.window
    for_subsampling, for_windows = np.random.default_rng(settings.seed).spawn(2)
    distances = np.abs(np.delete(np.arange(-window, window + 1), window))
    for rows in _neighbourhoods(subsampled(corpus, settings.sample or 0, for_subsampling), window):
        rows = rows[rows[:, window] != END]
        left, centres, right = rows[:, :window], rows[:, window], rows[:, window + 1 :]
        for outwards in left[:, ::-1], right:
            outwards[np.logical_or.accumulate(outwards == END, axis=1)] = END
        bags = np.hstack([left, right])
        if settings.dynamic_window:
            bags[distances > 1 + (window * for_windows.random((len(bags), 1))).astype(int)] = END
        if (used := (bags != END).any(axis=1)).any():
            yield centres[used], bags[used]


def subsampled(corpus: Corpus, sample: float, random: np.random.Generator) -> Iterator[np.ndarray]:
    """The ids of `corpus` in blocks, thinned out by the threshold `sample` with draws from `random`."""
    keep = np.append(keep_probability(corpus.counts, sample), 1)  # END, as an index, finds the last entry
    for block in corpus.blocks():
        yield block[random.random(len(block)) < keep[block]] if sample else block


def _neighbourhoods(blocks: Iterator[np.ndarray], window: int) -> Iterator[np.ndarray]:
    """Each id of the stream in the middle of a row of 2 × window + 1."""
    width = 2 * window + 1
    held, step = np.full(window, END, np.int32), max(_CELLS // width, 1)
    for block in blocks:
        held = np.concatenate([held, block])
        # Rows that reach past the block wait for the next, unless a sentence ends here.
        if held[-1] == END:
            held = np.pad(held, (0, window), constant_values=END)
        if len(held) >= width:
            rows = np.lib.stride_tricks.sliding_window_view(held, width)
            yield from (rows[start : start + step] for start in range(0, len(rows), step))
            held = held[len(rows) :]
