import numpy as np
import pytest

from firth.formats import NgramTable
from firth.text import Tokenizer
from firth.vectors import Vectors


@pytest.fixture
def royal():
    """The axes are rank, sex, humanity and fur."""
    rows = {
        "the": [0.1, 0.1, 0.1, 0.1],
        "man": [0, 1, 1, 0],
        "woman": [0, -1, 1, 0],
        "king": [2, 1, 1, 0],
        "queen": [2, -1, 1, 0],
        "dog": [0, 0.1, -1, 2],
        "cat": [0, -0.1, -1, 2],
    }
    counts = np.array([900, 40, 30, 15, 8, 5, 2])
    return Vectors(rows, np.array(list(rows.values())), counts=counts, tokenizer=Tokenizer())


@pytest.fixture
def noise():
    return Vectors([f"w{i}" for i in range(300)], np.random.default_rng(0).normal(size=(300, 12)))


@pytest.fixture
def subword(royal):
    """With subwords, every bucket stored."""
    rows = np.random.default_rng(1).normal(size=(64, royal.dim)).astype(np.float32)
    ngrams = NgramTable(3, 4, 64, np.arange(64, dtype=np.int32), rows)
    return Vectors(royal.words, royal.matrix, counts=royal.counts, tokenizer=royal.tokenizer, ngrams=ngrams)


@pytest.fixture
def in_gensim():
    def convert(vectors):
        from gensim.models import KeyedVectors

        peer = KeyedVectors(vectors.dim)
        peer.add_vectors(vectors.words, vectors.matrix.copy())
        return peer

    return convert
