"""fastText's names for word vectors, on firth's engine: write `from firth import fasttext`."""

from firth.fasttext import util
from firth.fasttext.model import EOS, FastText, load_model, tokenize
from firth.fasttext.model import refuse_classifier as train_supervised
from firth.fasttext.training import train_unsupervised

__all__ = ["EOS", "FastText", "load_model", "tokenize", "train_supervised", "train_unsupervised", "util"]
