"""The settings that suit walks. docs/graphs.md has the rules and their measurements.

They follow from the visits to an average node, so a graph's size does not change them.
"""

import numpy as np

from firth.backends import Job
from firth.settings import Settings
from firth.text import END, Corpus

_MEAN_VISITS, _MEDIAN_VISITS = 1600, 400  # to a node in a whole run
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 20
_PREDICTIONS_PER_DECAY = 24
_MOST_DECAY = 500  # in a tiny graph an epoch's decay comes at once, and more would leave nothing


def with_walk_defaults(settings: Settings, counts: np.ndarray) -> Settings:
    """`settings`, with a value for each that was left open, for walks that visit the nodes so often."""
    visits = float(counts.mean())
    # In a directed graph, a few nodes may trap the walks and take nearly all the visits.
    wanted = max(_MEAN_VISITS / visits, _MEDIAN_VISITS / float(np.median(counts[counts > 0])))
    epochs = min(max(round(wanted), _FEWEST_EPOCHS), _MOST_EPOCHS)
    # Walks repeat the same edges, so the decay must keep up with the number of pairs that they make.
    contexts = settings.window + 1 if settings.dynamic_window else 2 * settings.window
    predictions = visits if settings.kind.cbow else visits * min(contexts, visits)
    decay = min(predictions / _PREDICTIONS_PER_DECAY, _MOST_DECAY)
    chosen = {"epochs": epochs, "weight_decay": float(f"{decay:.2g}"), "sample": 0, "centre": False}
    return settings.changed(**{name: chosen[name] for name in chosen if getattr(settings, name) is None})


def walk_decay_scales(job: Job, walks: Corpus) -> np.ndarray:
    """Each row's share of the decay. In full, it would erase the nodes that walks seldom reach.

    A node without edges learns nothing to make up for any decay, so it has none.
    """
    has_edge = np.zeros(len(job.counts), bool)
    for block in walks.blocks(overlap=1):
        is_step = np.minimum(block[:-1], block[1:]) != END
        has_edge[block[:-1][is_step]] = has_edge[block[1:][is_step]] = True
    return np.minimum(job.row_sums(job.counts * has_edge) / (job.counts.mean() / 4), 1).astype(np.float32)
