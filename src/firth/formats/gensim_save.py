"""What Gensim's `save` writes: a pickle, with its large arrays in files beside it."""

import re

from firth.formats.records import Embeddings
from firth.formats.streams import Source

_PICKLE = re.compile(rb"\x80[\x02-\x05][\x95\x8c\x58c(\]}]")
_MODEL = re.compile(rb"gensim\.models\.[\w.]+\W.{0,7}?(Word2Vec|FastText)\W", re.DOTALL)


def recognise(source: Source) -> bool:
    return _PICKLE.match(source.head) is not None


def holds_model(source: Source) -> bool:
    return _MODEL.search(source.head[:80]) is not None


def read(source: Source) -> Embeddings:
    from firth.formats.gensim_objects import read_objects  # other files pass through here without it

    return read_objects(source)
