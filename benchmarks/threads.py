"""Threads on one model, beside as many lone threads on a model each, which share no cache line."""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import firth
from benchmarks.harness import print_table
from firth.backends import Loss, Pass, open_backend
from firth.settings import TEXTBOOK
from firth.training.learner import prepare
from firth.training.schedule import default_rate

_STRETCH = 2**21  # ids. Short turns keep both sides in the same state of a machine that changes


def shares(corpus, threads: int, turns: int, **changes) -> dict:
    def opened(count: int):
        settings = firth.Settings(threads=count, **changes)
        return open_backend(prepare(corpus.words, corpus.counts, None, settings).job, corpus)

    rate = default_rate(firth.Settings(**changes))
    together, alone = opened(threads), [opened(1) for _ in range(threads)]
    size, speeds = min(_STRETCH, len(corpus)), []

    def speed(backends: list, start: int, ids: int) -> float:
        began = time.perf_counter()
        list(pool.map(lambda each: each.train(Pass(1, rate, rate), start, start + ids, Loss()), backends))
        return ids * len(backends) / (time.perf_counter() - began) / 1e6

    with ThreadPoolExecutor(threads) as pool:
        for turn in range(turns + 1):
            start = turn % (len(corpus) // size) * size
            speeds.append((speed([together], start, size), speed(alone, start, size // threads)))
    ratios = sorted(one / lone for one, lone in speeds[1:])
    return {
        "one model, M ids/s": statistics.median(one for one, _ in speeds),
        "lone threads": statistics.median(lone for _, lone in speeds),
        "share, median": statistics.median(ratios),
        "share, slowest tenth": ratios[len(ratios) // 10],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=20)
    options = parser.parse_args()
    corpus = firth.read_corpus(options.corpus)
    rows = [
        {"model": architecture, "settings": name}
        | shares(corpus, options.threads, options.turns, architecture=architecture, **settings)
        for architecture in ("skipgram", "cbow")
        for name, settings in {"Gensim's": TEXTBOOK, "default": {}}.items()
    ]
    print_table(rows)


if __name__ == "__main__":
    main()
