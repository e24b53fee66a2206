"""One epoch beside Gensim, from file to vectors, on kinds of input that nothing was tuned to."""

import argparse
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import firth
from benchmarks.harness import print_table, race
from benchmarks.text import CYRILLIC, as_prose
from benchmarks.training import with_firth, with_gensim
from firth.settings import TEXTBOOK


def in_lines(tokens: list, length: int) -> Iterator[str]:
    return (" ".join(map(str, tokens[at : at + length])) + "\n" for at in range(0, len(tokens), length))


def cases(lines: list[str]) -> Iterator[tuple[str, Iterable[str], dict]]:
    tokens, random = "".join(lines).split(), np.random.default_rng(1)
    yield "400 lines", lines[:400], {}
    yield "capitals and punctuation", as_prose(iter(lines)), {}
    yield "Cyrillic letters", (line.translate(CYRILLIC) for line in lines), {}
    yield "lines of two words", in_lines(tokens, 2), {}
    yield "one line", in_lines(tokens, len(tokens)), {}
    yield "20,000 integers, flat", in_lines(random.integers(20_000, size=len(tokens)).tolist(), 40), {}
    yield "a million words", in_lines(random.permutation(10**6).tolist(), 40), {"min_count": 1}
    yield "50 dimensions", lines, {"dim": 50}
    yield "300 dimensions", lines, {"dim": 300}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("--lines", type=int, default=40_000, help="of the corpus, to make the inputs from")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    with options.corpus.open(encoding="utf-8") as file:
        lines = list(itertools.islice(file, options.lines))

    firth.train(["compile before the clock starts"], min_count=1)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.txt")
        for name, text, changes in cases(lines):
            path.write_text("".join(text), "utf-8")
            changes |= TEXTBOOK | {"epochs": 1, "threads": options.threads}
            changes |= {"window": 5, "negative": 5, "learning_rate": 0.06}  # for ids too
            ours, theirs = (
                partial(with_firth, path, changes),
                partial(with_gensim, path, firth.Settings(**changes)),
            )
            seconds = {key: t.seconds for key, t in race({"firth, s": ours, "Gensim, s": theirs}).items()}
            rows.append({"input": name, **seconds, "speed-up": seconds["Gensim, s"] / seconds["firth, s"]})
    print_table(rows)


if __name__ == "__main__":
    main()
