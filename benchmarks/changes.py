"""Whether `firth.changes` finds nothing in random halves, finds planted changes, and how long it takes.

    python -m benchmarks.changes CORPUS [--tokens 2000000] [--share 0.5]

CORPUS has one sentence or paragraph on each line.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import numpy as np

import firth

LEVELS = (0.5, 0.05, 0.01, 0.001)


def random_parts(corpus: Path, tokens: int | None, share: float, draw: random.Random) -> tuple[list, list]:
    lines = corpus.read_text("utf-8").splitlines()
    draw.shuffle(lines)
    if tokens:
        lines = lines[: np.searchsorted(np.cumsum([line.count(" ") + 1 for line in lines]), tokens)]
    cut = round(share * len(lines))
    return lines[:cut], lines[cut:]


def planted(first: list[str], second: list[str], draw: random.Random) -> tuple[list[str], set[str]]:
    """`second`, in which 25 pairs of words that are seen 100 times or more in all have changed places."""
    counts = Counter(word for line in first + second for word in line.split())
    words = draw.sample([word for word, count in counts.items() if count >= 100], 50)
    swaps = dict(zip(words, reversed(words)))
    return [" ".join(swaps.get(word, word) for word in line.split()) for line in second], set(words)


def timed(first: list[str], second: list[str], threads: int | None) -> list:
    wall, cpu = time.perf_counter(), time.process_time()
    found = firth.changes(first, second, threads=threads)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{len(found):,} words in {wall:.0f} s ({cpu:.0f} s of CPU)")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tokens", type=int, default=2_000_000, help="in both parts together; 0 takes all")
    parser.add_argument("--share", type=float, default=0.5, help="the first part's share of the lines")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    draw = random.Random(options.seed)
    first, second = random_parts(options.corpus, options.tokens, options.share, draw)

    found = timed(first, second, options.threads)
    shares = (f"{np.mean([word.p <= level for word in found]):.4f} at p ≤ {level}" for level in LEVELS)
    print(f"random parts: {sum(word.significant for word in found)} significant;", ", ".join(shares))

    changed, words = planted(first, second, draw)
    significant = {word.word for word in timed(first, changed, options.threads) if word.significant}
    print(f"planted: {len(significant & words)} of 50 found, and also", *sorted(significant - words))


if __name__ == "__main__":
    main()
