"""Counting which words follow which, and scoring those pairs as phrases."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from firth.progress import Progress, Report, silent
from firth.text.corpus import Corpus
from firth.text.pairs import Gap, PairCodec
from firth.text.parallel import ordered_map
from firth.text.phrasebook import Key, Phrase, Phrasebook
from firth.text.ragged import offsets_of, run_bounds

# From the counts of first words, of last words and of whole phrases, to scores.
Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
Tally = tuple[np.ndarray, np.ndarray]  # distinct keys in ascending order, and the count of each

_BLOCK = 1 << 21
_MOST_PAIRS = 40_000_000
_NO_COUNTS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class PhraseCounts:
    """The counts of words, and of each word followed by another with only connectors between them."""

    connectors: frozenset[Key] = frozenset()
    words: list[Key] = field(default_factory=list)
    counts: np.ndarray = field(default_factory=_NO_COUNTS.copy)  # (V,)
    gaps: list[Gap] = field(default_factory=list)
    keys: np.ndarray = field(default_factory=_NO_COUNTS.copy)  # (P,): the pairs, as PairCodec packs them
    pair_counts: np.ndarray = field(default_factory=_NO_COUNTS.copy)  # (P,)

    @property
    def tokens(self) -> int:
        """How many tokens were counted."""
        return int(self.counts.sum())

    def __len__(self) -> int:
        """The distinct pairs, plus the distinct words other than connectors."""
        return len(self.keys) + len(self.words) - len(self.connectors.intersection(self.words))

    def items(self, delimiter: str = "_") -> Iterator[tuple[Key, int]]:
        """Each of those words and pairs with its count. `delimiter` joins a pair into one token."""
        yield from (item for item in zip(self.words, self.counts.tolist()) if item[0] not in self.connectors)
        yield from zip(
            map(Phrasebook({}, delimiter).token_for, self._phrases(self.keys)), self.pair_counts.tolist()
        )

    def add(
        self, corpus: Corpus, *, most_pairs: int = _MOST_PAIRS, threads: int = 1, report: Report = silent
    ) -> "PhraseCounts":
        """These counts plus those of another corpus.

        Args:
            corpus: What to count.
            most_pairs: Beyond so many distinct pairs, the rarest are forgotten.
            threads: How many threads to work on.
            report: Is told the progress.
        """
        if self.words:
            corpus = corpus.select(list(dict.fromkeys([*self.words, *corpus.words])), threads)
        words = corpus.words
        connectors = [place for place, word in enumerate(words) if word in self.connectors]
        codec = PairCodec(len(words), connectors, self.gaps)
        tallies = [(codec.pack(*self._codec().unpack(self.keys)), self.pair_counts)]
        blocks = _overlapping_blocks(corpus, codec.is_connector, report)
        for tally in ordered_map(lambda ids: _tally(codec.candidates(ids)[0]), blocks, threads):
            tallies.append(tally)
            if sum(len(keys) for keys, _ in tallies[1:]) > max(len(tallies[0][0]), 4 * _BLOCK):
                tallies = [_pruned(_merged(tallies, threads), most_pairs)]
        counts = corpus.counts + np.pad(self.counts, (0, len(words) - len(self.words)))
        return PhraseCounts(
            self.connectors, words, counts, codec.gaps(), *_pruned(_merged(tallies, threads), most_pairs)
        )

    def phrasebook(
        self,
        scoring: Literal["word2phrase", "npmi"] | Scorer = "word2phrase",
        threshold: float = 10,
        min_count: float = 5,
        delimiter: str = "_",
    ) -> Phrasebook:
        """The pairs that score as phrases, best first.

        Args:
            scoring: word2phrase's score (Mikolov et al. 2013), NPMI (Bouma 2009), or a function of counts.
            threshold: A phrase scores above this.
            min_count: A phrase is seen at least this often.
            delimiter: What joins the words of a phrase.
        """
        frequent = np.flatnonzero(self.pair_counts >= min_count)
        keys, together = self.keys[frequent], self.pair_counts[frequent]
        _, firsts, lasts = self._codec().unpack(keys)
        first, last = self.counts[firsts], self.counts[lasts]
        if callable(scoring):
            scores = np.asarray(scoring(first, last, together), np.float64)
        elif scoring == "npmi":
            scores = npmi(first / self.tokens, last / self.tokens, together / self.tokens)
        else:
            scores = (together - min_count) / (first * last.astype(np.float64)) * len(self)
        good = np.flatnonzero(scores > threshold)
        good = good[np.lexsort((self._gap_ranks(keys[good]), lasts[good], firsts[good], -scores[good]))]
        return Phrasebook(dict(zip(self._phrases(keys[good]), scores[good].tolist())), delimiter)

    def _codec(self) -> PairCodec:
        return PairCodec(len(self.words), ())

    def _gap_ranks(self, keys: np.ndarray) -> np.ndarray:
        """Threads number the gaps as they meet them, so ties need an order of their own."""
        ranks = np.argsort(sorted(range(len(self.gaps)), key=self.gaps.__getitem__))
        return ranks[self._codec().unpack(keys)[0]]

    def _phrases(self, keys: np.ndarray) -> Iterator[Phrase]:
        words = self.words
        between = [[words[word] for word in gap] for gap in self.gaps]
        for gap, first, last in zip(*(part.tolist() for part in self._codec().unpack(keys))):
            yield words[first], *between[gap], words[last]


def npmi(first: np.ndarray, last: np.ndarray, together: np.ndarray) -> np.ndarray:
    """Normalised pointwise mutual information, from the chances of `first`, `last` and both `together`.

    Only rounding could leave [−1, 1].
    """
    return np.clip(np.log(together / (first * last)) / -np.log(together), -1, 1)


def _overlapping_blocks(corpus: Corpus, is_connector: np.ndarray, report: Report) -> Iterator[np.ndarray]:
    """The stream in blocks. Each starts with the last word of the one before, so no pair is lost."""
    start = 0
    for stop in range(_BLOCK, len(corpus) + _BLOCK, _BLOCK):
        report(Progress("counting phrases", start, len(corpus)))
        ids = corpus.read(start, stop)
        yield ids
        start += next((place for place in reversed(range(len(ids))) if not is_connector[ids[place]]), 0)


def _tally(keys: np.ndarray) -> Tally:
    return np.unique(keys[keys >= 0], return_counts=True)


def _merged(tallies: list[Tally], threads: int) -> Tally:
    """The sum of the tallies. Each range of keys is merged alone, which keeps the work in the cache."""
    borders = max((keys for keys, _ in tallies), key=len)[:: 1 << 15][1:]
    keys = [np.split(keys, np.searchsorted(keys, borders)) for keys, _ in tallies]
    counts = [np.split(counts, np.searchsorted(keys, borders)) for keys, counts in tallies]
    merged_keys, merged_counts = zip(*ordered_map(_merge_range, zip(zip(*keys), zip(*counts)), threads))
    return np.concatenate(merged_keys), np.concatenate(merged_counts)


def _merge_range(parts: Iterable[Iterable[np.ndarray]]) -> Tally:
    keys, counts = (np.concatenate(list(part)) for part in parts)
    order = keys.argsort(kind="stable")  # this sort merges the runs that it finds
    keys = keys.take(order)
    bounds = run_bounds(keys)
    return keys.take(bounds[:-1]), np.diff(offsets_of(counts.take(order)).take(bounds))


def _pruned(tally: Tally, most: int) -> Tally:
    keys, counts = tally
    if len(keys) <= most:
        return tally
    kept = counts > np.partition(counts, -most - 1)[-most - 1]
    return keys[kept], counts[kept]
