"""`Word2Vec.score`: the log probability of a sentence, over whole windows and without subsampling."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from firth import machine
from firth.jit import kernel, routine
from firth.text.parallel import ordered_map
from firth.text.ragged import offsets_of

_SENTENCES = 256


def log_probabilities(model: Any, sentences: Iterable[Any]) -> np.ndarray:
    rows, index, tree = iter(sentences), model.wv.key_to_index, model.wv._tree
    inputs, nodes = (np.ascontiguousarray(table, np.float32) for table in (model.wv.vectors, model.syn1))
    if inputs.shape != nodes.shape or len(inputs) != tree.words:
        raise ValueError("wv no longer fits the tree of hierarchical softmax; train the model once more")
    tables = inputs, nodes[:-1], tree.parents, tree.turns
    recipe = int(model.window), bool(model.sg), bool(model.cbow_mean)

    def score(batch: list[Any]) -> np.ndarray:
        tokens = (row.split() if isinstance(row, str) else row for row in batch)
        lines = [[row for row in map(index.get, words) if row is not None] for words in tokens]
        ids = np.fromiter(itertools.chain.from_iterable(lines), np.int64)
        if not 0 <= ids.min(initial=0) <= ids.max(initial=0) < len(inputs):
            raise ValueError("wv.key_to_index points outside wv.vectors")
        return _score(ids, offsets_of(np.array(list(map(len, lines)), np.int64)), *tables, *recipe)

    batches = iter(lambda: list(itertools.islice(rows, _SENTENCES)), [])
    first = score(next(batches, []))  # so few are not worth a thread
    return np.concatenate([first, *ordered_map(score, batches, min(int(model.workers), machine.cpus()))])


@kernel
def _score(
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
