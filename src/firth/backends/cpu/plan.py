"""A chunk's steps and negatives, settled before any is trained so that their rows can be prefetched."""

import math
from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from firth.backends.cpu.products import LANES
from firth.backends.cpu.windows import WindowReader, Windows, window_of
from firth.backends.job import Job, Pass
from firth.backends.sampling import alias_table, noise_distribution
from firth.jit import inline, lean_kernel, mix
from firth.text import Corpus

_SPAN = 16  # a wider skip-gram window takes several steps, since one large step would overshoot
_SHARED = {"skipgram": 18, "cbow": 8}  # sampled words in a step, at 5 negatives
_LIFE = 4  # steps that a sampled word serves


class Recipe(NamedTuple):
    cbow: bool
    mirrored: bool
    window: int
    slope: float  # how a skip-gram context's weight falls towards the window's end. 1 is a sharp edge
    span: int  # the most positions that a skip-gram step, or one CBOW window, looks at
    negatives: int  # that each prediction is owed
    shared: int  # sampled words in one step
    fresh: int  # how many of those are used for the first time
    streams: int  # steps this far apart have sampled words in common, and nearer ones have none


class Plan(NamedTuple):
    text: Windows
    # (S, 5) int32. Skip-gram's ranges of centres and of their contexts, or CBOW's centres, and then the place
    # in `noise`. In a mirrored step, each hidden word or −1, and then the target.
    parts: np.ndarray
    weights: np.ndarray  # (S,) float32: how many pairs each hidden word of a mirrored step stands for
    noise: np.ndarray  # int32: sampled words
    first_rate: float
    last_rate: float


