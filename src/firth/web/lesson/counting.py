"""The lesson's numbers that come from counts."""

from collections import Counter
from typing import Any

import numpy as np

from firth import counts
from firth.vectors import Vectors
from firth.web.lesson.sentence import WINDOW, Sentence

_BLANKS = [("the tea is too hot", 4), ("the king rules the land", 1), ("a cat chased a mouse", 1)]
_OTHER_DOCUMENTS = ["the dog sat on the log", "the dog chased the cat"]


def blanks() -> dict[str, Any]:
    """Sentences with a word left out, and for each choice of word its contexts and its cosines."""
    corpus = Sentence.small_corpus()
    table = counts.cooccurrence(corpus.lines, window=WINDOW, min_count=1)
    rows = Vectors(table.words, table.matrix.toarray())
    choices = ["hot", "cold", "king", "queen", "cat", "dog"]
    return {
        "corpus": corpus.lines,
        "blanks": [{"tokens": text.split(), "position": position} for text, position in _BLANKS],
        "choices": choices,
        "contexts": table.words,
        "counts": rows[choices].astype(int),
        "products": (rows[choices] @ rows[choices].T).astype(int),
        "cosines": rows.similarities(choices, choices),
    }


def tokens(text: Sentence) -> dict[str, Any]:
    table = counts.one_hot(text.lines)
    return {
        "tokens": text.lines[0],
        "words": text.words,
        "ids": text.ids,
        "windows": text.windows,
        "one_hot": table.matrix.toarray()[:, [table.words.index(word) for word in text.words]],
    }


def documents(text: Sentence) -> dict[str, Any]:
    """TF-IDF, with the working that `counts.tfidf` keeps to itself."""
    texts = [*text.lines, *map(str.split, _OTHER_DOCUMENTS)]
    bags, weighted = counts.bag_of_words(texts), counts.tfidf(texts)
    table = bags.matrix.toarray()
    holding = np.count_nonzero(table, axis=0)
    rarity = 1 + np.log((1 + len(texts)) / (1 + holding))
    return {
        "documents": [" ".join(tokens) for tokens in texts],
        "words": bags.words,
        "counts": table,
        "holding": holding,
        "rarity": rarity,
        "lengths": np.linalg.norm(table * rarity, axis=1),
        "weights": weighted.matrix.toarray(),
    }


def cooccurrences(text: Sentence) -> dict[str, Any]:
    """The three stages, most frequent word first, and each pair in the order that a window meets it."""
    table = counts.cooccurrence(text.lines, window=WINDOW, min_count=1)
    matrix, association = table.matrix.toarray(), counts.ppmi(table.matrix)
    parts = counts.svd(association, len(table.words))
    points, strengths = parts.vectors()[:, :2], parts.values[:2]
    # M = U·Σ·Vᵀ, so Mᵀ·U·Σ = V·Σ². A direction of no strength is left at zero.
    directions = association.T @ points / np.where(strengths > 1e-6, strengths**2, np.inf)
    rows = [table.words.index(token) for token in text.lines[0]]
    seen: Counter[tuple[int, int]] = Counter()
    pairs = []
    for centre, window in enumerate(text.windows):
        for context in window:
            seen[cell := (rows[centre], rows[context])] += 1
            pairs.append({"centre": centre, "context": context, "cell": cell, "count": seen[cell]})
    return {
        "words": table.words,
        "pairs": pairs,
        "matrix": matrix,
        "totals": matrix.sum(axis=1),
        "ppmi": association.toarray(),
        "values": parts.values,
        "directions": directions,
        "points": points,
    }
