"""The numbers behind each view. Keys arrive and leave as text."""

import itertools
import re
from typing import Annotated, Any

import numpy as np

from firth.settings import Range
from firth.text import Key
from firth.vectors import Vectors, clusters, projection, search
from firth.vectors.texts import look_up_tokens
from firth.web.explorer.keys import entry, known, meant, shown
from firth.web.page import plain

Record = dict[str, Any]
Top = Annotated[int, Range(0)]  # how many of the most frequent words to search; 0 is all

MOST_WORDS = 100  # of a typed list or sentence
_STRIP = 1024  # numbers of a vector that are drawn
_COLOURS = 6
_COMMAS = re.compile(r"[,;\n，；、]")


def strip(vector: np.ndarray) -> np.ndarray:
    """A vector for drawing, within ±1. A few outliers are clipped, or all else would look pale."""
    shown = vector[:_STRIP]
    return (shown / (np.quantile(np.abs(shown), 0.98) or 1)).clip(-1, 1)


def neighbours(vectors: Vectors, word: str, k: Annotated[int, Range(1, 200)] = 50, top: Top = 0) -> Record:
    key = known(vectors, word)
    near = vectors.similar(key, k, top=top or None)
    query = entry(vectors, key, vector=strip(vectors[key]), length=search.row_norms(vectors[[key]])[0])
    points = _points(vectors, [key, *(other for other, _ in near)], groups=4)
    for point, (_, cosine) in zip(points[1:], near):
        point["cosine"] = cosine
    return {"query": query, "points": points}


def neighbourhood(vectors: Vectors, word: str, count: Annotated[int, Range(1, 1000)] = 300) -> list[Record]:
    key = known(vectors, word)
    return _points(vectors, [key, *(other for other, _ in vectors.similar(key, count))])


def frequent(vectors: Vectors, count: Annotated[int, Range(1, 1000)] = 300) -> list[Record]:
    return _points(vectors, list(vectors.words[:count]))


def _points(vectors: Vectors, words: list[Key], groups: int = _COLOURS) -> list[Record]:
    """Words on a map, whose regions are numbered as groups."""
    places = projection.tsne(vectors[words])
    marks = zip(words, plain(places), plain(projection.regions(places, groups)))
    return [entry(vectors, word, at=at, group=group) for word, at, group in marks]


def analogy(vectors: Vectors, a: str, b: str, c: str, k: Annotated[int, Range(1, 50)] = 8) -> Record:
    """On the plane through the three unit vectors, their parallelogram keeps its true lengths and angles."""
    keys = [known(vectors, word) for word in (a, b, c)]
    found = vectors.analogy(keys[0], keys[1], keys[2], k)
    words = [*keys, *(word for word, _ in found)]
    rows = search.unit(vectors[words])
    target = search.cosadd(rows[1:3], rows[:1])
    places = projection.onto(np.vstack([rows, target]) - rows[0], rows[1] - rows[0], rows[2] - rows[0])
    cosines = search.paired_cosines(rows, target)
    points = [entry(vectors, word, at=at, cosine=cosine) for word, at, cosine in zip(words, places, cosines)]
    return {"given": points[:3], "answers": points[3:], "target": places[-1]}


def senses(vectors: Vectors, word: str, k: Annotated[int, Range(0, _COLOURS)] = 0) -> Record:
    """Clusters of neighbours, and a map of the word and then of their members."""
    key = known(vectors, word)
    found = clusters.senses(vectors, key, k or None, size=12)[:_COLOURS]
    members = [(key, None), *((other, group) for group, sense in enumerate(found) for other in sense.words)]
    places = projection.tsne(vectors[[other for other, _ in members]])
    points = [entry(vectors, other, at=at, group=group) for (other, group), at in zip(members, places)]
    return {"similarities": [sense.similarity for sense in found], "points": points}


def poles(vectors: Vectors, word: str, first: str, second: str) -> Record:
    """The word, its neighbours and both lists, each at its cosines with the two lists' mean directions."""
    key = known(vectors, word)
    typed = [_listed(vectors, text) for text in (first, second)]
    lists = [list(itertools.compress(keys, vectors.find(keys)[2])) for keys in typed]
    if not all(lists):
        raise ValueError(f"the {'second' if lists[0] else 'first'} list holds no word that the model knows")
    means = np.stack([search.unit(vectors[keys]).mean(axis=0) for keys in lists])

    def placed(words: list[Key]) -> list[Record]:
        places, cosines = vectors.similarities(words, means), vectors.similarities([key], words)[0]
        return [entry(vectors, w, at=at, cosine=cosine) for w, at, cosine in zip(words, places, cosines)]

    listed = {*lists[0], *lists[1]}
    near = [other for other, _ in vectors.similar(key, 15, top=clusters.TOP) if other not in listed]
    return {
        "query": placed([key])[0],
        "lists": [placed(keys) for keys in lists],
        "near": placed(near),
        "unknown": [shown(key) for keys in typed for key in keys if key not in listed],
    }


def _listed(vectors: Vectors, text: str) -> list[Key]:
    """Commas or semicolons part the words of a list. So do spaces, unless they are within a known key."""
    keys: list[Key] = []
    for piece in filter(None, map(str.strip, _COMMAS.split(text))):
        words = [piece] if meant(vectors, piece) in vectors else piece.split()
        keys += [meant(vectors, word) for word in words]
    _require_few(keys, "a list")
    return list(dict.fromkeys(keys))


def sentences(vectors: Vectors, first: str, second: str) -> Record:
    both = [_sentence(vectors, text, place) for text, place in ((first, "first"), (second, "second"))]
    cosine = vectors.similarity(both[0]["mean"], both[1]["mean"])
    return {
        "sentences": [{**one, "mean": strip(one["mean"])} for one in both],
        "cosine": cosine,
        "phrases": bool(vectors.tokenizer and vectors.tokenizer.phrases),
    }


def _sentence(vectors: Vectors, text: str, place: str) -> Record:
    """The tokens that `embed` finds, each with the vector that it uses, or with None if it drops it."""
    if not isinstance(vectors.words[0], str):  # no integer holds a comma
        text = _COMMAS.sub(" ", text)
    own_function = vectors.tokenizer and vectors.tokenizer.kind == "function"  # which no file can hold
    split = str.split if own_function else None
    found = look_up_tokens(vectors, [text], split)
    tokens = found.of_text(0)
    _require_few(tokens, "a sentence")
    if all(vector is None for _, vector in tokens):
        raise ValueError(f"the {place} sentence holds no word that the model knows")
    words = [
        {"word": shown(token), "vector": None}
        if vector is None
        else entry(vectors, token, vector=strip(vector))
        for token, vector in tokens
    ]
    means, _ = found.means()
    return {"words": words, "mean": means[0]}


def _require_few(words: list[Any], what: str) -> None:
    if len(words) > MOST_WORDS:
        raise ValueError(f"{what} may have at most {MOST_WORDS} words, not {len(words)}")
