"""Made-up corpora at the edges of what the GPU's defaults must bear."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

import firth
from firth.settings import TEXTBOOK
from firth.text import END, Corpus, Tokenizer
from firth.text.stream import IdStream
from firth.training import DivergenceError

TOPICS, SENTENCE = 5, 20

# Words; the exponent of Zipf's law; the sentences in a run of one word, once in 10,000; and settings.
CASES: dict[str, tuple[int, float, int, dict[str, Any]]] = {
    "50 words, flat": (50, 0, 0, {}),
    "50 words, skewed": (50, 2, 0, {}),
    "1,000 words, flat": (1000, 0, 0, {}),
    "a million words, flat": (1_000_000, 0, 0, {}),
    "a million words, skewed": (1_000_000, 1.5, 0, {}),
    "long runs of one rare word": (5000, 1, 50, {}),
    "subwords": (5000, 1, 0, {"subwords": (3, 4)}),
    "window 10, 15 negatives": (5000, 1, 0, {"window": 10, "negative": 15}),
}


def topical_corpus(tokens: int, words: int, skew: float, run: int) -> Corpus:
    """Each sentence keeps to one topic, which owns every fifth word."""
    random, counts = np.random.default_rng(0), np.zeros(words, np.int64)
    shares = np.cumsum(np.arange(1.0, words // TOPICS + 1) ** -skew)

    def blocks() -> Iterator[np.ndarray]:
        for done in range(0, tokens // SENTENCE, 10_000):
            size = min(10_000, tokens // SENTENCE - done)
            ranks = np.searchsorted(shares, random.random((size, SENTENCE)) * shares[-1])
            ids = TOPICS * ranks + random.integers(TOPICS, size=(size, 1))
            ids[:run] = random.integers(words)
            np.add.at(counts, ids, 1)
            yield np.column_stack([ids, np.full(size, END)]).ravel()

    names = [f"w{word}" for word in range(words)]
    return Corpus(names, counts, Tokenizer("tokens"), tokens, tokens // SENTENCE, IdStream(blocks()))


def stability(name: str, tokens: int, **settings: Any) -> dict[str, Any]:
    """The last epoch's loss as a share of guessing's. Subsampling is off, since it would hide the skew."""
    words, skew, run, changes = CASES[name]
    corpus, row = topical_corpus(tokens, min(words, tokens), skew, run), {"tokens": tokens, "corpus": name}
    for architecture in ("skipgram", "cbow"):
        try:
            model = firth.train(
                corpus, architecture=architecture, **TEXTBOOK | settings | changes | {"sample": 0}
            )
            row[architecture] = model.history[-1].loss / ((1 + model.settings.negative) * math.log(2))
        except DivergenceError:
            row[architecture] = "diverged"
    return row
