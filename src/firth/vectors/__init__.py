"""Using word vectors: look-up, search, texts, evaluation, senses, alignment and association."""

from firth.vectors.alignment import Change, align, compare
from firth.vectors.associations import Association, association
from firth.vectors.clusters import Sense, senses
from firth.vectors.evaluation import Score, evaluate
from firth.vectors.lexicon import UnknownWordError
from firth.vectors.plot import plot_change
from firth.vectors.queries import Vectors, load
from firth.vectors.sets import read_sets
from firth.vectors.texts import EmptyTextWarning

__all__ = [
    "Association",
    "Change",
    "EmptyTextWarning",
    "Score",
    "Sense",
    "UnknownWordError",
    "Vectors",
    "align",
    "association",
    "compare",
    "evaluate",
    "load",
    "plot_change",
    "read_sets",
    "senses",
]
