"""Learning phrases from a corpus and joining them in it, on ids."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from firth.progress import Progress, Report, silent
from firth.settings import TextSettings
from firth.text.collocations import PhraseCounts
from firth.text.corpus import BLOCK, Corpus
from firth.text.numbering import END, Numbering
from firth.text.pairs import PairCodec
from firth.text.parallel import ordered_map
from firth.text.phrasebook import Key, Phrasebook
from firth.text.ragged import ranges
from firth.text.stream import IdStream

_THRESHOLDS = {"word2phrase": 10.0, "npmi": 0.5}
_LEAST_COUNT = 5
_FIBONACCI = np.int64(0x61C8864680B583EB)
_UNSEEN = -2


def learn_phrases(corpus: Corpus, settings: TextSettings, report: Report = silent) -> Corpus:
    """A scanned corpus with its phrases joined, and with those phrases in its tokeniser.

    Args:
        corpus: From `scan`, with every token.
        settings: Those that start with `phrase` apply.
        report: Is told the progress.
    """
    scoring, threshold, threads = settings.phrase_scoring, settings.phrase_threshold, settings.thread_count
    connectors = frozenset(map(corpus.tokenizer.normalize, settings.phrase_connectors))
    for _ in range(settings.phrase_passes):
        book = (
            PhraseCounts(connectors)
            .add(corpus, threads=threads, report=report)
            .phrasebook(
                scoring,
                _THRESHOLDS[scoring] if threshold is None else threshold,
                settings.phrase_min_count or max(settings.min_count, _LEAST_COUNT),
                settings.phrase_delimiter,
            )
        )
        if not book.scores:
            break
        tokenizer = dataclasses.replace(corpus.tokenizer, phrases=(*corpus.tokenizer.phrases, book))
        corpus = dataclasses.replace(join_phrases(corpus, book, threads, report), tokenizer=tokenizer)
    return corpus


def join_phrases(corpus: Corpus, book: Phrasebook, threads: int = 1, report: Report = silent) -> Corpus:
    """The corpus with each phrase as one token, numbered as a scan of that text would number it.

    Args:
        corpus: From `scan`, with every token.
        book: The phrases.
        threads: How many threads to work on.
        report: Is told the progress.
    """
    joiner = Joiner(corpus.words, book)
    counts = np.pad(corpus.counts, (0, len(joiner.words) - len(corpus.words)))
    new_ids = np.append(np.full(len(joiner.words), _UNSEEN, np.int32), np.int32(END))
    order: list[int] = []

    def blocks() -> Iterator[np.ndarray]:
        for ids, added, removed in ordered_map(
            joiner.join, _blocks_between_phrases(corpus, joiner, report), threads
        ):
            np.add.at(counts, added, 1)
            np.subtract.at(counts, removed, 1)
            renumbered = new_ids.take(ids)
            unseen = np.flatnonzero(renumbered == _UNSEEN)
            fresh = list(dict.fromkeys(ids[unseen].tolist()))
            new_ids[fresh] = np.arange(len(order), len(order) + len(fresh))
            order.extend(fresh)
            renumbered[unseen] = new_ids[ids[unseen]]
            yield renumbered

    ids = IdStream(blocks())
    words, tokens = list(map(joiner.words.__getitem__, order)), corpus.tokens - len(corpus) + len(ids)
    return dataclasses.replace(corpus, words=words, counts=counts[order], tokens=tokens, ids=ids)


class Joiner:
    """Does to ids into `words` what `Phrasebook.join` does to tokens. Its own `words` add the phrases."""

    def __init__(self, words: list[Key], book: Phrasebook) -> None:
        numbering = Numbering(words)
        phrases = list(book.scores)
        firsts, lasts = (numbering.number([phrase[side] for phrase in phrases]) for side in (0, -1))
        connectors = numbering.number(list(book.connectors)).tolist()
        middles = Numbering()
        middle_of = middles.number([phrase[1:-1] for phrase in phrases])
        gaps = [tuple(numbering.number(middle).tolist()) for middle in middles]
        joined = numbering.number(list(map(book.token_for, phrases)))
        self.words = list(numbering)

        self._codec = PairCodec(len(numbering), connectors)
        keys = self._codec.pack(self._codec.number(gaps)[middle_of], firsts, lasts)
        order = keys.argsort()
        self._keys, self._joined = np.append(keys[order], np.iinfo(np.int64).max), joined[order]
        self._filter_bits = (len(keys) + 1).bit_length() + 5
        self._filter = np.zeros(
            1 << self._filter_bits, bool
        )  # a Bloom filter: it spares most pairs the search
        self._filter[self._hash(keys)] = True
        self.may_continue = self._codec.is_connector.copy()  # whether a phrase may run on past each word
        self.may_continue[firsts] = True

    def _hash(self, keys: np.ndarray) -> np.ndarray:
        hashes = keys * _FIBONACCI
        hashes.view(np.uint64)[:] >>= np.uint64(64 - self._filter_bits)
        return hashes

    def join(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ids with phrases joined, the phrases that came in, and the words that went out."""
        keys, places = self._codec.candidates(ids)
        pairs = np.flatnonzero(self._filter.take(self._hash(keys)))
        keys = keys.take(pairs)
        order = keys.argsort()  # a binary search is several times faster for keys in order
        entries = np.empty_like(order)
        entries[order] = np.searchsorted(self._keys, keys.take(order))
        found = np.flatnonzero(self._keys.take(entries) == keys)
        found = found[_leftmost(pairs[found])]
        pairs, added = pairs[found], self._joined[entries[found]]
        firsts, lasts = (pairs, pairs + 1) if places is None else (places[pairs], places[pairs + 1])
        rest = ranges(firsts + 1, lasts - firsts)
        removed = ids[np.concatenate([firsts, rest])]
        ids[firsts] = added
        return np.delete(ids, rest), added, removed


def _leftmost(pairs: np.ndarray) -> np.ndarray:
    """In a run of pairs that overlap, the first wins, then the third, and so on."""
    run_starts = np.where(np.diff(pairs, prepend=-2) > 1, pairs, 0)
    return (pairs - np.maximum.accumulate(run_starts)) % 2 == 0


def _blocks_between_phrases(corpus: Corpus, joiner: Joiner, report: Report) -> Iterator[np.ndarray]:
    """The stream in blocks, cut where no phrase can be."""
    start = 0
    for stop in range(BLOCK, len(corpus), BLOCK):
        report(Progress("joining phrases", start, len(corpus)))
        tail = corpus.read(max(stop - 1000, start), stop)
        if len(safe := np.flatnonzero(~joiner.may_continue[tail])):
            cut = stop - len(tail) + int(safe[-1]) + 1
            yield corpus.read(start, cut)
            start = cut
    yield corpus.read(start, len(corpus))
