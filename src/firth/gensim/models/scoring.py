"""`Word2Vec.score`: the log probability of a sentence, over whole windows and without subsampling."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from firth import machine
from firth.gensim.models.likelihood import sentence_scores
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
        return sentence_scores(ids, offsets_of(np.array(list(map(len, lines)), np.int64)), *tables, *recipe)

    batches = iter(lambda: list(itertools.islice(rows, _SENTENCES)), [])
    first = score(next(batches, []))  # so few are not worth a thread
    return np.concatenate([first, *ordered_map(score, batches, min(int(model.workers), machine.cpus()))])
