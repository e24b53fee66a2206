"""The ten calls that people make, beside Gensim's: python -m benchmarks.queries CORPUS

The vectors are random, since time does not depend on their values. Their keys are the corpus's words.
A single call may cost 10 µs more than Gensim's, or 25%, whichever is larger.
"""

import argparse
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

import firth
from benchmarks.harness import print_table
from firth.text import Tokenizer

Calls = dict[str, tuple[Callable[[], Any], Callable[[], Any]]]  # firth's and Gensim's

SMALL = 1000, 100  # words and dimensions
STRIDE = 10  # Gensim's loops run over every tenth item, and their time counts ten times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text in lower case, one text on each line")
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--texts", type=int, default=100_000)
    options = parser.parse_args()

    with options.corpus.open(encoding="utf-8") as lines:
        texts = list(itertools.islice(filter(None, map(str.strip, lines)), options.texts))
    words = [word for word, _ in Counter(" ".join(texts).split()).most_common(options.words)]
    words += [f"filler{i}" for i in range(options.words - len(words))]
    small, large = both(words[: SMALL[0]], SMALL[1]), both(words, options.dim)
    print_table([row for tables in (small, large) for row in single_calls(*tables, texts)])
    with tempfile.TemporaryDirectory() as folder:
        print_table(long_calls(*large, texts, options.queries, Path(folder)))


def both(words: list[str], dim: int) -> tuple[firth.Vectors, KeyedVectors]:
    """The same table for each library."""
    matrix = np.random.default_rng(0).standard_normal((len(words), dim), np.float32)
    theirs = KeyedVectors(dim)
    theirs.add_vectors(words, matrix)
    return firth.Vectors(words, matrix, tokenizer=Tokenizer()), theirs


def single_calls(ours: firth.Vectors, theirs: KeyedVectors, texts: list[str]) -> list[dict[str, Any]]:
    a, b, c = ours.words[len(ours) // 2 :][:3]
    vector, text = ours[a], next(text for text in texts if len(text.split()) >= 20)
    calls: Calls = {
        "look up a word": (lambda: ours[a], lambda: theirs[a]),
        "`word in vectors`": (lambda: a in ours, lambda: a in theirs),
        "similarity": (lambda: ours.similarity(a, b), lambda: theirs.similarity(a, b)),
        "neighbours of a word": (lambda: last(ours.similar(a)), lambda: last(theirs.most_similar(a))),
        "of a vector": (lambda: last(ours.similar(vector)), lambda: last(theirs.most_similar(vector))),
        "analogy": (lambda: last(ours.analogy(a, b, c)), lambda: last(theirs.most_similar([b, c], [a], 1))),
        "embed one text": (lambda: ours.embed(text), lambda: mean_vector(theirs, text)),
    }
    rows = []
    for name, pair in calls.items():
        same, seconds = compare(*pair, rounds=11)
        mine, peer = 1e6 * seconds
        times = {"firth, µs": mine, "Gensim, µs": peer, "allowed, µs": max(peer + 10, 1.25 * peer)}
        size = f"{len(ours):,} × {ours.dim}"
        rows.append({"one call": name, "table": size, **times, "speed-up": peer / mine, "same result": same})
    return rows


def long_calls(
    ours: firth.Vectors, theirs: KeyedVectors, texts: list[str], count: int, folder: Path
) -> list[dict[str, Any]]:
    queries, native, binary = ours.words[:count], folder / "v.firth", folder / "v.bin"
    ours.save(native)
    ours.save(binary, format="word2vec-binary")
    opening: Calls = {
        "open and look up one word (Gensim: binary)": (
            lambda: firth.load(native)[queries[0]],
            lambda: KeyedVectors.load_word2vec_format(binary, binary=True)[queries[0]],
        )
    }
    loops: Calls = {
        f"{count:,} queries": (
            lambda: [last(found) for found in ours.similar(queries)[::STRIDE]],
            lambda: [last(theirs.most_similar(query)) for query in queries[::STRIDE]],
        ),
        f"embed {len(texts):,} texts": (
            lambda: ours.embed(texts)[::STRIDE],
            lambda: [mean_vector(theirs, text) for text in texts[::STRIDE]],
        ),
    }
    rows = []
    for name, pair in (opening | loops).items():
        same, (mine, peer) = compare(*pair, rounds=2)
        peer *= STRIDE if name in loops else 1
        times = {"firth, s": mine, "Gensim, s": peer, "speed-up": peer / mine}
        rows.append({"task": name, **times, "same result": same})
    return rows


def compare(ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> tuple[str, np.ndarray]:
    """Whether two calls agree, and the median seconds of each. A quick one is repeated for 5 ms a round."""
    same = "yes" if np.allclose(ours(), theirs(), atol=1e-4) else "NO"
    repeats = max(int(0.005 / timeit(ours, number=1)), 1)
    seconds = [[timeit(call, number=repeats) for call in (ours, theirs)] for _ in range(rounds)]
    return same, np.median(seconds, axis=0) / repeats


def mean_vector(vectors: KeyedVectors, text: str) -> np.ndarray:
    return vectors.get_mean_vector(text.split(), pre_normalize=False)


def last(neighbours: list[tuple[Any, float]]) -> float:
    return neighbours[-1][1]


if __name__ == "__main__":
    main()
