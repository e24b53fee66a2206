"""`build_vocab` and its three steps: count, choose, make the tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats.gensim_notes import whole
from firth.gensim.models.tables import Tables
from firth.gensim.sentences import PhrasedCorpus, chosen_source, read_once, snapshot
from firth.gensim.utils import RULE_DISCARD, RULE_KEEP
from firth.settings import TextSettings
from firth.text.vocabulary import choose_words, keep_probability
from firth.vectors.checks import require_limit

if TYPE_CHECKING:
    from firth.text import Corpus

TrimRule = Callable[[Any, int, int], int]


class Vocabulary(Tables):
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sample: float
    sorted_vocab: int
    ns_exponent: float
    raw_vocab: Any
    _spent: tuple[Any, Corpus] | None = None  # a generator that has been read, and what it held
    _counted: tuple[Any, Corpus] | None = None  # a snapshot of the lists just counted, and their ids
    _why_empty = "call build_vocab first, or give the corpus to the constructor"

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
        corpus, lists = self._read(source), snapshot(source)
        self._counted = lists and (lists, corpus)
        return self._count(source, corpus)

    def _count(self, source: Any, corpus: Corpus) -> tuple[int, int]:
        self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist()))
        return corpus.tokens, len(source) if isinstance(source, list | tuple) else corpus.sentences

    def _read(self, source: Any) -> Corpus:
        counted, self._counted = self._counted, None
        if counted and counted[0] == snapshot(source):
            return counted[1]
        corpus, origin = read_once(source, self._settings().threads), source
        if not corpus.tokens and self._spent and self._spent[0] is source:
            return self._spent[1]
        while isinstance(origin, PhrasedCorpus):
            origin = origin.corpus
        self._spent = (source, corpus) if isinstance(origin, Iterator) else None
        return corpus

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spent": None, "_counted": None}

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
        least = self.effective_min_count = self._least_count(counts, min_count or self.min_count)
        kept = self._kept(words, counts, least, trim_rule)
        known = list(wv.index_to_key) if update else []
        if kept.any():
            ranks = (counts + 1) * kept if self.sorted_vocab else kept.astype(np.int64)
            keys = choose_words(words, ranks, TextSettings(min_count=1), known)
        else:
            keys, self._why_empty = known, _why_none_is_kept(raw, least)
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

    def _least_count(self, counts: np.ndarray, least: int) -> int:
        """Words of one count stay or go together, so `max_final_vocab` is met by raising `min_count`."""
        require_limit("max_final_vocab", most := whole(self.max_final_vocab))
        return (
            least if most is None or len(counts) <= most else max(least, int(np.sort(counts)[-most - 1]) + 1)
        )

    def _kept(self, words: list[Any], counts: np.ndarray, least: int, rule: TrimRule | None) -> np.ndarray:
        require_limit("max_vocab_size", most := whole(self.max_vocab_size) or None)
        kept = counts >= least
        if most is not None:
            kept[(-counts).argsort(kind="stable")[most:]] = False
        if rule is None:
            return kept
        answers = np.array([rule(word, count, least) for word, count in zip(words, counts.tolist())])
        return (kept | (answers == RULE_KEEP)) & (answers != RULE_DISCARD)

    def prepare_weights(self, update: bool = False) -> None:
        """Make rows for all the keys or, with `update`, for those that have none."""
        wv = self.wv
        if not update:
            wv.vectors, wv._tree, self._history = np.empty((0, wv.vector_size), np.float32), None, []
            wv._moves.clear()
            if self._has_subwords:
                wv.vectors_vocab = wv.vectors
                wv._clear_ngrams()
            for name in ("syn1", "syn1neg"):
                vars(self).pop(name, None)
        if len(wv):
            self._take(self._learner(self._settings(), len(wv.vectors)))

    def init_weights(self) -> None:
        self.prepare_weights()

    def update_weights(self) -> None:
        self.prepare_weights(update=True)

    def reset_from(self, other_model: Vocabulary) -> None:
        """Take another model's vocabulary, with fresh tables."""
        self.wv._set_keys(other_model.wv.index_to_key)
        self.wv.expandos = {name: values.copy() for name, values in other_model.wv.expandos.items()}
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.prepare_weights()

    @property
    def cum_table(self) -> np.ndarray:
        """The cumulative distribution of negatives, out of 2³¹ − 1."""
        from firth.backends.sampling import noise_distribution

        chances = noise_distribution(np.maximum(self.wv._counts(), 1), self.ns_exponent)
        return (chances.cumsum() * (2**31 - 1)).round().astype(np.uint32)

    def estimate_memory(self, vocab_size: int | None = None, report: Any = None) -> dict[str, int]:
        """The bytes that each part takes, roughly, and their `total`."""
        size, settings = vocab_size or len(self.wv), self._settings()
        tables = {"vectors": True, "syn1": settings.hierarchical, "syn1neg": settings.negatives}
        report = {**(report or {}), "vocab": 150 * size}
        report |= {name: 4 * size * settings.dim for name, is_there in tables.items() if is_there}
        if self._has_subwords:
            report |= {"syn0_vocab": report["vectors"], "syn0_ngrams": self.wv._ngrams.matrix.nbytes}
        return report | {"total": sum(report.values())}


def _why_none_is_kept(counts: Mapping[Any, int], least: int) -> str:
    if not counts:
        return "the corpus is empty: it holds no word"
    top = max(counts, key=counts.__getitem__)
    return (
        f"no word is kept at min_count={least}: the most frequent, {top!r:.60}, has a count of "
        f"{counts[top]}; lower min_count or give more text"
    )
