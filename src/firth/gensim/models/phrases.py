"""`Phrases` and `FrozenPhrases`."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, NoReturn

import numpy as np

from firth import machine
from firth.formats import Embeddings
from firth.formats.gensim_notes import whole
from firth.formats.gensim_phrases import SCORINGS, GensimCounts, frozen_phrasebook, phrase_file
from firth.gensim.saving import Notes, SaveLoad, plain_attributes, set_attributes
from firth.gensim.sentences import PhrasedCorpus, read_once
from firth.settings import Range, checked
from firth.text import Phrasebook
from firth.text.collocations import npmi
from firth.vectors.lexicon import is_key

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "npmi_scorer", "original_scorer"]

ENGLISH_CONNECTOR_WORDS = frozenset(
    ("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without")
)


def original_scorer(
    worda_count: Any,
    wordb_count: Any,
    bigram_count: Any,
    len_vocab: int,
    min_count: Any,
    corpus_word_count: int,
) -> Any:
    """word2phrase's score, for one pair or for arrays of them."""
    return (bigram_count - min_count) / (1.0 * worda_count * wordb_count) * len_vocab


def npmi_scorer(
    worda_count: Any,
    wordb_count: Any,
    bigram_count: Any,
    len_vocab: int,
    min_count: Any,
    corpus_word_count: int,
) -> Any:
    """Normalised pointwise mutual information, or −∞ for a pair under `min_count`."""
    scores = npmi(*(count / corpus_word_count for count in (worda_count, wordb_count, bigram_count)))
    return np.where(bigram_count >= min_count, scores, -np.inf)[()]


_SCORERS: dict[str, Callable[..., Any]] = {"default": original_scorer, "npmi": npmi_scorer}


class _PhraseModel(SaveLoad):
    """What `Phrases` and `FrozenPhrases` share: joining the phrases of a sentence."""

    _holds = "phrases"
    threshold: float
    min_count: float
    delimiter: str
    scoring: Callable[..., Any]
    connector_words: frozenset[Any]
    _found: tuple[Any, Phrasebook] | None = None  # with the attributes that it was found under

    @property
    def phrasebook(self) -> Phrasebook:
        """The phrases that score above `threshold`."""
        if self._found is None or self._found[0] != self._scoring_attributes():
            self._found = self._scoring_attributes(), self._find()
        return self._found[1]

    def _scoring_attributes(self) -> Any:
        return self.threshold, self.min_count, self.delimiter, self.scoring

    def _find(self) -> Phrasebook:
        raise NotImplementedError

    def __getitem__(self, sentence: Any) -> Any:
        """A token list with its phrases joined, or a corpus that yields such lists."""
        if isinstance(sentence, str):
            return self.phrasebook.join(sentence.split())
        first = list(itertools.islice(rows := iter(sentence), 1))
        if isinstance(sentence.corpus if isinstance(sentence, PhrasedCorpus) else sentence, Iterator):
            sentence = itertools.chain(first, rows)
        if first and not is_key(first[0]):
            return PhrasedCorpus(self, sentence)
        return self.phrasebook.join(list(sentence))

    def analyze_sentence(self, sentence: Iterable[Any]) -> Iterator[tuple[Any, float | None]]:
        """Each token of the joined sentence, with its score if it is a phrase."""
        tokens, book, done = list(sentence), self.phrasebook, 0
        for start, phrase in book.find(tokens):
            for token in tokens[done:start]:
                yield token, None
            yield book.token_for(phrase), book.scores[phrase]
            done = start + len(phrase)
        for token in tokens[done:]:
            yield token, None

    def score_candidate(self, word_a: Any, word_b: Any, in_between: Iterable[Any]) -> tuple[Any, Any]:
        book, phrase = self.phrasebook, (word_a, *in_between, word_b)
        return (book.token_for(phrase), book.scores[phrase]) if phrase in book.scores else (None, None)

    def find_phrases(self, sentences: Iterable[Iterable[Any]]) -> dict[str, float]:
        """The phrases that occur in `sentences`, with their scores."""
        book = self.phrasebook
        return {book.token_for(p): book.scores[p] for row in sentences for _, p in book.find(list(row))}

    def export_phrases(self) -> dict[str, float]:
        book = self.phrasebook
        return {book.token_for(phrase): score for phrase, score in book.scores.items()}

    def _scoring_name(self) -> str | None:
        return next((name for name, scorer in _SCORERS.items() if scorer is self.scoring), None)

    def _notes(self) -> Notes:
        return {
            "attributes": plain_attributes(self),
            "scoring": self._scoring_name(),
            "connectors": sorted(self.connector_words, key=str),
        }

    def _to_embeddings(self) -> Embeddings:
        return phrase_file(self.phrasebook, self._notes())

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        assert embeddings.tokenizer
        set_attributes(self, notes["attributes"])
        self.scoring = _SCORERS.get(notes["scoring"], _lost_scorer)
        self.connector_words = frozenset(notes["connectors"])
        self._found = self._scoring_attributes(), embeddings.tokenizer.phrases[0]


