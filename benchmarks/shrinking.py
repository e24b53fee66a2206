"""Smaller vectors, beside compress-fasttext's: python -m benchmarks.shrinking CORPUS SCORE

The model has 300 dimensions and subwords, and is trained for one epoch. Unseen words are those of the corpus
that are too rare for its vocabulary. A vector's faithfulness is its cosine with the full model's.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import firth
from benchmarks.harness import print_table, race, yardstick
from firth.vectors.search import paired_cosines

TIMES_SMALLER = 20
WORDS = 20_000  # that are kept, as compress-fasttext does by default
UNSEEN, ASKED = 5000, 1000
LARGE = 400_000, 300  # the table on which one query is timed

PEER = """
import sys, numpy, compress_fasttext
from gensim.models.fasttext import load_facebook_vectors
folder, words, ngrams, qdim = sys.argv[1], *map(int, sys.argv[2:])
numpy.random.seed(0)
full = load_facebook_vectors(f"{folder}/full.bin")
small = compress_fasttext.prune_ft_freq(full, words, ngrams, qdim=qdim)
small.save(f"{folder}/peer", separately=[])
asked = open(f"{folder}/asked", encoding="utf-8").read().split()
numpy.save(f"{folder}/peer.npy", [small[word] for word in asked])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text in lower case")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix)")
    parser.add_argument("--model", type=Path, help="that model's vectors, if they are trained already")
    parser.add_argument("--peer", type=Path, help="a Python that has compress-fasttext; it takes minutes")
    parser.add_argument("--qdim", type=int, default=100, help="the bytes of one of its rows")
    options = parser.parse_args()

    print_table(one_query())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not (model := options.model):
            trained = firth.train(options.corpus, dim=300, subwords=(3, 6), epochs=1, threads=1)
            trained.vectors.save(model := folder / "full.firth")
        full, score = firth.load(model), yardstick(options.score)
        unseen = unseen_words(options.corpus, full)
        asked, size = [*full.words, *unseen], model.stat().st_size

        def row(name: str, path: Path, matrix: np.ndarray) -> dict[str, Any]:
            similarity, analogy = score(full.words, matrix[: len(full)])
            cosines = paired_cosines(matrix[len(full) :], full.lookup(unseen, "zero"))
            figures = {"similarity": similarity, "analogies": analogy, "unseen words": cosines.mean()}
            sizes = {"MB": path.stat().st_size / 1e6, "times smaller": size / path.stat().st_size}
            return {"vectors": name, **sizes, **{name: f"{value:.4f}" for name, value in figures.items()}}

        full.save(int8 := folder / "int8.firth", dtype="int8")
        budget = size // TIMES_SMALLER
        ngrams = (budget - 20 * WORDS) // (full.dim + 8) - WORDS  # a row has a scale, and an id or a key
        full.shrink(WORDS, ngrams=ngrams).save(small := folder / "small.firth", dtype="int8")
        files = {"float32": model, "int8": int8, f"int8, {WORDS:,} words, {ngrams:,} n-grams": small}
        rows = [row(name, path, firth.load(path).lookup(asked, "zero")) for name, path in files.items()]
        if options.peer:
            full.save(folder / "full.bin", "fasttext")
            (folder / "asked").write_text(" ".join(map(str, asked)), "utf-8")
            ngrams = (budget - 40 * WORDS) // (options.qdim + 10) - WORDS
            sizes = map(str, (WORDS, ngrams, options.qdim))
            subprocess.run([options.peer, "-I", "-c", PEER, folder, *sizes], check=True)
            name = f"compress-fasttext, {WORDS:,} words, {ngrams:,} n-grams"
            rows.append(row(name, folder / "peer", np.load(folder / "peer.npy")))
        print_table(rows)
        print_table([{"int8's recall at 10": recall(full, firth.load(int8))}])


def one_query() -> list[dict[str, Any]]:
    """On random rows, since time does not depend on their values."""
    vectors = firth.Vectors(range(LARGE[0]), np.random.default_rng(0).standard_normal(LARGE, np.float32))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        tables = {}
        for dtype in "float32", "int8":
            vectors.save(Path(folder, dtype), dtype=dtype)
            tables[dtype] = firth.load(Path(folder, dtype))
        timings = race({name: lambda table=table: table.similar(7) for name, table in tables.items()}, 21)
    slow = timings["float32"].seconds
    return [
        {"one query": name, "ms": 1000 * timing.seconds, "speed-up": slow / timing.seconds}
        for name, timing in timings.items()
    ]


def unseen_words(corpus: Path, vectors: firth.Vectors) -> list[str]:
    with corpus.open(encoding="utf-8") as lines:
        rare = sorted({word for line in lines for word in line.split()} - set(vectors.words))
    return rare[:: max(len(rare) // UNSEEN, 1)]


def recall(full: firth.Vectors, small: firth.Vectors) -> float:
    asked = full.words[:: max(len(full) // ASKED, 1)]
    pairs = zip(full.similar(asked), small.similar(asked))
    return float(np.mean([len(dict(true).keys() & dict(found)) / 10 for true, found in pairs]))


if __name__ == "__main__":
    main()
