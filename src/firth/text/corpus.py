"""A corpus as a stream of ids."""

import dataclasses
import hashlib
import itertools
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from firth.text.numbering import END
from firth.text.parallel import ordered_map
from firth.text.phrasebook import Key
from firth.text.stream import IdStream
from firth.text.tokenizer import Tokenizer

Holds = Literal["text", "tokens", "log", "walks"]

BLOCK = 1 << 18  # ids worked on at a time
_DROPPED = -2


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Sentences as ids into `words`, with `END` after each sentence."""

    words: list[Key]
    counts: np.ndarray  # (V,) int64: how often each word occurs in this corpus
    tokenizer: Tokenizer
    tokens: int  # how many were read, before any were dropped
    sentences: int  # those that held a token when they were read
    ids: IdStream
    _: KW_ONLY
    holds: Holds = "text"  # what it was made from, which defaults follow
    ordered: bool = True  # if not, each sentence is a set

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Corpus({len(self.words):,} words, {self.tokens:,} tokens, {self.sentences:,} sentences)"

    def read(self, start: int, stop: int) -> np.ndarray:
        """A fresh int32 array of the ids from `start` up to `stop`. Safe to call from any thread."""
        return self.ids.read(start, stop)

    def blocks(self, overlap: int = 0) -> Iterator[np.ndarray]:
        """The whole stream, a block at a time. Each runs `overlap` ids into the next."""
        return (self.read(start, start + BLOCK + overlap) for start in range(0, len(self), BLOCK))

    def select(self, words: Sequence[Key], threads: int = 1) -> "Corpus":
        """The corpus with another vocabulary.

        Args:
            words: The new vocabulary, in order. Other words drop out, and their neighbours close up.
            threads: How many threads to work on.
        """
        index = dict(zip(words, itertools.count()))
        if len(index) != len(words):
            twice = next(word for place, word in enumerate(words) if index[word] != place)
            raise ValueError(f"{twice!r} is in the vocabulary twice")
        new_ids = np.fromiter(map(index.get, self.words, itertools.repeat(_DROPPED)), np.int32)
        return self._renumbered(list(words), new_ids, threads)

    def take(self, ids: np.ndarray, threads: int = 1) -> "Corpus":
        """As `select`, for the words with these distinct `ids`. It need not look up millions of others."""
        new_ids = np.full(len(self.words), _DROPPED, np.int32)
        new_ids[ids] = np.arange(len(ids))
        return self._renumbered(list(map(self.words.__getitem__, ids.tolist())), new_ids, threads)

    def _renumbered(self, words: list[Key], new_ids: np.ndarray, threads: int) -> "Corpus":
        kept = new_ids != _DROPPED
        counts = np.zeros(len(words), np.int64)
        counts[new_ids[kept]] = self.counts[kept]
        table = np.append(new_ids, np.int32(END))  # END, as an index, finds the last entry

        def renumber(block: np.ndarray) -> np.ndarray:
            ids = table.take(block)
            return ids[ids != _DROPPED]

        ids = IdStream(ordered_map(renumber, self.blocks(), threads))
        return dataclasses.replace(self, words=words, counts=counts, ids=ids)

    def part(self, index: int, parts: int) -> "Corpus":
        """One of so many `parts`, to which the sentences are dealt in turn. Each has all the words."""
        counts = np.zeros(len(self.words) + 1, np.int64)  # END, as an index, finds the last entry

        def blocks() -> Iterator[np.ndarray]:
            before = 0
            for block in self.blocks():
                is_end = block == END
                own = block[(before + is_end.cumsum() - is_end) % parts == index]
                before += int(is_end.sum())
                np.add.at(counts, own, 1)
                yield own

        ids = IdStream(blocks())
        sentences = int(counts[END])
        return dataclasses.replace(
            self, counts=counts[:END], tokens=len(ids) - sentences, sentences=sentences, ids=ids
        )

    def require_pairs(self) -> None:
        """Refuse a corpus in which no word has a neighbour."""
        if any((np.minimum(block[:-1], block[1:]) != END).any() for block in self.blocks(overlap=1)):
            return
        if self.tokens == 0:
            raise ValueError("the corpus is empty: it holds no word")
        if self.tokens == self.sentences and self.holds == "log":
            raise ValueError(
                "the log yields no pair, since each group has a single row; "
                "--group (group=) must name a column that rows share, such as a user or a basket"
            )
        if self.tokens == self.sentences:
            raise ValueError(
                "the corpus yields no pair, since each sentence is a single word. Put a whole sentence on "
                "each line, or in each item: a flat list of tokens is one sentence, so pass [tokens]. "
                "For a log, name the column of users or baskets with --group (group=). "
                "An edge list takes --graph (firth.walks)"
            )
        raise ValueError(
            "the corpus yields no pair, since no sentence holds two words of the vocabulary; "
            "lower min_count (--min-count) or give more text"
        )

    def fingerprint(self) -> str:
        """A checksum of the words and ids, to tell whether two runs read the same corpus."""
        checksum = 0
        for block in self.blocks():
            checksum = zlib.crc32(block.astype("<i4", copy=False).data, checksum)
        summary = json.dumps([self.words, len(self), checksum]).encode()
        return hashlib.sha256(summary + self.counts.astype("<i8").tobytes()).hexdigest()[:32]
