"""The whole job, from a file to vectors, beside Gensim's `corpus_file` mode and fastText's program."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gensim.models import FastText, Word2Vec

import firth
from benchmarks.harness import print_table, race, yardstick
from firth.settings import TEXTBOOK

CASES = {
    "skipgram": {},
    "cbow": {"architecture": "cbow"},
    "skipgram-hierarchical": {"objective": "hierarchical"},
    "cbow-hierarchical": {"architecture": "cbow", "objective": "hierarchical"},
    "wide": {"dim": 300, "window": 10, "negative": 15},
    "medium": {"dim": 150, "window": 7, "negative": 8},
    "subwords": {"subwords": (3, 6)},
}


def with_firth(source: object, settings: dict) -> tuple:
    vectors = firth.train(source, **settings).vectors
    return vectors.words, vectors.matrix


def with_gensim(corpus: Path, settings: firth.Settings) -> tuple:
    """The same settings, but for the learning rate: each trainer has its own default."""
    kind = Word2Vec
    if settings.subwords:
        kind = partial(FastText, min_n=settings.subwords[0], max_n=settings.subwords[1])
    vectors = kind(
        corpus_file=str(corpus),
        sg=settings.architecture == "skipgram",
        hs=settings.kind.tree,
        negative=settings.negatives,
        vector_size=settings.dim,
        window=settings.window,
        sample=settings.sample,
        min_count=settings.min_count,
        epochs=settings.epochs,
        workers=settings.thread_count,
    ).wv
    return vectors.index_to_key, vectors.vectors


def with_fasttext(program: Path, corpus: Path, settings: firth.Settings) -> tuple:
    flags = {"dim": settings.dim, "ws": settings.window, "neg": settings.negative, "t": settings.sample}
    flags |= {"minCount": settings.min_count, "epoch": settings.epochs, "thread": settings.thread_count}
    flags |= dict(zip(("minn", "maxn"), settings.subwords or (0, 0)))
    flags |= {"loss": "hs" if settings.kind.tree else "ns", "verbose": 0}
    with tempfile.TemporaryDirectory() as folder:
        flags |= {"input": corpus, "output": Path(folder, "model")}
        words = [str(word) for name, value in flags.items() for word in (f"-{name}", value)]
        subprocess.run([program, settings.architecture, *words], check=True)
        vectors = firth.load(Path(folder, "model.vec"))
    return vectors.words, vectors.matrix


def compare(corpus: Path, changes: dict, fasttext: Path | None, score: Callable) -> list[dict]:
    settings, ours = firth.Settings(**changes), partial(with_firth, corpus, changes)
    # A peer's run takes minutes, so ours stands on both sides of it.
    jobs = {"before": ours, "Gensim": partial(with_gensim, corpus, settings), "firth": ours}
    if fasttext:
        jobs["fastText"] = partial(with_fasttext, fasttext, corpus, settings)
    timings = race(jobs)
    mean = (timings.pop("before").seconds + timings["firth"].seconds) / 2
    return [
        {
            "epochs": settings.epochs,
            "trainer": name,
            "seconds": mean if name == "firth" else timing.seconds,
            "speed-up": None if name == "firth" else timing.seconds / mean,
        }
        | dict(zip(("similarity", "analogy"), score(*timing.result)))
        for name, timing in timings.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix)")
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--fasttext", type=Path, help="fastText's program")
    parser.add_argument("--epochs", type=int, nargs="+", default=[5], help="a whole run for each")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    score, case = yardstick(options.score), TEXTBOOK | CASES[options.case] | {"threads": options.threads}

    firth.train(["compile before the clock starts"], min_count=1, **case)
    runs = (compare(options.corpus, case | {"epochs": n}, options.fasttext, score) for n in options.epochs)
    print_table([row for rows in runs for row in rows])


if __name__ == "__main__":
    main()