class Phrases(_PhraseModel):
    """Counts words and pairs, and joins the pairs that score above `threshold`."""

    def __init__(
        self,
        sentences: Any = None,
        min_count: float = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Callable[..., float] = "default",
        connector_words: Iterable[Any] = frozenset(),
    ) -> None:
        if not callable(scoring) and scoring not in _SCORERS:
            raise ValueError(f"scoring must be 'default', 'npmi' or a function, not {scoring!r}")
        if not isinstance(delimiter, str):
            raise ValueError(f"delimiter must be a string, not {delimiter!r}")
        if isinstance(scoring, str):
            limits = Range(-1, 1) if scoring == "npmi" else Range(0, open_below=True)
            checked("threshold", threshold, Annotated[float, limits])
        checked("min_count", min_count, Annotated[float, Range(0, open_below=True)])
        self.max_vocab_size = checked("max_vocab_size", whole(max_vocab_size), Annotated[int, Range(1)])
        self.min_count, self.threshold = min_count, threshold
        self.delimiter, self.progress_per = delimiter, progress_per
        self.scoring = scoring if callable(scoring) else _SCORERS[scoring]
        self.connector_words = frozenset(connector_words)
        self._set_counts(GensimCounts(self.connector_words))
        if sentences is not None:
            self.add_vocab(sentences)

    def __str__(self) -> str:
        return f"Phrases<{len(self._counts)} vocab, min_count={self.min_count}, threshold={self.threshold}>"

    def _set_counts(self, counts: GensimCounts) -> None:
        self._counts, self.corpus_word_count, self._found = counts, counts.tokens, None
        self._vocab: dict[Any, int] | None = None

    def add_vocab(self, sentences: Any) -> None:
        """Count more sentences."""
        old, corpus = self._counts, read_once(sentences)
        added = old.add(corpus, most_pairs=self.max_vocab_size, threads=machine.cpus())
        totals: dict[str, Any] = {
            "corpus_word_count": old.tokens + corpus.tokens,
            "duplicates": old.duplicates,
        }
        self._set_counts(GensimCounts(**vars(added) | totals).pruned(self.max_vocab_size))

    @property
    def vocab(self) -> dict[Any, int]:
        """A copy of the counts of words and of pairs, by their spelling."""
        if self._vocab is None:
            self._vocab = {key: count for key, count in self._counts.items(self.delimiter) if count}
        return self._vocab

    def freeze(self) -> "FrozenPhrases":
        return FrozenPhrases(self)

    def _find(self) -> Phrasebook:
        counts = self._counts
        if name := self._scoring_name():
            return counts.phrasebook(SCORINGS[name], self.threshold, self.min_count, self.delimiter)
        totals = {"len_vocab": len(counts), "min_count": self.min_count, "corpus_word_count": counts.tokens}

        def score(firsts: np.ndarray, lasts: np.ndarray, together: np.ndarray) -> list[float]:
            pairs = zip(firsts.tolist(), lasts.tolist(), together.tolist())
            return [self.scoring(worda_count=a, wordb_count=b, bigram_count=n, **totals) for a, b, n in pairs]

        return counts.phrasebook(score, self.threshold, 0, self.delimiter)

    def _notes(self) -> Notes:
        return super()._notes() | self._counts.to_notes()

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        self._set_counts(GensimCounts.from_notes(notes, frozenset(notes["connectors"])))
        super()._restore(embeddings, notes, mapped)


def _versioned(name: str) -> Any:
    def change(self: Any, *arguments: Any, **options: Any) -> Any:
        self.version += 1
        return getattr(dict, name)(self, *arguments, **options)

    return change


class _VersionedDict(dict[str, float]):
    """A dict that counts its changes, so that what was made of it can be kept until the next."""

    version = 0
    __setitem__, __delitem__, __ior__ = map(_versioned, ["__setitem__", "__delitem__", "__ior__"])
    clear, pop, popitem, setdefault, update = map(
        _versioned, ["clear", "pop", "popitem", "setdefault", "update"]
    )


class FrozenPhrases(_PhraseModel):
    """The phrases of a `Phrases` without its counts. Entries of `phrasegrams` may be added and deleted."""

    def __init__(self, phrases_model: _PhraseModel) -> None:
        for name in ("threshold", "min_count", "delimiter", "scoring", "connector_words"):
            setattr(self, name, getattr(phrases_model, name))
        self.phrasegrams = phrases_model.export_phrases()

    def __str__(self) -> str:
        return f"FrozenPhrases<{len(self._scores)} phrases, threshold={self.threshold}>"

    @property
    def phrasegrams(self) -> dict[str, float]:
        return self._scores

    @phrasegrams.setter
    def phrasegrams(self, scores: dict[str, float]) -> None:
        self._scores, self._found = _VersionedDict(scores), None

    def _scoring_attributes(self) -> Any:
        return self.threshold, self.delimiter, self._scores.version

    def _find(self) -> Phrasebook:
        return frozen_phrasebook(self._scores, self.threshold, self.delimiter, self.connector_words)

    def _notes(self) -> Notes:
        return super()._notes() | {"phrasegrams": self._scores}

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        self.phrasegrams = notes["phrasegrams"]
        super()._restore(embeddings, notes, mapped)


Phraser = FrozenPhrases


def _lost_scorer(**_: Any) -> NoReturn:
    raise ValueError(
        "these phrases were scored by a function, which a file cannot hold; set .scoring to it again"
    )
