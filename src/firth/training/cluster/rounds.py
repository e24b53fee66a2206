"""When workers exchange rows, and which. A round is a stretch of training and the exchange after it.

Frequent rows are exchanged more often than rare ones, as in Ji et al. 2016, "Parallelizing Word2Vec in Shared
and Distributed Memory".
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firth.backends import Pass

LONGEST_PERIOD = 16  # rounds. Every row is exchanged at least so often

# Chosen with skip-gram, 5 epochs and 8 workers, on a quarter of the 21.7M-token benchmark corpus.
_ROUNDS_IN_EPOCH, _MIN_ROUNDS_IN_RUN = 32, 160
_SHORTEST_ROUND = 2**14  # ids of one worker. A small corpus gets its rounds from its many epochs
_VISITS_PER_EXCHANGE = 32  # a row is exchanged once all workers together have updated it about so often
_FIRST_IDS = 4096  # the most ids that a worker trains before the first exchange

# A large corpus gets more rounds, each long enough for its exchange to take a small part of the time.
_MIN_IDS_PER_ROW, _MIN_IDS = 16, 2**22


@dataclass(frozen=True)
class Round:
    epoch: Pass
    start: float  # the fraction of its shards that each worker has trained in this epoch
    stop: float
    period: int  # the rows whose period is up to this are exchanged
    decay: float = 0.0  # by which all rows shrink, as in `Backend.decay`


def rounds_in_epoch(epochs: int, entries: int, rows: int) -> int:
    """For a worker with that many ids, and tables of that many rows."""
    shortest = max(_MIN_IDS_PER_ROW * rows, _MIN_IDS)
    usual = min(_ROUNDS_IN_EPOCH, entries // _SHORTEST_ROUND + 1)
    return max(usual, _MIN_ROUNDS_IN_RUN // epochs, entries // shortest)


def periods(visits: np.ndarray) -> np.ndarray:
    """Every how many rounds each row is exchanged, given its visits in one round: a power of two."""
    wanted = np.clip(_VISITS_PER_EXCHANGE / np.maximum(visits, 1e-9), 1, LONGEST_PERIOD)
    return np.exp2(np.floor(np.log2(wanted))).astype(np.int8)


def nth_round(number: int, epoch: Pass, start: float, stop: float, entries: int) -> list[Round]:
    """A run's round, counted from 1, for a worker with that many ids.

    The first comes in pieces that double in length, or each worker would orient the space in its own way.
    """
    halvings = int((stop - start) * entries / _FIRST_IDS).bit_length() if number == 1 else 0
    cuts = [start, *(start + (stop - start) / 2**n for n in range(halvings, 0, -1)), stop]
    return [Round(epoch, *span, min(number & -number, LONGEST_PERIOD)) for span in pairwise(cuts)]
