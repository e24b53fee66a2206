"""The log probability of sentences under hierarchical softmax, over whole windows and with no subsampling."""

import math

import numpy as np

from firth.jit import kernel, routine


@kernel
def sentence_scores(
    ids: np.ndarray,
    offsets: np.ndarray,
    inputs: np.ndarray,
    nodes: np.ndarray,
    parents: np.ndarray,
    turns: np.ndarray,
    window: int,
    skipgram: bool,
    mean: bool,
) -> np.ndarray:
    """Sentence s is `ids[offsets[s]:offsets[s + 1]]`. CBOW takes the `mean` of its bag, or else the sum."""
    totals, bag = np.zeros(len(offsets) - 1, np.float32), np.empty(inputs.shape[1], np.float32)
    for line in range(len(totals)):
        words, total = ids[offsets[line] : offsets[line + 1]], 0.0
        for centre in range(len(words)):
            low, high = max(centre - window, 0), min(centre + window + 1, len(words))
            bag[:] = 0
            for place in range(low, high):
                context = inputs[words[place]]
                if place != centre and skipgram:
                    total += _along_path(words[centre], context, 1.0, nodes, parents, turns)
                elif place != centre:
                    for k in range(len(bag)):
                        bag[k] += context[k]
            if not skipgram:
                scale = 1 / max(high - low - 1, 1) if mean else 1.0
                total += _along_path(words[centre], bag, scale, nodes, parents, turns)
        totals[line] = total
    return totals


@routine
def _along_path(
    word: int, hidden: np.ndarray, scale: float, nodes: np.ndarray, parents: np.ndarray, turns: np.ndarray
) -> float:
    """Σ log σ(s) = Σ min(s, 0) − log Π (1 + e^−|s|)."""
    entry, linear, product = word, 0.0, 1.0
    while parents[entry] >= 0:
        score = np.dot(nodes[parents[entry]], hidden) * (scale if turns[entry] else -scale)
        linear, product = linear + min(score, 0), product * (1 + math.exp(-abs(score)))
        entry = len(nodes) + 1 + parents[entry]
    return linear - math.log(product)
