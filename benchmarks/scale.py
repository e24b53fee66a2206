"""Time and memory on many copies of a corpus, and a run past 2³¹ tokens. Needs a POSIX system."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import firth
from benchmarks.harness import print_table


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def one_epoch(corpus: Path, copies: int, threads: int) -> dict:
    """`min_count` grows with the copies, so that the vocabulary stays as it is."""
    firth.train(["load the kernels before the clock starts"], min_count=1)
    began = time.perf_counter()
    model = firth.train([corpus] * copies, min_count=5 * copies, epochs=1, sample=1e-3, threads=threads)
    return {
        "copies": copies,
        "tokens": f"{model.history[0].tokens:,}",
        "words": f"{len(model.vectors):,}",
        "seconds": time.perf_counter() - began,
        "peak MB": peak_megabytes(),
    }


def tenfold(corpus: Path, threads: int) -> list[dict]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        rows = [fresh.submit(one_epoch, corpus, copies, threads).result() for copies in (1, 1, 10, 1, 1)]
    once = np.mean([row["seconds"] for row in rows if row["copies"] == 1])
    return [row | {"growth in time": float(row["seconds"] / once)} for row in rows]


def huge(corpus: Path, threads: int) -> list[dict]:
    """Two topics occur only after the 2³¹st token, so their vectors show whether training came that far."""
    once = firth.read_corpus(corpus)
    copies = 2**31 // int(once.counts.sum()) + 1
    topics = [[f"{topic}_{number}" for number in range(10)] for topic in ("north", "south")]
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        last = Path(folder, "last.txt")
        last.write_text("".join(" ".join(random.permutation(words)) + "\n" for words in topics * 20_000))
        began = time.perf_counter()
        settings = {"architecture": "cbow", "dim": 16, "sample": 1e-5, "epochs": 1, "threads": threads}
        model = firth.train(
            [corpus] * copies + [last], min_count=5 * copies, final_learning_rate=0.05, **settings
        )
    seconds, vectors = time.perf_counter() - began, model.vectors
    expected = dict(zip(once.words, (once.counts * copies).tolist()))
    expected |= {word: 20_000 for words in topics for word in words}
    counts = dict(zip(vectors.words, vectors.to_embeddings().counts.tolist()))
    learnt = sum(vectors.similar(word, k=1)[0][0] in words for words in topics for word in words)
    return [
        {
            "tokens": f"{model.history[0].tokens:,}",
            "tokens given": f"{once.tokens * copies + 400_000:,}",
            "wrong counts": len(counts.items() ^ expected.items()),
            "last words beside their own topic": f"{learnt} of 20",
            "seconds": seconds,
            "peak MB": peak_megabytes(),
        }
    ]


def main() -> None:
    parts = {"tenfold": tenfold, "huge": huge}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("part", choices=parts, help="huge needs 18 GB of temporary disk space")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    print_table(parts[options.part](options.corpus, options.threads))


if __name__ == "__main__":
    main()
