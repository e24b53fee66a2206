"""`Word2Vec`."""

from __future__ import annotations

import itertools
import logging
import time
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats.gensim_notes import whole
from firth.gensim.errors import NotReadyError
from firth.gensim.models.keyedvectors import KeyedVectors
from firth.gensim.models.queries import best_rows
from firth.gensim.models.vocabulary import TrimRule, Vocabulary
from firth.gensim.sentences import (
    MAX_WORDS_IN_BATCH,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
    chosen_source,
)
from firth.text.vocabulary import keep_probability

if TYPE_CHECKING:
    from firth.text import Corpus

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

FAST_VERSION = 1  # programs check that it is not −1, which would mean uncompiled training

_log = logging.getLogger(__name__)


class Word2Vec(Vocabulary):
    """Skip-gram or CBOW. With a corpus, the constructor builds the vocabulary and trains, in one reading."""

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Any = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        self.vector_size = self.layer1_size = whole(vector_size)
        self.sg, self.hs, self.negative, self.ns_exponent = sg, hs, whole(negative), ns_exponent
        self.alpha, self.min_alpha, self.epochs = alpha, min_alpha, whole(epochs)
        self.window, self.shrink_windows, self.cbow_mean = whole(window), shrink_windows, cbow_mean
        self.min_count, self.sample, self.sorted_vocab = min_count, sample, sorted_vocab
        self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
        self.seed, self.workers, self.compute_loss, self.comment = seed, whole(workers), compute_loss, comment
        self.hashfxn, self.null_word, self.batch_words = hashfxn, null_word, batch_words  # unused
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.running_training_loss = self.total_train_time = 0.0
        self.min_alpha_yet_reached, self.raw_vocab, self._history = alpha, {}, []
        self.lifecycle_events = []
        if not hasattr(self, "wv"):
            self.wv = KeyedVectors(vector_size)
        self._settings()
        if sentences is not None or corpus_file is not None:
            source = chosen_source(sentences, corpus_file)
            corpus = self._read(source)
            self.corpus_total_words, self.corpus_count = self._count(source, corpus)
            self.prepare_vocab(trim_rule=trim_rule)
            self.prepare_weights()
            self._train(corpus, callbacks)

    def __str__(self) -> str:
        sizes = f"vocab={len(self.wv)}, vector_size={self.wv.vector_size}"
        return f"{type(self).__name__}<{sizes}, alpha={self.alpha}>"

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        **kwargs: Any,
    ) -> tuple[int, int]:
        """Train for `epochs`, at a rate that falls from `alpha` to `min_alpha` in each call.

        Returns the tokens that subsampling is expected to have kept, and all tokens, over all the epochs.
        """
        if epochs is None or (total_examples is None and total_words is None):
            raise ValueError(
                "train needs epochs, and total_examples (such as model.corpus_count) or total_words"
            )
        source = chosen_source(corpus_iterable, corpus_file)
        changes = {"epochs": whole(epochs), "alpha": start_alpha, "min_alpha": end_alpha}
        changes = {name: value for name, value in changes.items() if value is not None}
        self._settings(**changes)
        self._require_vocabulary()
        vars(self).update(changes, compute_loss=compute_loss or self.compute_loss)
        return self._train(self._read(source), callbacks)

    def _train(self, corpus: Corpus, callbacks: Iterable[Any]) -> tuple[int, int]:
        from firth.gensim.models.training import run

        self._require_vocabulary()
        settings, began = self._settings(), time.perf_counter()
        corpus = corpus.select(self.wv.index_to_key, settings.thread_count)
        try:
            corpus.require_pairs()
        except ValueError as error:
            if not self.train_count:
                raise
            warnings.warn(f"nothing was trained: {error}", stacklevel=3)  # one batch of a stream may be so
            return 0, corpus.tokens * settings.epochs
        if self.hs and self.negative:
            _log.warning(
                "hs=1 leaves negative=%d on, so both objectives train; set negative=0 for one", self.negative
            )
        if self.alpha > self.min_alpha_yet_reached:
            _log.warning("the rate starts again at alpha=%g, from %g", self.alpha, self.min_alpha_yet_reached)
        self.running_training_loss = 0.0
        run(self, corpus, settings, callbacks)
        self.train_count += 1
        self.total_train_time += time.perf_counter() - began
        kept = corpus.counts @ keep_probability(self.wv._counts(), settings.sample)
        return int(kept * settings.epochs), corpus.tokens * settings.epochs

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise NotReadyError(f"the model has no vocabulary: {self._why_empty}")

    def get_latest_training_loss(self) -> float:
        """The sum of all losses so far in the last call of `train`, if `compute_loss` is on."""
        return self.running_training_loss

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> Any:
        """The most probable centre words as `(word, probability)`, or None if no context word is known."""
        if not self.negative or self._outputs() is None:
            raise NotReadyError("predict_output_word needs a model that was trained with negative above 0")
        if not (known := [word for word in context_words_list if word in self.wv]):
            return None
        hidden = self.wv[known].sum(axis=0) / (len(known) if self.cbow_mean else 1)
        scores = self.syn1neg.dot(hidden)
        odds, rows = np.exp(scores - scores.max()), best_rows(scores, topn)
        return list(zip([self.wv.index_to_key[row] for row in rows.tolist()], odds[rows] / odds.sum()))

    def score(self, sentences: Any, total_sentences: int | None = None, *_: Any, **__: Any) -> np.ndarray:
        """The log probability of each token list under hierarchical softmax."""
        from firth.gensim.models.scoring import log_probabilities

        self._require_vocabulary()
        if not self.hs or not hasattr(self, "syn1") or not self.wv._tree:
            raise NotReadyError("score needs a model that was trained with hs=1")
        return log_probabilities(self, itertools.islice(sentences, total_sentences))
