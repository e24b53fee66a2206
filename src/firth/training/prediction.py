"""What a model expects to see: the probability of each word, given a hidden vector."""

import numpy as np

from firth.backends.reference import log_sigmoid, softmax
from firth.backends.sampling import noise_distribution
from firth.formats import Embeddings, Tree
from firth.settings import Settings
from firth.training.inherit import observed_counts


def word_probabilities(model: Embeddings, settings: Settings, hidden: np.ndarray) -> np.ndarray:
    """(V, H) for `hidden` (H, dim). Each column sums to 1."""
    network = model.network
    assert network
    if network.tree and network.nodes is not None:
        return leaf_probabilities(network.tree, (network.nodes @ hidden.T).astype(np.float64))
    if network.outputs is None:
        raise ValueError("this model holds no output table to predict with; training on gives it one")
    scores = (network.outputs @ hidden.T).astype(np.float64)
    if settings.kind.negatives and (counts := observed_counts(model)) is not None:
        # Negative sampling learns how much likelier a word is here than among the negatives.
        noise = noise_distribution(np.maximum(counts, 1), settings.negative_exponent)
        scores += np.log(noise)[:, None]
    return softmax(scores)


def leaf_probabilities(tree: Tree, scores: np.ndarray) -> np.ndarray:
    """The product of the turns' probabilities on each word's path, from the nodes' `scores` (V − 1, H)."""
    turning = np.stack([log_sigmoid(-scores), log_sigmoid(scores)])
    total = np.zeros((tree.words, scores.shape[1]))
    for words, nodes, turns in tree.climb():
        total[words] += turning[turns, nodes]
    return np.exp(total)
