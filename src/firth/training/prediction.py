"""What a model expects to see: the probability of each word, given a hidden vector."""

import numpy as np
from numpy.typing import DTypeLike

from firth.backends.reference import log_sigmoid
from firth.backends.sampling import noise_distribution
from firth.formats import Embeddings, Tree
from firth.settings import Settings
from firth.training.inherit import observed_counts


class Predictor:
    """The output side of a model."""

    def __init__(self, model: Embeddings, settings: Settings) -> None:
        assert model.network
        self._network, self._log_noise = model.network, None
        if settings.kind.negatives and (counts := observed_counts(model)) is not None:
            # Negative sampling learns how much likelier a word is here than among the negatives.
            self._log_noise = np.log(noise_distribution(np.maximum(counts, 1), settings.negative_exponent))

    def probabilities(self, hidden: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """(H, V) for `hidden` (H, dim). Each row sums to 1."""
        with np.errstate(all="ignore"):
            chances = self._unscaled(hidden, dtype)
            totals = chances.sum(axis=1, keepdims=True)
        if np.isnan(totals).any():
            raise ValueError("the model is damaged: its output rows hold NaN, or values too large to use")
        chances /= totals
        return chances

    def _unscaled(self, hidden: np.ndarray, dtype: DTypeLike) -> np.ndarray:
        network = self._network
        if network.tree and network.nodes is not None:
            chances = leaf_probabilities(network.tree, (network.nodes @ hidden.T).astype(dtype))
            return np.ascontiguousarray(chances.T, dtype)
        if network.outputs is None:
            raise ValueError("this model holds no output table to predict with; training on gives it one")
        scores = (hidden @ network.outputs.T).astype(dtype, copy=False)
        if self._log_noise is not None:
            scores += self._log_noise.astype(dtype)
        scores -= scores.max(axis=1, keepdims=True)  # which keeps `exp` finite
        return np.exp(scores, out=scores)


def leaf_probabilities(tree: Tree, scores: np.ndarray) -> np.ndarray:
    """The product of the turns' probabilities on each word's path, from the nodes' `scores` (V − 1, H)."""
    turning = np.stack([log_sigmoid(-scores), log_sigmoid(scores)])
    total = np.zeros((tree.words, scores.shape[1]), scores.dtype)
    for words, nodes, turns in tree.climb():
        total[words] += turning[turns, nodes]
    return np.exp(total)
