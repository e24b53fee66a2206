"""The methods of `Word2Vec` that give probabilities."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from firth import machine
from firth.gensim.errors import NotReadyError
from firth.gensim.models.keyedvectors import best_rows
from firth.gensim.utils import chunkize_serial
from firth.text.parallel import ordered_map
from firth.text.ragged import offsets_of

_SENTENCES = 256


def predict_output_word(model: Any, context_words_list: Iterable[Any], topn: int = 10) -> Any:
    """The most probable centre words as `(word, probability)`, or None if no context word is known."""
    if not model.negative or model._outputs() is None:
        raise NotReadyError("predict_output_word needs a model that was trained with negative above 0")
    if not (known := [word for word in context_words_list if word in model.wv]):
        return None
    hidden = model.wv[known].sum(axis=0) / (len(known) if model.cbow_mean else 1)
    scores = model.syn1neg.dot(hidden)
    odds, rows = np.exp(scores - scores.max()), best_rows(scores, topn)
    return list(zip([model.wv.index_to_key[row] for row in rows.tolist()], odds[rows] / odds.sum()))


def score(model: Any, sentences: Any, total_sentences: int | None = None, *_: Any, **__: Any) -> np.ndarray:
    """The log probability of each token list under hierarchical softmax."""
    from firth.gensim.models.likelihood import sentence_scores

    model._require_vocabulary()
    rows, index, tree = itertools.islice(sentences, total_sentences), model.wv.key_to_index, model.wv._tree
    if not model.hs or not hasattr(model, "syn1") or not tree:
        raise NotReadyError("score needs a model that was trained with hs=1")
    inputs, nodes = (np.ascontiguousarray(table, np.float32) for table in (model.wv.vectors, model.syn1))
    if inputs.shape != nodes.shape or len(inputs) != tree.words:
        raise ValueError("wv no longer fits the tree of hierarchical softmax; train the model once more")
    tables = inputs, nodes[:-1], tree.parents, tree.turns
    recipe = int(model.window), bool(model.sg), bool(model.cbow_mean)

    def score_batch(batch: list[Any]) -> np.ndarray:
        tokens = (row.split() if isinstance(row, str) else row for row in batch)
        lines = [[row for row in map(index.get, words) if row is not None] for words in tokens]
        ids = np.fromiter(itertools.chain.from_iterable(lines), np.int64)
        if not 0 <= ids.min(initial=0) <= ids.max(initial=0) < len(inputs):
            raise ValueError("wv.key_to_index points outside wv.vectors")
        return sentence_scores(ids, offsets_of(np.array(list(map(len, lines)), np.int64)), *tables, *recipe)

    scores = ordered_map(
        score_batch, chunkize_serial(rows, _SENTENCES), min(int(model.workers), machine.cpus())
    )
    return np.concatenate([np.empty(0, np.float32), *scores])
