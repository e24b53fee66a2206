"""What the training loop asks of a back end, and what it gets back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol, Self

import numpy as np

from firth.backends.tables import Tables, blocks
from firth.formats import Tree
from firth.settings import Settings
from firth.text import keep_probability
from firth.text.parallel import ordered_map


@dataclass(frozen=True, eq=False)
class Subwords:
    """Word w is the mean of the input rows `rows[offsets[w]:offsets[w + 1]]`: its own, then its n-grams'.

    Each of them takes the word's whole gradient, so that the word moves as far as a plain word would.
    """

    offsets: np.ndarray  # (V + 1,) int64
    rows: np.ndarray  # int32


@dataclass(frozen=True, eq=False)
class Job:
    """A model to train, in place."""

    settings: Settings  # with every default chosen
    tables: Tables
    counts: np.ndarray  # (V,) int64: subsampling and negatives follow these. Some may be 0
    rate_scales: np.ndarray  # (N,) float32: each row's multiple of the learning rate. 0 keeps its bits
    subwords: Subwords | None = None
    tree: Tree | None = None
    # On a CPU, each of CBOW's C context words takes this part of the gradient. 0 stands for the true 1/C.
    context_scale: float = 0.0
    # Each row's multiple of the weight decay: the share of all that it has met which this corpus brings.
    decay_scales: np.ndarray | float = 1.0

    @property
    def epochs(self) -> int:
        assert self.settings.epochs
        return self.settings.epochs

    @property
    def is_scaled(self) -> bool:
        """Whether any row's multiple of the learning rate is not 1."""
        return bool((self.rate_scales != 1).any())

    @cached_property
    def keep(self) -> np.ndarray:
        """(V,): the chance that subsampling keeps a token of each word."""
        assert self.settings.sample is not None
        return keep_probability(self.counts, self.settings.sample)

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        """(N,): for each row, the sum of the `values` (V,) of the words that use it."""
        inputs, subwords = values, self.subwords
        if subwords:
            inputs = np.bincount(
                subwords.rows, values.repeat(np.diff(subwords.offsets)), len(self.tables.inputs)
            )
        nodes = self.tree.sum_over_paths(values) if self.tree else np.empty(0)
        return np.concatenate([inputs, values[: len(self.tables.outputs)], nodes])

    def decay_factors(self, amount: float) -> np.ndarray:
        """(N, 1) float32: what a weight decay of e^−amount multiplies each row by. A frozen row gets 1."""
        exponents = -amount * self.decay_scales * np.minimum(self.rate_scales, 1)
        return np.exp(exponents, dtype=np.float32)[:, None]

    def decay(self, amount: float, threads: int = 1) -> None:
        """Shrink the job's own tables."""
        rows, factors = self.tables.rows, self.decay_factors(amount)

        def shrink(block: slice) -> None:
            rows[block] *= factors[block]

        list(ordered_map(shrink, blocks(rows), threads))


class Chunk(NamedTuple):
    """A piece of the id stream, and the learning rates at its two ends."""

    start: int
    stop: int
    first_rate: float
    last_rate: float

    def cut(self, size: int) -> list["Chunk"]:
        """This chunk in equal parts of at least `size` ids, or whole if it is too short for two."""
        parts = max((self.stop - self.start) // size, 1)
        places = np.linspace(self.start, self.stop, parts + 1, dtype=np.int64).tolist()
        rates = np.linspace(self.first_rate, self.last_rate, parts + 1).tolist()
        return list(map(Chunk, places, places[1:], rates, rates[1:]))


@dataclass(frozen=True)
class Pass:
    """One pass over the corpus. At a rate of 0 throughout, it measures the loss and writes nothing."""

    seed: int  # below 2⁶³, and different for each pass
    first_rate: float
    last_rate: float
    shuffled: bool = False

    def rate(self, share: float) -> float:
        """The learning rate once that share of the corpus is done."""
        return float(self.first_rate + (self.last_rate - self.first_rate) * share)

    def chunks(self, start: int, stop: int, size: int, entries: int) -> Iterator[Chunk]:
        """What to train between having done `start` ids and `stop` ids, of a stream of so many `entries`.

        The stream is cut at multiples of `size`. A shuffled pass takes the whole chunks in random order.
        """
        order = _permutation(self.seed, entries // size if self.shuffled else 0)
        for turn in range(start // size, -(-stop // size)) if start < stop else ():
            first, last = max(turn * size, start), min((turn + 1) * size, stop)
            shift = (int(order[turn]) - turn) * size if turn < len(order) else 0
            yield Chunk(first + shift, last + shift, self.rate(first / entries), self.rate(last / entries))


@lru_cache(maxsize=2)
def _permutation(seed: int, length: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(length)


@dataclass(frozen=True)
class Loss:
    total: float = 0.0
    predictions: float = 0.0  # skip-gram makes one for each pair, and CBOW one for each centre
    chance: float = 0.0  # the total that scores of 0 would give

    def __add__(self, other: Self) -> "Loss":
        return Loss(
            self.total + other.total, self.predictions + other.predictions, self.chance + other.chance
        )

    def __sub__(self, other: Self) -> "Loss":
        return Loss(
            self.total - other.total, self.predictions - other.predictions, self.chance - other.chance
        )

    @property
    def mean(self) -> float:
        return self.total / self.predictions if self.predictions else math.nan


class Backend(Protocol):
    """Trains one job on one corpus, both given when it is made."""

    chunk_size: int  # ids that are trained as one piece. Stretches are cut at multiples of this

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        """Train the centres in that stretch of the pass, and return `loss` with theirs added.

        Windows reach past the stretch's ends. Cutting a pass at other chunks changes nothing, except
        among lock-free threads, where no two runs are the same.
        """

    def decay(self, amount: float) -> None:
        """Multiply the rows by the job's `decay_factors`."""

    def state(self) -> dict[str, np.ndarray]:
        """Bring the job's tables up to date, and return whatever else a checkpoint must keep."""

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Go on from the job's tables, which the caller has overwritten, and from an earlier `state`."""

    def close(self) -> None:
        """Stop threads and free memory. The job's tables stay as `state` last left them."""
