"""Gensim's phrase models, which know a phrase by its spelling alone, in terms of firth's counts."""

import dataclasses
import itertools
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from firth.formats.gensim_notes import pack
from firth.formats.records import Embeddings
from firth.text import Phrasebook, PhraseCounts, Tokenizer
from firth.text.pairs import PairCodec
from firth.text.phrasebook import Phrase

SCORINGS = {"default": "word2phrase", "npmi": "npmi"}  # Gensim's names, and firth's
_MOST_PARTS = 32  # a key with more delimiters is no phrase


@dataclass(frozen=True, eq=False, repr=False)
class GensimCounts(PhraseCounts):
    """Phrase counts whose two totals, on which the scores rest, are those that Gensim keeps."""

    corpus_word_count: int = 0
    duplicates: int = 0  # pairs beyond the first that have one spelling

    @property
    def tokens(self) -> int:
        return self.corpus_word_count

    def __len__(self) -> int:
        words = itertools.compress(self.words, self.counts.tolist())
        return len(self.keys) + len(set(words) - self.connectors) - self.duplicates

    @classmethod
    def of(cls, vocab: dict[str, int], delimiter: str, connectors: frozenset[Any], tokens: int) -> Self:
        """From Gensim's `vocab`. A spelling counts for every pair that could have made it."""
        readings = partial(_readings, delimiter, connectors, vocab)
        pairs = {key: found for key in vocab if delimiter in key and (found := readings(key))}
        phrases = list(itertools.chain.from_iterable(pairs.values()))
        words = dict.fromkeys(itertools.chain((key for key in vocab if key not in pairs), *phrases))
        ids, runs = dict(zip(words, itertools.count())), [phrase[1:-1] for phrase in phrases]
        codec, distinct = PairCodec(len(ids), ()), list(dict.fromkeys(runs))
        gaps = dict(
            zip(distinct, codec.number(tuple(ids[word] for word in run) for run in distinct).tolist())
        )
        keys = codec.pack(
            np.array([gaps[run] for run in runs], np.int64),
            *(np.array([ids[phrase[end]] for phrase in phrases], np.int64) for end in (0, -1)),
        )
        together = np.array([vocab[key] for key, found in pairs.items() for _ in found], np.int64)
        alone, order = np.array([vocab.get(word, 0) for word in ids], np.int64), keys.argsort()  # type: ignore[arg-type]
        counts = cls(connectors, list(ids), alone, codec.gaps(), keys[order], together[order], tokens)
        return dataclasses.replace(counts, duplicates=max(len(counts) - len(vocab), 0))

    def phrasebook(self, *arguments: Any, **options: Any) -> Phrasebook:
        with np.errstate(all="ignore"):  # a word that was pruned has a count of 0
            return super().phrasebook(*arguments, **options)

    def pruned(self, most: int) -> Self:
        """Without the rarest words and pairs, if there are over `most`."""
        if len(self) <= most:
            return self
        floor = np.partition(np.append(self.counts, self.pair_counts), -most - 1)[-most - 1]
        alone, kept = self.counts * (self.counts > floor), self.pair_counts > floor
        return dataclasses.replace(
            self, counts=alone, keys=self.keys[kept], pair_counts=self.pair_counts[kept], duplicates=0
        )

    def to_notes(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("words", "counts", "gaps", "keys", "pair_counts")}
        fields |= {"tokens": self.tokens, "twice": self.duplicates}
        return {f"tally.{name}": value for name, value in fields.items()}

    @classmethod
    def from_notes(cls, notes: Mapping[str, Any], connectors: frozenset[Any]) -> Self:
        alone, keys, together = (
            np.array(notes[f"tally.{n}"], np.int64) for n in ("counts", "keys", "pair_counts")
        )
        words, gaps = notes["tally.words"], list(map(tuple, notes["tally.gaps"]))
        gap, *ends = PairCodec(len(words), ()).unpack(keys)
        places = np.concatenate([*ends, [word for run in gaps for word in run]])
        fits = alone.shape == (len(words),) and keys.shape == together.shape and keys.min(initial=0) >= 0
        if not (fits and (gap < len(gaps)).all() and (places < len(words)).all()):
            raise ValueError("its phrase counts do not fit one another")
        totals = int(notes["tally.tokens"]), int(notes["tally.twice"])
        return cls(connectors, words, alone, gaps, keys, together, *totals)


def frozen_phrasebook(
    scores: Mapping[str, float], threshold: float, delimiter: str, connectors: frozenset[Any]
) -> Phrasebook:
    """From the `phrasegrams` of a frozen model."""
    good = ((key, score) for key, score in scores.items() if score > threshold)
    found = {phrase: score for key, score in good for phrase in _readings(delimiter, connectors, None, key)}
    return Phrasebook(found, delimiter)


def phrase_file(book: Phrasebook, notes: Mapping[str, Any]) -> Embeddings:
    """A phrase model is a file without vectors, whose tokeniser joins the phrases."""
    tokenizer = Tokenizer("tokens", phrases=(book,))
    return Embeddings([], np.empty((0, 1), np.float32), tokenizer=tokenizer, notes=pack(notes))


def _readings(
    delimiter: str, connectors: frozenset[Any], known: Collection[str] | None, key: str
) -> list[Phrase]:
    """Each way to read `key` as a word, any connectors, and a word. Words may hold the delimiter."""
    cuts = key.count(delimiter)
    if cuts > _MOST_PARTS:
        return []
    if cuts == 1 and delimiter:  # nearly every key, so it takes a short way
        first, _, last = key.partition(delimiter)
        return [(first, last)] if _may_join(connectors, known, first, last) else []
    ways: list[Any] = list(_cuts(key, delimiter))
    for way in ways if connectors and cuts > 1 else ():  # the list grows as connectors are split off
        cut = next((cut for cut in _cuts(way[-1], delimiter) if cut[0] in connectors), None)
        ways += [(*way[:-1], *cut)] if cut else []
    return [way for way in ways if _may_join(connectors, known, way[0], way[-1])]


def _may_join(connectors: frozenset[Any], known: Collection[str] | None, first: str, last: str) -> bool:
    are_known = known is None or (first in known and last in known)
    return are_known and first not in connectors and last not in connectors


def _cuts(key: str, delimiter: str) -> Iterator[tuple[str, str]]:
    at = 0
    while 0 < (at := key.find(delimiter, at + 1)) < len(key) - len(delimiter):
        yield key[:at], key[at + len(delimiter) :]
