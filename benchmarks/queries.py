"""Queries beside Gensim's, on a small and a large table: python -m benchmarks.queries CORPUS

The vectors are random, since time does not depend on their values. Their keys are the corpus's words.
Gensim's long loops are timed on every tenth item, and that time counts ten times.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

import firth
from benchmarks.harness import print_table, race
from firth.text import Tokenizer
from firth.vectors.search import unit

Row = dict[str, Any]

SMALL = 1000, 100  # words and dimensions
STRIDE = 10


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
    matrix = np.random.default_rng(0).standard_normal((len(words), options.dim), np.float32)
    matrix = unit(matrix)  # so that Gensim's default mean, of unit vectors, equals the plain one
    with tempfile.TemporaryDirectory() as folder:
        small = both(words[: SMALL[0]], unit(matrix[: SMALL[0], : SMALL[1]]), Path(folder, "small"))
        large = both(words, matrix, Path(folder, "large"))
        firth.Vectors(words[:100_000], matrix[:100_000, :100], tokenizer=Tokenizer()).save(
            Path(folder, "medium")
        )
        print_table([*openings(Path(folder), words[0]), *batches(*large, texts, options.queries)])
        print_table([row for tables in (small, large) for row in single_calls(*tables, texts)])


def both(words: list[str], matrix: np.ndarray, path: Path) -> tuple[firth.Vectors, KeyedVectors]:
    """The same table for each library, saved as `path` for firth and beside it for Gensim."""
    firth.Vectors(words, matrix, tokenizer=Tokenizer()).save(path)
    ours, theirs = firth.load(path), KeyedVectors(matrix.shape[1])
    ours.save(path.with_suffix(".bin"), format="word2vec-binary")
    theirs.add_vectors(words, matrix)
    return ours, theirs


def openings(folder: Path, word: str) -> list[Row]:
    def process(*arguments: Any) -> int:
        return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).returncode

    return [
        duel(
            "open and look up one word (Gensim: binary)",
            lambda: firth.load(folder / "large")[word],
            lambda: KeyedVectors.load_word2vec_format(folder / "large.bin", binary=True)[word],
            target=30,
            rounds=2,
        ),
        duel(
            "`firth similar` as a process (Gensim: its import)",
            lambda: process("-m", "firth", "similar", folder / "medium", word),
            lambda: process("-c", "import gensim.models"),
            target=2,
        ),
    ]


def batches(ours: firth.Vectors, theirs: KeyedVectors, texts: list[str], count: int) -> list[Row]:
    queries = ours.words[:count]
    ours.similar(queries[0]), theirs.most_similar(queries[0]), ours.embed(texts)  # norms, indexes and imports

    def means(**options: Any) -> list[np.ndarray]:
        return [theirs.get_mean_vector(text.split(), **options) for text in texts[::STRIDE]]

    def embed() -> np.ndarray:
        return ours.embed(texts)[::STRIDE]

    return [
        duel(
            f"{count:,} queries",
            lambda: [last(found) for found in ours.similar(queries)[::STRIDE]],
            lambda: [last(theirs.most_similar(query)) for query in queries[::STRIDE]],
            target=10,
            stride=STRIDE,
        ),
        duel(f"embed {len(texts):,} texts", embed, means, 20, stride=STRIDE),
        duel(
            "the same (Gensim: pre_normalize=False)",
            embed,
            partial(means, pre_normalize=False),
            20,
            3,
            STRIDE,
        ),
    ]


def single_calls(ours: firth.Vectors, theirs: KeyedVectors, texts: list[str]) -> list[Row]:
    a, b, c = ours.words[len(ours) // 2 :][:3]
    vector, text = ours[a], next(text for text in texts if len(text.split()) >= 20)
    calls = {
        "look up a word": (lambda: ours[a], lambda: theirs[a]),
        "`word in vectors`": (lambda: a in ours, lambda: a in theirs),
        "catch an unknown word": (partial(lacks, ours), partial(lacks, theirs)),
        "similarity": (lambda: ours.similarity(a, b), lambda: theirs.similarity(a, b)),
        "neighbours of a word": (lambda: last(ours.similar(a)), lambda: last(theirs.most_similar(a))),
        "of a vector": (lambda: last(ours.similar(vector)), lambda: last(theirs.most_similar(vector))),
        "analogy": (lambda: last(ours.analogy(a, b, c)), lambda: last(theirs.most_similar([b, c], [a], 1))),
        "embed one text": (
            lambda: ours.embed(text),
            lambda: theirs.get_mean_vector(text.split(), pre_normalize=False),
        ),
    }
    rows = []
    for name, (mine, peer) in calls.items():
        same = np.allclose(mine(), peer(), atol=1e-4)
        count = max(int(0.005 / timeit(peer, number=1)), 1)
        seconds = [[timeit(call, number=count) for call in (mine, peer)] for _ in range(11)]
        ours_us, theirs_us = 1e6 * np.median(seconds, axis=0) / count
        rows.append(
            {
                "one call": name,
                "table": f"{len(ours):,} × {ours.dim}",
                "firth, µs": ours_us,
                "Gensim, µs": theirs_us,
                "speed-up": theirs_us / ours_us,
                "same result": "yes" if same else "NO",
            }
        )
    return rows


def last(neighbours: list[tuple[Any, float]]) -> float:
    return neighbours[-1][1]


def lacks(table: Any) -> bool:
    try:
        table["no such word"]
    except KeyError:
        return True
    return False


def duel(
    task: str,
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    target: int,
    rounds: int = 3,
    stride: int = 1,
) -> Row:
    mine, peer = race({"firth": ours, "Gensim": theirs}, rounds).values()
    same = np.allclose(mine.result, peer.result, atol=1e-4)
    return {
        "task": task,
        "firth, s": mine.seconds,
        "Gensim, s": stride * peer.seconds,
        "speed-up": stride * peer.seconds / mine.seconds,
        "target": target,
        "same result": "yes" if same else "NO",
    }


if __name__ == "__main__":
    main()
