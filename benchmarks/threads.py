"""Threads on one model, beside as many lone threads on a model each, which share no cache line."""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit

import firth
from benchmarks.harness import print_table
from firth.backends import Loss, Pass, open_backend
from firth.settings import TEXTBOOK
from firth.simd import address, advance, peek
from firth.training.learner import prepare
from firth.training.schedule import default_rate

_STRETCH = 2**21  # ids for each thread, which is about a stretch of the training loop
_FAR = 120  # ns for a cache line to pass between cores. Sharing a cache it takes about 50, and otherwise 200


@njit(nogil=True)
def _take_turns(counter: np.ndarray, side: int) -> None:
    for _ in range(2_000_000):
        count = peek(address(counter, 0))
        if count >= 4000:
            return
        if count % 2 == side:
            advance(address(counter, 0), count)


def are_far(pool: ThreadPoolExecutor) -> bool:
    """Whether two cores share no cache just now. A virtual machine's host may change that at any time."""
    delays = []
    for _ in range(3):
        counter = np.zeros(32, np.int64)[16:]
        counter[0] = 1
        other = pool.submit(_take_turns, counter, 1)
        while counter[0] == 1 and not other.done():
            time.sleep(0)
        began = time.perf_counter()
        _take_turns(counter, 0)
        delays.append((time.perf_counter() - began) / counter[0] * 1e9)
        other.result()
    return min(delays) > _FAR


def shares(corpus, threads: int, turns: int, **changes) -> list[dict]:
    """A row for each state of the machine that lasted through any turn."""

    def opened(count: int):
        settings = firth.Settings(threads=count, **changes)
        return open_backend(prepare(corpus.words, corpus.counts, None, settings).job, corpus)

    rate = default_rate(firth.Settings(**changes))
    together, alone = opened(threads), [opened(1) for _ in range(threads)]
    size, speeds = min(_STRETCH * threads, len(corpus)), {"shared": [], "apart": []}

    def speed(backends: list, start: int, ids: int) -> float:
        began = time.perf_counter()
        list(pool.map(lambda each: each.train(Pass(1, rate, rate), start, start + ids, Loss()), backends))
        return ids * len(backends) / (time.perf_counter() - began) / 1e6

    with ThreadPoolExecutor(threads) as pool:
        for turn in range(turns + 1):  # the first compiles
            start, were_far = turn % (len(corpus) // size) * size, are_far(pool)
            pair = speed([together], start, size), speed(alone, start, size // threads)
            if turn and are_far(pool) == were_far:
                speeds["apart" if were_far else "shared"].append(pair)
    return [
        {
            "caches": state,
            "turns": len(pairs),
            "one model, M ids/s": statistics.median(one for one, _ in pairs),
            "lone threads": statistics.median(lone for _, lone in pairs),
            "share": statistics.median(one / lone for one, lone in pairs),
        }
        for state, pairs in speeds.items()
        if pairs
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--min-count", type=int, default=5)
    options = parser.parse_args()
    corpus = firth.read_corpus(options.corpus, min_count=options.min_count)
    rows = [
        {"model": architecture, "settings": name} | row
        for architecture in ("skipgram", "cbow")
        for name, settings in {"Gensim's": TEXTBOOK, "default": {}}.items()
        for row in shares(corpus, options.threads, options.turns, architecture=architecture, **settings)
    ]
    print_table(rows)


if __name__ == "__main__":
    main()
