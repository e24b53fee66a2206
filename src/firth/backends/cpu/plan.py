"""A chunk's steps and negatives, settled before any is trained so that their rows can be prefetched."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint64

from firth.backends.cpu.products import LANES
from firth.backends.job import Chunk, Job
from firth.backends.sampling import alias_table, noise_distribution
from firth.jit import inline, lean_kernel, mix
from firth.simd import choose
from firth.text import Corpus
from firth.text.ragged import lengths_of, run_bounds
from firth.windows import Weighting, WindowReader, Windows, context_weight, window_of

NOBODY = -1  # in a lane that a step leaves empty

_SPAN = 16  # a wider skip-gram window takes several steps, since one large step would overshoot
# The fewest that lost nothing in similarity or analogy on 21.7M tokens of English.
_SHARED = {"skipgram": 18, "cbow": 8}  # sampled words in a step, at 5 negatives
_REUSES = 4  # steps that a sampled word serves


class Recipe(NamedTuple):
    """What all the steps of a job have in common."""

    cbow: bool
    # With a tree alone there are no negatives to share and a target has many rows, so skip-gram's step is
    # mirrored: it has one target, and words of that one's window as the hidden vectors.
    mirrored: bool
    slides: bool  # each lane is a CBOW window that moves on by one word in each step
    weighting: Weighting
    span: int  # the most positions that a skip-gram step, or one CBOW window, looks at
    negatives: int  # that each prediction is owed
    shared: int  # sampled words in one step
    fresh: int  # how many of those are used for the first time
    streams: int  # steps this far apart have sampled words in common, and nearer ones have none
    dim: int
    scaled: bool  # `Job.is_scaled`
    context_scale: float  # `Job.context_scale`

    @property
    def words(self) -> tuple[int, int]:
        """The most words in a step: as inputs, and as targets."""
        return (LANES * self.span, LANES) if self.cbow else (LANES, self.span)


# One step of a plan. Positions are those of `Windows`.
STEP = np.dtype(
    [
        ("lanes", np.int32, LANES),  # the position of each hidden vector's word, or of its window's centre
        ("first_target", np.int32),  # skip-gram predicts the words at this range of positions
        ("last_target", np.int32),
        ("first_noise", np.int32),  # where its sampled words start in `Plan.noise`
        ("weight", np.float32),  # how many pairs each lane of a mirrored step stands for
    ]
)


class Plan(NamedTuple):
    text: Windows
    steps: np.ndarray  # (S,) STEP
    noise: np.ndarray  # int32: sampled words
    first_rate: float
    last_rate: float

    def parts(self, size: int) -> list["Plan"]:
        """The plan in equal parts of at most so many steps."""
        runs = np.array_split(self.steps, max(-(-len(self.steps) // size), 1))
        rates = np.linspace(self.first_rate, self.last_rate, len(runs) + 1).tolist()
        return [Plan(self.text, run, self.noise, *rates[i : i + 2]) for i, run in enumerate(runs)]


class Planner:
    """Safe to call from any thread."""

    def __init__(self, job: Job, corpus: Corpus, batch: int = 0) -> None:
        """The steps of one `batch` are worked out together, so they share no sampled word."""
        settings, self._kind = job.settings, job.settings.kind
        self._reader = WindowReader(corpus, job.keep, settings)
        cbow, negatives = self._kind.cbow, settings.negatives
        mirrored = not cbow and not negatives
        shared = max(round(_SHARED[settings.architecture] * math.sqrt(negatives / 5)), negatives)
        shared += shared % 2
        widest = 2 * self._reader.reach + (1 if cbow else LANES)
        span = widest if cbow else 1 if mirrored else min(widest, _SPAN)
        self.pieces = -(-widest // span)  # the most steps for one group of centres
        self.recipe = Recipe(
            cbow=cbow,
            mirrored=mirrored,
            slides=cbow and not self._kind.tree,
            weighting=self._reader.weighting,
            span=span,
            negatives=negatives,
            shared=shared,
            fresh=-(-shared // _REUSES),
            streams=max(min(widest if cbow else self.pieces, 16), batch),
            dim=job.tables.dim,
            scaled=job.is_scaled,
            context_scale=float(job.context_scale),
        )
        self._noise = _noise_table(noise_distribution(job.counts, settings.negative_exponent))

    def plan(self, chunk: Chunk, seed: int) -> Plan:
        """`seed` is that of the whole pass."""
        text, recipe, seed = self._reader.read(seed, chunk.start, chunk.stop), self.recipe, seed + chunk.start
        count = -(-(text.last - text.first) // LANES) * self.pieces
        steps = np.empty(count, STEP)
        if recipe.mirrored:
            count = _by_target(text, recipe, seed, steps)
        elif recipe.slides:
            _apart(text.first, steps)
        elif recipe.cbow:
            steps["lanes"] = _alike(text, count, seed)
        else:
            count = _by_centres(text, recipe, steps)
        length = (count // recipe.streams + 1) * recipe.fresh + recipe.shared  # of one stream
        noise = np.empty(recipe.streams * length, np.int32)
        if recipe.shared:
            _draw_noise(recipe, self._noise, seed, steps[:count], noise)
        return Plan(text, steps[:count], noise, chunk.first_rate, chunk.last_rate)


@lean_kernel
def _apart(first: int, steps: np.ndarray) -> None:
    """CBOW centres that lie far apart, so that a word meets other negatives in each window that it is in."""
    for step in range(len(steps)):
        for lane in range(LANES):
            steps[step].lanes[lane] = first + lane * len(steps) + step


def _alike(text: Windows, steps: int, seed: int) -> np.ndarray:
    """CBOW centres grouped by word, so that one path through the tree serves several, in random order."""
    centres = np.arange(text.first, text.first + LANES * steps)
    by_word = np.sort(text.words[centres].astype(np.int64) << 32 | centres).astype(np.int32)
    return by_word.reshape(steps, LANES).take(np.random.default_rng(seed).permutation(steps), axis=0)


def _noise_table(chances: np.ndarray) -> np.ndarray:
    """(R, 4) int32: for each run of equally likely words, its `alias_table` row, first word and size.

    Words are sorted by their counts, so there are few runs and the table stays in the cache.
    """
    bounds = run_bounds(chances)
    firsts, sizes = bounds[:-1], lengths_of(bounds)
    return np.column_stack([alias_table(chances[firsts] * sizes), firsts, sizes]).astype(np.int32)


@lean_kernel
def _draw_noise(recipe: Recipe, table: np.ndarray, seed: int, steps: np.ndarray, noise: np.ndarray) -> None:
    length = len(noise) // recipe.streams
    for stream in range(recipe.streams):
        first = stream * length
        for step in range(stream, len(steps), recipe.streams):
            steps[step].first_noise, first = first, first + recipe.fresh
    counter = mix(~seed)
    for i in range(len(noise)):
        bits = mix(counter + uint64(i))
        run = _below(len(table), bits)
        run = uint64(choose(np.int32(bits & uint64(2**31 - 1)) < table[run, 0], int64(run), table[run, 1]))
        noise[i] = table[run, 2] + int64(_below(table[run, 3], mix(bits)))


@inline
def _below(limit: int, bits: Any) -> Any:
    """A random number from 0 up to `limit`, made of the upper half of 64 random `bits`."""
    return (bits >> uint64(32)) * uint64(limit) >> uint64(32)


@lean_kernel
def _by_centres(text: Windows, recipe: Recipe, steps: np.ndarray) -> int:
    count = int64(0)
    for first in range(text.first, text.last, LANES):
        low, high = window_of(text, first)[0], window_of(text, min(first + LANES, text.last) - 1)[1]
        pieces = (high - low - 1) // recipe.span + 1
        size = (high - low - 1) // pieces + 1
        for start in range(low, high, size):
            step = steps[count]
            for lane in range(LANES):
                step.lanes[lane] = first + lane if first + lane < text.last else NOBODY
            step.first_target, step.last_target = start, min(start + size, high)
            count += 1
    return count


@lean_kernel
def _by_target(text: Windows, recipe: Recipe, seed: int, steps: np.ndarray) -> int:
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
        if recipe.weighting.unit < 1 and marks:
            marks = LANES * max(int64(length / LANES + 0.499), 1)
        shift, spacing = (mix(counter + uint64(target)) >> uint64(44)) * 2.0**-20, length / marks
        position, reached = low - 1, 0.0
        for first in range(0, marks, LANES):
            for lane in range(LANES):
                while first + lane < marks and reached <= (first + lane + shift) * spacing:
                    position += 1
                    reached += _weight(recipe, position - target)
                steps[count].lanes[lane] = position if first + lane < marks else NOBODY
            steps[count].first_target, steps[count].weight = target, spacing
            count += 1
    return count


@inline
def _weight(recipe: Recipe, offset: int) -> float:
    window, slope, unit = recipe.weighting
    return context_weight(abs(offset), window, slope) * unit * (offset != 0)
