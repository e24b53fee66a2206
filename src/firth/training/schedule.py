"""Learning rates, and the weight decay that follows them through a pass."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from firth.backends import Job, Pass
from firth.formats import Tree
from firth.settings import Settings

FURTHER_TRAINING = 0.5  # going on at half the first rate keeps more of what was learnt
_LAST_SHARE = 1 / 250

_LONGEST_DECAY = 0.25  # at one time. Smaller and more frequent shrinks scored no better on English
_LEAST_IDS_PER_ROW = 5  # between two shrinks, since each visits every row
_SOFTMAX_RATE = 0.04  # what full softmax's default rates come to for one prediction, under SGD and momentum


def default_rate(settings: Settings) -> float:
    if rate := settings.kind.learning_rate:
        return rate
    from firth.backends.softmax import default_rate

    return default_rate(settings)


def node_rate_scales(tree: Tree, tokens: np.ndarray) -> np.ndarray:
    """Each node's multiple of the rate, given each word's `tokens` in a pass.

    A node near the root is in nearly every step. At the rate that rare words need it would only jitter, and
    pass that noise on to every vector.
    """
    return np.maximum(tree.sum_over_paths(tokens) / 100, 1) ** -0.3


def nth_pass(job: Job, epoch: int, earlier: int) -> Pass:
    """The pass `epoch` of this run, counted from 0, after `earlier` passes in all of the model's life."""
    settings = job.settings
    first = settings.learning_rate or default_rate(settings)
    last = first * _LAST_SHARE if settings.final_learning_rate is None else settings.final_learning_rate
    first_rate, last_rate = (first + (last - first) * done / job.epochs for done in (epoch, epoch + 1))
    seed = np.random.SeedSequence([settings.seed, earlier]).generate_state(1, np.uint64)[0]
    return Pass(int(seed) >> 2, first_rate, last_rate, settings.shuffle)


@dataclass(frozen=True)
class Decay:
    """The weight decay of one pass: gradient descent on `weight_decay`/2 × |row|², once for each pass.

    The steps leave it out, and the tables are shrunk now and then instead (Loshchilov and Hutter 2019).
    """

    epoch: Pass
    entries: int
    strength: float  # for each unit of the learning rate
    interval: int  # ids from one shrink to the next, in whole chunks

    @classmethod
    def of(cls, job: Job, epoch: Pass, entries: int, chunk_size: int) -> Self:
        """For a pass over so many `entries` of the id stream."""
        settings, strength = job.settings, job.settings.weight_decay or 0.0
        if settings.kind.full_softmax:  # its rate is for a batch, and in the optimiser's own units
            strength *= _SOFTMAX_RATE / default_rate(settings)
        wanted = math.ceil(min(strength * epoch.first_rate / _LONGEST_DECAY, entries))
        shrinks = max(min(wanted, entries // (_LEAST_IDS_PER_ROW * len(job.tables.rows))), 1)
        return cls(epoch, entries, strength, math.ceil(entries / shrinks / chunk_size) * chunk_size)

    def next_stop(self, position: int) -> int:
        """Where the first shrink after that position is due."""
        return min((position // self.interval + 1) * self.interval, self.entries)

    def amount(self, stop: int) -> float:
        """What has fallen due over the interval that ends there."""
        start = (stop - 1) // self.interval * self.interval
        return (
            self.strength * self.epoch.rate((start + stop) / 2 / self.entries) * (stop - start) / self.entries
        )
