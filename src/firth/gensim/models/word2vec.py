"""`Word2Vec`."""

from __future__ import annotations

import logging
import time
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats.gensim_notes import whole
from firth.gensim.errors import NotReadyError
from firth.gensim.models import scoring
from firth.gensim.models.keyedvectors import KeyedVectors
from firth.gensim.models.vocabulary import TrimRule, kept_words, least_count, why_none_is_kept
from firth.gensim.models.weights import Weights
from firth.gensim.saving import SaveLoad
from firth.gensim.sentences import (
    MAX_WORDS_IN_BATCH,
    LineSentence,
    PathLineSentences,
    Reader,
    Text8Corpus,
    chosen_source,
)
from firth.settings import TextSettings
from firth.text.vocabulary import choose_words, keep_probability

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


class Word2Vec(Weights, SaveLoad):
    """Skip-gram or CBOW. With a corpus, the constructor builds the vocabulary and trains, in one reading."""

    predict_output_word = scoring.predict_output_word
    score = scoring.score
    _why_empty = "call build_vocab first, or give the corpus to the constructor"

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
        self.min_alpha_yet_reached, self._history = alpha, []
        self.raw_vocab: Mapping[Any, int] = {}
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

    def _set_defaults(self) -> None:
        Word2Vec.__init__(self)

    def __str__(self) -> str:
        sizes = f"vocab={len(self.wv)}, vector_size={self.wv.vector_size}"
        return f"{type(self).__name__}<{sizes}, alpha={self.alpha}>"

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Choose the words and make their tables. With `update`, new words join those that are there."""
        self.corpus_total_words, self.corpus_count = self.scan_vocab(corpus_iterable, corpus_file)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **kwargs)
        if not kwargs.get("dry_run"):
            self.prepare_weights(update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        self.raw_vocab, self.corpus_count = word_freq, corpus_count or 0
        self.corpus_total_words = int(sum(word_freq.values()))
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def scan_vocab(
        self, corpus_iterable: Any = None, corpus_file: Any = None, *_: Any, **__: Any
    ) -> tuple[int, int]:
        """Count every word into `raw_vocab`, and return the numbers of tokens and of sentences."""
        source = chosen_source(corpus_iterable, corpus_file)
        return self._count(source, self._read(source, keep=True))

    def _count(self, source: Any, corpus: Corpus) -> tuple[int, int]:
        self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist()))
        return corpus.tokens, len(source) if isinstance(source, list | tuple) else corpus.sentences

    @cached_property
    def _reader(self) -> Reader:
        return Reader()

    def _read(self, source: Any, keep: bool = False) -> Corpus:
        return self._reader.read(source, self._settings().threads, keep)

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`, and report what is kept."""
        wv, raw = self.wv, self.raw_vocab
        words, counts = list(raw), np.fromiter(raw.values(), np.int64, len(raw))
        least = self.effective_min_count = least_count(
            counts, min_count or self.min_count, self.max_final_vocab
        )
        kept = kept_words(words, counts, least, self.max_vocab_size, trim_rule)
        known = list(wv.index_to_key) if update else []
        if kept.any():
            ranks = (counts + 1) * kept if self.sorted_vocab else kept.astype(np.int64)
            keys = choose_words(words, ranks, TextSettings(min_count=1), known)
        else:
            keys, self._why_empty = known, why_none_is_kept(raw, least)
        added = np.array([raw.get(key, 0) for key in keys], np.int64)
        self.sample = self.sample if sample is None or dry_run else sample
        if not dry_run:
            before = wv._counts() if update else 0
            wv.expandos = wv.expandos if update else {}
            wv._set_keys(keys)
            wv.expandos["count"] = added.copy()
            wv.expandos["count"][: len(known)] += before
            wv.allocate_vecattrs()
            self.raw_vocab = raw if keep_raw_vocab else {}
        chances = keep_probability(added, (self.sample if sample is None else sample) or 0)
        return {
            "drop_unique": int((~kept).sum()),
            "retain_total": int(added.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int(added @ chances),
            "num_retained_words": int(kept.sum()),
        }

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take another model's vocabulary, with fresh tables."""
        self.wv._set_keys(other_model.wv.index_to_key)
        self.wv.expandos = {name: values.copy() for name, values in other_model.wv.expandos.items()}
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.prepare_weights()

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
        assert settings.epochs and settings.sample is not None  # Gensim leaves none to be chosen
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