class Planner:
    """Safe to call from any thread."""

    def __init__(self, job: Job, corpus: Corpus, batch: int = 0) -> None:
        """The steps of one `batch` are worked out together, so they share no sampled word."""
        settings, cbow = job.settings, job.settings.architecture == "cbow"
        # Skip-gram's loss is a sum over pairs, so a dynamic window can be replaced by its mean: a weight
        # that falls with distance. That costs nothing and removes noise. CBOW's is not, so it draws.
        # With a tree alone there are no negatives to share and a target has many rows, so a step is mirrored:
        # one target, and words of its window as the hidden vectors.
        mirrored = not cbow and not settings.negatives
        draw_reach = settings.dynamic_window and cbow
        self._reader = WindowReader(job, corpus, draw_reach=draw_reach)
        self._entries, reach = len(corpus), self._reader.reach
        slope = 1 / settings.window if settings.dynamic_window and not draw_reach else 1.0
        negatives = settings.negatives
        shared = max(round(_SHARED[settings.architecture] * math.sqrt(negatives / 5)), negatives)
        shared += shared % 2
        widest = 2 * reach + (1 if cbow else LANES)
        span = widest if cbow else 1 if mirrored else min(widest, _SPAN)
        self.pieces = -(-widest // span)  # the most steps for one group of centres
        streams = max(min(widest if cbow else self.pieces, 16), batch)
        self.recipe = Recipe(
            cbow, mirrored, settings.window, slope, span, negatives, shared, -(-shared // _LIFE), streams
        )
        self._has_tree = settings.hierarchical
        self._alias = alias_table(noise_distribution(job.counts, settings.negative_exponent))

    def plan(self, epoch: Pass, start: int, stop: int) -> Plan:
        text, recipe, seed = self._reader.read(epoch.seed, start, stop), self.recipe, epoch.seed + start
        count = -(-(text.last - text.first) // LANES) * self.pieces
        parts, weights = np.empty((count, 5), np.int32), np.empty(count, np.float32)
        if recipe.mirrored:
            count = _by_target(text, recipe, seed, parts, weights)
        elif recipe.cbow:
            parts[:, :LANES] = _alike(text, count, seed) if self._has_tree else _apart(text, count)
        else:
            count = _by_centres(text, recipe, parts)
        noise = np.empty(count * recipe.fresh + recipe.streams * (recipe.fresh + recipe.shared) + 1, np.int32)
        if recipe.shared:
            _draw_noise(recipe, self._alias, seed, parts[:count], noise)
        rates = (float(epoch.rate(at / self._entries)) for at in (start, stop))
        return Plan(text, parts[:count], weights, noise, *rates)


def _apart(text: Windows, steps: int) -> np.ndarray:
    """CBOW centres that lie far apart, so that a word meets other negatives in each window that it is in."""
    return np.arange(text.first, text.first + LANES * steps, dtype=np.int32).reshape(LANES, steps).T


def _alike(text: Windows, steps: int, seed: int) -> np.ndarray:
    """CBOW centres grouped by word, so that one path through the tree serves several, in random order."""
    centres = np.arange(text.first, text.first + LANES * steps)
    by_word = np.sort(text.words[centres].astype(np.int64) << 32 | centres).astype(np.int32)
    return by_word.reshape(steps, LANES).take(np.random.default_rng(seed).permutation(steps), axis=0)


@lean_kernel
def _draw_noise(recipe: Recipe, alias: np.ndarray, seed: int, parts: np.ndarray, noise: np.ndarray) -> None:
    length = (len(parts) // recipe.streams + 1) * recipe.fresh + recipe.shared  # of one stream
    for step in range(len(parts)):
        parts[step, 4] = step % recipe.streams * length + step // recipe.streams * recipe.fresh
    counter = mix(~seed)
    for i in range(recipe.streams * length):
        bits = mix(counter + uint64(i))
        row = (bits >> uint64(32)) * uint64(len(alias)) >> uint64(32)
        noise[i] = alias[row, 1]
        # A row that loses to its alias goes to the next place, to be overwritten: a branch would be a guess.
        noise[i + (np.int32(bits & uint64(2**31 - 1)) >= alias[row, 0])] = row


@lean_kernel
def _by_centres(text: Windows, recipe: Recipe, parts: np.ndarray) -> int:
    count = int64(0)
    for first in range(text.first, text.last, LANES):
        low, high = window_of(text, first)[0], window_of(text, min(first + LANES, text.last) - 1)[1]
        pieces = (high - low - 1) // recipe.span + 1
        size = (high - low - 1) // pieces + 1
        for start in range(low, high, size):
            parts[count, 0], parts[count, 1] = first, min(first + LANES, text.last)
            parts[count, 2], parts[count, 3] = start, min(start + size, high)
            count += 1
    return count


@lean_kernel
def _by_target(text: Windows, recipe: Recipe, seed: int, parts: np.ndarray, weights: np.ndarray) -> int:
    """Lay the weights of each window end to end, and take the words that lie under evenly spaced marks.

    A fixed window gives each of its words once. A dynamic one gives a sample that is right on average, and
    steadier than a drawn reach. Its size is the nearest that fills whole steps.
    """
    count, counter = int64(0), mix(~seed)
    for target in range(text.first, text.last):
        (low, high), length = window_of(text, target), 0.0
        for position in range(low, high):
            length += _weight(recipe, position - target)
        marks = high - low - 1
        if recipe.slope < 1 and marks:
            marks = LANES * max(int64(length / LANES + 0.499), 1)
        shift, spacing = (mix(counter + uint64(target)) >> uint64(44)) * 2.0**-20, length / marks
        position, reached = low - 1, 0.0
        for first in range(0, marks, LANES):
            for lane in range(LANES):
                while first + lane < marks and reached <= (first + lane + shift) * spacing:
                    position += 1
                    reached += _weight(recipe, position - target)
                parts[count, lane] = text.words[position] if first + lane < marks else -1
            parts[count, 4], weights[count] = text.words[target], spacing
            count += 1
    return count


@inline
def _weight(recipe: Recipe, offset: int) -> float:
    return min((recipe.window + 1 - abs(offset)) * recipe.slope, 1.0) * (offset != 0)
