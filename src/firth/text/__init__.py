"""Text in, ids out: sources, tokenisers, the vocabulary, phrases and character n-grams.

PyArrow, Numba and `regex` are imported where they are used, so that a query pays for none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firth.text.batches import Encoded as Encoded
from firth.text.batches import encode as encode
from firth.text.batches import text_batches as text_batches
from firth.text.collocations import PhraseCounts as PhraseCounts
from firth.text.corpus import Corpus as Corpus
from firth.text.corpus import Holds as Holds
from firth.text.examples import cbow_bags as cbow_bags
from firth.text.examples import skipgram_pairs as skipgram_pairs
from firth.text.folders import source_files as source_files
from firth.text.ngrams import ngram_buckets as ngram_buckets
from firth.text.numbering import END as END
from firth.text.phrasebook import Key as Key
from firth.text.phrasebook import Phrasebook as Phrasebook
from firth.text.phrases import join_phrases as join_phrases
from firth.text.sources import Source as Source
from firth.text.tokenizer import Tokenizer as Tokenizer
from firth.text.vocabulary import choose_words as choose_words
from firth.text.vocabulary import keep_probability as keep_probability

if TYPE_CHECKING:
    from firth.text.reading import read_corpus as read_corpus
    from firth.text.reading import read_sequences as read_sequences
    from firth.text.reading import scan as scan


def __getattr__(name: str) -> Any:
    """These load on first use, since their module takes as long to import as all the others."""
    if name in ("read_corpus", "read_sequences", "scan"):
        return getattr(import_module("firth.text.reading"), name)
    raise AttributeError(f"module 'firth.text' has no attribute {name!r}")
