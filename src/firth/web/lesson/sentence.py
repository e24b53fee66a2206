"""The lesson's texts, and a sentence as ids with its windows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firth.text import END, Tokenizer, cbow_bags, read_corpus

WINDOW = 2
MOST_TOKENS = 24  # past this, the lesson's tables no longer fit on a screen

SMALL_CORPUS = """\
the tea is too hot
the tea is too cold
the soup is too hot
the soup is too cold
we drink hot tea
we drink cold soup
the king rules the land
the queen rules the land
a cat chased a mouse
a dog chased a mouse
we feed the cat
we feed a dog"""


@dataclass(frozen=True, eq=False)
class Sentence:
    """A text as ids. Each of its lines has windows of its own."""

    lines: list[list[str]]
    words: list[str]
    ids: np.ndarray  # (T,)
    windows: list[list[int]]  # for each position, the positions of its context

    @classmethod
    def read(cls, text: str) -> Self:
        """A user's sentence. A line break in it is only a space."""
        tokens = Tokenizer()(text)
        if len(set(tokens)) < 2:
            raise ValueError("the sentence needs at least two different words")
        if len(tokens) > MOST_TOKENS:
            raise ValueError(f"the sentence may have at most {MOST_TOKENS} words, not {len(tokens)}")
        return cls.of([tokens])

    @classmethod
    def small_corpus(cls) -> Self:
        return cls.of([line.split() for line in SMALL_CORPUS.splitlines()])

    @classmethod
    def of(cls, lines: list[list[str]]) -> Self:
        tokens = [token for line in lines for token in line]
        words = list(dict.fromkeys(tokens))
        if all(map(str.isascii, words)):  # past z, each language has an alphabet of its own
            words.sort()
        # With each token's position as its word, the bags are the windows.
        places = iter(range(len(tokens)))
        positions = read_corpus([[next(places) for _ in line] for line in lines], min_count=1)
        windows = [bag[bag != END].tolist() for _, bags in cbow_bags(positions, WINDOW) for bag in bags]
        return cls(lines, words, np.array([words.index(token) for token in tokens]), windows)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.ids)

    def bag(self, position: int) -> list[int]:
        return self.ids[self.windows[position]].tolist()
