"""Noticing an edge list that was given as text."""

import re
import warnings

import numpy as np

from firth.text.corpus import Corpus
from firth.text.numbering import END

_SAMPLE = 4000  # ids
_FEWEST_LINES, _NOTABLE_SHARE = 10, 0.9
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?")


def note_edge_list(corpus: Corpus) -> None:
    """Warn if nearly every sentence is two tokens, perhaps with a weight and a time."""
    ids = corpus.read(0, _SAMPLE)
    text = " ".join("\n" if word == END else str(corpus.words[word]) for word in ids.tolist())
    # Commas part the fields here, since the tokeniser keeps 1,234 whole.
    lines = [fields for line in text.split("\n") if len(fields := re.sub("[,;]", " ", line).split()) > 1]
    widest = 2 if corpus.tokenizer.kind == "tokens" else 4  # in a token list, a third number is an item
    edges = [
        line for line in lines if len(line) == 2 or (len(line) <= widest and _NUMBER.fullmatch(line[-1]))
    ]
    # Short lists of items have all sorts of lengths and often recur. Edges have one length, and seldom do.
    alike = np.bincount([len(line) for line in edges], minlength=1).max()
    distinct = len(set(map(tuple, edges)))
    if alike >= _NOTABLE_SHARE * len(lines) and distinct >= max(len(edges) / 2, _FEWEST_LINES):
        warnings.warn(
            "this looks like a graph's edge list, whose lines are too short to give useful vectors. If it is "
            "one, train on walks: add --graph, or pass firth.walks(edges) in Python",
            stacklevel=1,
        )
