"""Learning rates: where they start, and how they fall."""

import numpy as np

from firth.backends import Pass
from firth.formats import Tree
from firth.settings import Settings

FURTHER_TRAINING = 0.5  # going on at half the first rate keeps more of what was learnt
_LAST_SHARE = 1 / 250


def default_rate(settings: Settings) -> float:
    if rate := settings.kind.learning_rate:
        return rate
    from firth.backends.softmax import default_rate

    return default_rate(settings)


def node_paces(tree: Tree, tokens: np.ndarray) -> np.ndarray:
    """Each node's multiple of the rate, given each word's `tokens` in a pass.

    A node near the root is in nearly every step. At the rate that rare words need it would only jitter, and
    pass that noise on to every vector.
    """
    return np.maximum(tree.sum_over_paths(tokens) / 100, 1) ** -0.3


def nth_pass(settings: Settings, epoch: int, earlier: int) -> Pass:
    """The pass `epoch` of this run, counted from 0, after `earlier` passes in all of the model's life."""
    first = settings.learning_rate or default_rate(settings)
    last = first * _LAST_SHARE if settings.final_learning_rate is None else settings.final_learning_rate
    rates = (first + (last - first) * done / settings.epochs for done in (epoch, epoch + 1))
    seed = np.random.SeedSequence([settings.seed, earlier]).generate_state(1, np.uint64)[0]
    return Pass(int(seed) >> 2, *rates)
