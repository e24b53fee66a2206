"""From text to vocabulary and ids, beside Gensim's vocabulary scan."""

import argparse
import itertools
import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from gensim.models import Word2Vec

import firth
from benchmarks.harness import print_table, race
from firth.text import Corpus
from firth.text.scanning import _PieceDecoder

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


def as_prose(lines: Iterator[str]) -> Iterator[str]:
    """Clean text with capitals and punctuation put in, about as thickly as in a newspaper."""
    draw = random.Random(1)
    forms = ["{}", "{},", "{}.", "“{}", "{}”", "({})", "{}’s", "{}:", "{}-"]
    weights = list(itertools.accumulate([850, 55, 45, 10, 10, 5, 10, 5, 10]))
    for line in lines:
        words = [word.title() if draw.random() < 0.12 else word for word in line.split()]
        chosen = draw.choices(forms, cum_weights=weights, k=len(words))
        yield " ".join(map(str.format, chosen, words)).replace("- ", "-") + "\n"


def gensim_scan(**corpus: object) -> int:
    return Word2Vec().scan_vocab(**corpus)[0]


def read(source: object, threads: int | None) -> tuple[Corpus, float, float]:
    """The corpus, and the CPU time of the two threads whose work more cores cannot share."""
    decode, numbering, began = _PieceDecoder.decode, [], time.thread_time()

    def timed(*arguments):
        start, result = time.thread_time(), decode(*arguments)
        numbering.append(time.thread_time() - start)
        return result

    with mock.patch.object(_PieceDecoder, "decode", timed):
        corpus = firth.read_corpus(source, threads=threads)
    return corpus, time.thread_time() - began, sum(numbering)


def compare(name: str, source: object, threads: int | None, rounds: int) -> dict[str, object]:
    given = {"corpus_file": str(source)} if isinstance(source, Path) else {"corpus_iterable": source}
    jobs = {
        "firth": partial(read, source, threads),
        "gensim": partial(gensim_scan, **given),
    }
    ours, theirs = race(jobs, rounds).values()
    corpus, caller, numbering = ours.result
    return {
        "input": name,
        "tokens": f"{corpus.tokens:,}",
        "firth, s": ours.seconds,
        "Gensim's scan, s": theirs.seconds,
        "speed-up": theirs.seconds / ours.seconds,
        "CPU of the caller, s": caller,
        "of numbering": numbering,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    run = partial(compare, threads=options.threads, rounds=options.rounds)

    firth.read_corpus(["compile first"], min_count=1)
    rows = [run("the file", options.corpus)]
    lines = options.corpus.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        variant = Path(folder, "variant.txt")
        for name, text in [
            ("with capitals and punctuation", as_prose(iter(lines))),
            ("in Cyrillic letters", (line.translate(CYRILLIC) + "\n" for line in lines)),
            ("as one line", (line + " " for line in lines)),
        ]:
            with variant.open("w", encoding="utf-8") as stream:
                stream.writelines(text)
            rows.append(run(name, variant))
    sentences = [line.split() for line in lines]
    rows.append(run("token lists", sentences))
    ids: dict[str, int] = {}
    rows.append(
        run("integer lists", [[ids.setdefault(word, len(ids)) for word in line] for line in sentences])
    )
    print_table(rows)


if __name__ == "__main__":
    main()
