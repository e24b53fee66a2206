"""What the training loop asks of a back end, and what it gets back."""

import math
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from firth.backends.tables import Tables
from firth.formats import Tree
from firth.settings import Settings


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

    settings: Settings
    tables: Tables
    counts: np.ndarray  # (V,) int64: subsampling and negatives follow these. Some may be 0
    pace: np.ndarray  # (N,) float32: each row's multiple of the learning rate. At 0 a row keeps its bits
    subwords: Subwords | None = None
    tree: Tree | None = None
    # On a CPU, each of CBOW's C context words takes this part of the gradient. 0 stands for the true 1/C.
    context_pace: float = 0.0


@dataclass(frozen=True)
class Pass:
    """One pass over the corpus. At a rate of 0 throughout, it measures the loss and writes nothing."""

    seed: int  # below 2⁶³, and different for each pass
    first_rate: float
    last_rate: float

    def rate(self, share: float) -> float:
        """The learning rate once that share of the corpus is done."""
        return self.first_rate + (self.last_rate - self.first_rate) * share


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

    grain: int  # ids that are trained as one piece. The loop cuts stretches at multiples of this

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        """Train the centres in that stretch of the id stream, and return `loss` with theirs added.

        Windows reach past the stretch's ends. Cutting a pass at other grains changes nothing.
        """

    def state(self) -> dict[str, np.ndarray]:
        """Bring the job's tables up to date, and return whatever else a checkpoint must keep."""

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Go on from the job's tables, which the caller has overwritten, and from an earlier `state`."""

    def close(self) -> None:
        """Stop threads and free memory. The job's tables stay as `state` last left them."""
