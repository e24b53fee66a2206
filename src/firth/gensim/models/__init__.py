"""Word2Vec, FastText, KeyedVectors and Phrases, with Gensim 4's arguments and attributes."""

from typing import Any

from firth.gensim.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from firth.gensim.models.fasttext import FastText, FastTextKeyedVectors
from firth.gensim.models.keyedvectors import KeyedVectors
from firth.gensim.models.phrases import FrozenPhrases, Phrases
from firth.gensim.models.word2vec import FAST_VERSION, Word2Vec
from firth.gensim.scope import absent

__all__ = [
    "FAST_VERSION",
    "FastText",
    "FastTextKeyedVectors",
    "FrozenPhrases",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "callbacks",
    "fasttext",
    "keyedvectors",
    "phrases",
    "word2vec",
]


def __getattr__(name: str) -> Any:
    raise absent(__name__, name)
