"""Context windows: subsampling, each centre's reach, sentence bounds, and the weight of each context.

Every draw is a function of the seed and the token's position, so a window is the same wherever the corpus
is cut.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import int64, uint64

from firth.jit import inline, lean_kernel, mix
from firth.settings import Settings
from firth.text import END, Corpus
from firth.text.sets import SetShuffler

PADDING = 4  # entries after the last token, so that a vector may be loaded at any token
_REPEAT = END - 1  # in place of a token that is dropped
_LONGEST_CYCLE = 5


class Weighting(NamedTuple):
    """word2vec draws each window's size from 1 to `window`. A loss that is a sum over pairs can instead
    weigh each context by its chance to lie inside: the mean is the same, without the noise."""

    window: int
    slope: int  # 1 where nearer contexts weigh more, and 0 where all weigh the same
    unit: float  # the weight of the farthest context, where the nearest has 1

    @classmethod
    def of(cls, window: int, dynamic: bool) -> Self:
        return cls(window, int(dynamic), 1 / window if dynamic else 1.0)


@inline
def context_weight(distance: float, window: float, slope: float) -> float:
    """The weight at a distance from 1 to `window`, in the units of `Weighting`: a whole number."""
    return 1 + slope * (window - distance)


class Windows(NamedTuple):
    """Kept tokens. Those from `first` to `last` are centres; the rest only complete their windows."""

    words: np.ndarray  # int32
    lines: np.ndarray  # float32: the sentence of each, counted from 0
    reaches: np.ndarray  # int32: how far each one's window goes
    starts: np.ndarray  # int32: where each sentence starts, and then where the last stops
    first: int
    last: int
    size: int  # how many there are. The arrays are longer


@inline
def window_of(text: Windows, centre: int) -> tuple[int, int]:
    """The range of positions in a centre's window, its own included."""
    reach, line = int64(text.reaches[uint64(centre)]), uint64(int64(text.lines[uint64(centre)]))
    return max(centre - reach, text.starts[line]), min(centre + reach + 1, text.starts[line + uint64(1)])


class WindowReader:
    """Safe to call from any thread. `keep` is each word's chance to survive subsampling."""

    def __init__(self, corpus: Corpus, keep: np.ndarray, settings: Settings) -> None:
        self._shuffler, window = SetShuffler(corpus, settings.thread_count), settings.window
        # CBOW's loss is no sum over pairs, so its dynamic window is drawn.
        self.draws_reach = settings.dynamic_window and settings.kind.cbow
        self.weighting = Weighting.of(window, settings.dynamic_window and not self.draws_reach)
        # No window goes further than this.
        self.reach = window if window <= 16 else min(window, _longest_sentence(corpus))
        # From _REPEAT on. The last entry stands for all later words, so that the table stays in the cache.
        thinned = np.flatnonzero(keep < 1).max(initial=-1) + 1
        self._keep = (np.concatenate([[0, 0], keep[:thinned], [1]]) * 2**31).astype(np.uint32)
        # In a run, CBOW finds the target in its own window. Each vector would then come to tell its word
        # from all others, and say little of its neighbours.
        self._drops_repeats = settings.kind.cbow and has_runs(corpus)

    def marked(self, ids: np.ndarray) -> np.ndarray:
        """`ids`, changed in place: a token that no window should hold has the id just below END."""
        if self._drops_repeats:
            ids[_repeats(ids)] = _REPEAT
        return ids

    def read(self, seed: int, start: int, stop: int) -> Windows:
        """The windows of the centres in that stretch of the id stream."""
        corpus = self._shuffler.for_pass(seed)
        margin, window = 64 + 4 * self.reach, self.weighting.window
        while True:
            origin = max(start - margin, 0)
            ids = self.marked(corpus.read(origin, stop + margin))
            size = len(ids) + PADDING
            reaches, starts = np.full(size, window, np.int32), np.empty(size, np.int32)
            text = Windows(np.zeros(size, np.int32), np.zeros(size, np.float32), reaches, starts, 0, 0, 0)
            starts[:2] = 0
            cuts = start - origin, min(stop - origin, len(ids)), len(ids)
            first, last, kept = _subsample(
                ids, seed + origin, cuts, self._keep, window * self.draws_reach, text
            )
            whole_before = origin == 0 or first >= self.reach or END in ids[: start - origin]
            whole_after = kept - last >= self.reach or END in ids[stop - origin - 1 :]
            if first == last or (whole_before and (whole_after or origin + len(ids) >= len(corpus))):
                return text._replace(first=first, last=last, size=kept)
            margin *= 8


@lean_kernel
def _subsample(
    ids: np.ndarray, counter: int, cuts: tuple[int, ...], keep: np.ndarray, drawn: int, text: Windows
) -> tuple[int, int, int]:
    """Fill `text`, with reaches up to `drawn`. Return how many tokens were kept before each of three cuts."""
    kept = line = uint64(0)  # an unsigned index needs no check for wrapping
    first = last = start = int64(0)
    for cut in cuts:
        first, last = last, int64(kept)
        for i in range(start, cut):  # with no branch, since none could be predicted
            word, bits = ids[uint64(i)], mix(counter + i)
            text.words[kept], text.lines[kept] = word, int64(line)
            if drawn:
                text.reaches[kept] = uint64(1) + ((bits & uint64(2**32 - 1)) * uint64(drawn) >> uint64(32))
            kept += uint64((bits >> uint64(33)) < keep[uint64(min(word - _REPEAT, len(keep) - 1))])
            line += uint64(word == END)
            text.starts[line + uint64(1)] = kept
        start = cut
    return first, last, int64(kept)


def _repeats(ids: np.ndarray) -> np.ndarray:
    """Which tokens only go on with a run, `a a a`, or with a short cycle, `a b c a b c`."""
    repeats = np.append(False, ids[1:] == ids[:-1])
    sentences = np.cumsum(ids == END, dtype=np.int32)
    for period in range(2, _LONGEST_CYCLE + 1):
        recurs = (ids[period:] == ids[:-period]) & (sentences[period:] == sentences[:-period])
        twice = recurs[1:] & recurs[:-1]  # a single word may well recur by chance
        repeats[period:-1] |= twice
        repeats[period + 1 :] |= twice
    return repeats & (ids != END)


def has_runs(corpus: Corpus) -> bool:
    """Whether tokens repeat far more often than they would in shuffled sentences."""
    size = 2**12  # of each sample
    starts = range(0, len(corpus), max(len(corpus) // 32, size))
    ids = np.concatenate([corpus.read(start, start + size) for start in starts])
    sentences = 2 * np.cumsum(ids == END) - (ids == END)  # each END keeps its place
    shuffled = ids[np.lexsort((np.random.default_rng(0).random(len(ids)), sentences))]
    return bool(_repeats(ids).mean() > 1.5 * _repeats(shuffled).mean() + 0.02)


def _longest_sentence(corpus: Corpus) -> int:
    longest = unfinished = 0
    for block in corpus.blocks():
        lengths = np.diff(np.flatnonzero(block == END), prepend=-1 - unfinished, append=len(block)) - 1
        longest, unfinished = max(longest, int(lengths.max())), int(lengths[-1])
    return longest
