"""Indexed search beside Gensim, and all neighbours beside FAISS: python -m benchmarks.index VECTORS

The vectors must be trained ones, since an index depends on their clusters. A corpus of 22M tokens gives
400,000 with: firth train CORPUS -o VECTORS --dim 300 --epochs 1 --min-count 1 --phrases
--phrase-threshold 2 --max-vocabulary 400000
"""

import argparse
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np
from gensim.models import KeyedVectors
from pyarrow import parquet

import firth
from benchmarks.harness import print_table, race

K = 10
QUERIES = 500
STRIDE = 10  # the peers answer every tenth query, and their time counts ten times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--all", type=int, default=100_000, help="words whose neighbours are all found")
    parser.add_argument("--keep", type=Path, help="a folder in which indexes are kept for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        one_query(*with_index(firth.load(options.vectors), folder))
        all_neighbours(*with_index(firth.load(options.vectors, options.all), folder), Path(scratch))


def with_index(vectors: firth.Vectors, folder: Path) -> tuple[firth.Vectors, firth.Vectors]:
    path = folder / f"{len(vectors)}.index"
    if not path.exists():
        began = time.perf_counter()
        vectors.indexed().search_index.save(path)
        facts = {"built, s": time.perf_counter() - began, "MB": path.stat().st_size / 1e6}
        print_table([{"index of": f"{len(vectors):,} × {vectors.dim}", **facts}])
    return vectors, vectors.indexed(path)


def one_query(exact: firth.Vectors, indexed: firth.Vectors) -> None:
    peer = KeyedVectors(exact.dim)
    peer.add_vectors(exact.words, exact.matrix)
    draws = np.random.default_rng(7).random(QUERIES)
    rows = []
    for name, places in ("evenly", len(exact) * draws), ("by Zipf's law", len(exact) ** draws):
        words = [exact.words[int(place)] for place in places]
        jobs = {
            "firth": lambda words=words: [indexed.similar(word, K) for word in words],
            "Gensim": lambda words=words: [peer.most_similar(word, topn=K) for word in words[::STRIDE]],
        }
        ours, theirs = race(jobs, rounds=3).values()
        hits = [len(dict(a).keys() & dict(b)) for a, b in zip(ours.result, exact.similar(words, K))]
        mine, others = 1e3 * ours.seconds / QUERIES, 1e3 * theirs.seconds * STRIDE / QUERIES
        times = {"firth, ms": mine, "Gensim, ms": others, "speed-up": others / mine}
        rows.append({"one query, words drawn": name, **times, "recall": float(np.mean(hits)) / K})
    print_table(rows)


def all_neighbours(exact: firth.Vectors, indexed: firth.Vectors, folder: Path) -> None:
    """firth's time includes writing the table."""
    matrix, flat = exact.normalized(), faiss.IndexFlatIP(exact.dim)
    flat.add(matrix)
    timings = race(
        {
            "FAISS": lambda: flat.search(matrix[::STRIDE].copy(), K + 1)[0],
            "exact": lambda: exact.save_neighbours(folder / "exact.parquet", K),
            "indexed": lambda: indexed.save_neighbours(folder / "indexed.parquet", K),
        }
    )
    peer, rows = timings.pop("FAISS"), []
    for name, timing in timings.items():
        cosines = parquet.read_table(folder / f"{name}.parquet")["cosine"].to_numpy().reshape(-1, K)
        recall = float((cosines[::STRIDE] >= peer.result[:, -1:] - 1e-6).mean())
        times = {"firth, s": timing.seconds, "FAISS's flat index, s": peer.seconds * STRIDE}
        speed_up = peer.seconds * STRIDE / timing.seconds
        rows.append(
            {f"all neighbours of {len(exact):,}": name, **times, "speed-up": speed_up, "recall": recall}
        )
    print_table(rows)


if __name__ == "__main__":
    main()
